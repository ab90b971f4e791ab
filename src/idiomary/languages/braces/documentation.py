"""What source says about itself in the comments before its definitions: Javadoc, JSDoc and Go's comments.

Indexing reads these for every definition, so they are cut from the source by offset, without a second parse.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from idiomary.languages import prose
from idiomary.languages.braces import headers
from idiomary.languages.interface import Comment, Header

_MAX_BETWEEN, _MAX_COMMENT = 1500, 60_000  # bytes
# What may stand between a block comment and the part of its definition that is asked about.
_BETWEEN = re.compile(
    rb"""(?>[\s\w$.=*]++|//[^\n]*+|@[\w.]++(?:\((?>"(?>[^"\\]|\\.)*+"|[^()"]|\([^()]*+\))*+\))?)*+"""
)
_OPENING = re.compile(rb"/\*(?:(\*)(?!\*\*)|(?=[\s*]))")  # a row of stars is a banner
_STARS = re.compile(r"\n[ \t]*\*+ ?")
_SLASHES = re.compile(r"^[ \t]*//(?:go:.*\n?|nolint.*\n?|export .*\n?| ?)", re.MULTILINE)
_FILE_COMMENT = re.compile(rb"\s*(?>(?://[^\n]*|/\*(?!\*).*?\*/)\s*)*+/\*\*(.*?)\*/\s*(\w*)", re.DOTALL)
_FILE_TAG = re.compile(r"@(?:file|fileoverview|packageDocumentation|module)\b ?")
_PACKAGE = re.compile(rb"^package ", re.MULTILINE)
_INLINE_TAG = re.compile(r"\{@(\w+)\s*((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_LINK = re.compile(r"([^\s(|]*(?:\([^)]*\))?)[\s|]*(.*)", re.DOTALL)
_PARAGRAPH = re.compile(r"(?i)\s*<(?:p|pre|h\d|[uod]l|table|blockquote)\b[^<>]*>[ \t]*")
_ITEM = re.compile(r"(?i)<li>\s*")
_HTML = re.compile(
    r"</?(?:p|pre|h\d|[uod]l|li|d[dt]|table|t[rdht]|thead|tbody|caption|blockquote|a|b|i|em|strong|code|var|cite"
    r"|sup|sub|span|div|br|hr|img|small|CODE|TT|PRE|BR|LI|UL|EM)\b[^<>]*>"
)
_BLOCK_TAG = re.compile(r"(?:^|\n)[ \t]*@(\w+)[ \t]*")
_SECTION = r"(?:^|\n)\s*(?:\n|@\w|```|#+ |[-*] )"
_SUMMARY_END = prose.summary_end(_SECTION)
_MARKDOWN = re.compile(r"\[([^\[\]]+)\]\([^()]*\)|(?<![\w\]])\[(\*?[A-Za-z][\w./]*)\](?!\w)|`+|\*\*")
_PARAMETER = re.compile(r"(?:\{.*?\}+\s+)?\[?(?:\.\.\.)?([\w$.]+)\S*\s*(?:- )?(.*)", re.DOTALL)
_RESULT = re.compile(r"(?:\{.*?\}+\s+)?(?:- )?(.*)", re.DOTALL)
_COMMENTS = prose.Comments(
    "//",
    r"eslint|@ts-|prettier|istanbul|c8 |nolint|NOPMD|NOSONAR|CHECKSTYLE|"
    r"[^\n]*(?: :?= |[;{}]\n|\w\([^\n]*\)\n)",
)


@dataclass(frozen=True)
class DocComments:
    in_blocks: bool  # `/** */` with tags, and not a run of `//` lines
    types_first: bool  # as in `int count`

    def docstring_of(self, source: bytes, start: int) -> str:
        """The comment before the definition that starts here, without its marks, HTML and inline tags."""
        return _plain(_block_before(source, start)) if self.in_blocks else _lines_before(source, start)

    variable_docstring = docstring_of

    def module_docstring(self, source: bytes) -> str:
        if not self.in_blocks:
            package = _PACKAGE.search(source)
            text = self.docstring_of(source, package.start()) if package else ""
            return "" if text.startswith("Copyright") else text
        match = _FILE_COMMENT.match(source, 0, _MAX_COMMENT)
        text = _plain(match[1]) if match else ""
        is_about_file = _FILE_TAG.search(text) or (
            match and match[2] == b"package" and "Copyright" not in text
        )
        return _FILE_TAG.sub("", text).strip() if is_about_file else ""

    def header(self, source: bytes, start: int) -> Header:
        return headers.header(source, start)

    def summary(self, text: str) -> str:
        """A comment that only has tags is summed up by the one that describes it, or else its result."""
        if text.startswith("@"):
            tags = dict(_tags(text))
            result = self.parameter_descriptions(text).get("return")
            text = tags.get("summary") or tags.get("description") or (f"Returns {result}" if result else "")
        sentence = prose.first_sentence(text, _SUMMARY_END)
        return " ".join(_MARKDOWN.sub(lambda match: match[1] or match[2] or "", sentence).split())

    def parameters(self, header: str) -> list[str]:
        return headers.parameters(header, types_first=self.types_first)

    def parameter_descriptions(self, text: str) -> dict[str, str]:
        found = {}
        for tag, rest in _tags(text):
            if tag == "param" and (match := _PARAMETER.match(rest)):
                found[match[1]] = match[2]
            elif tag in ("return", "returns") and (match := _RESULT.match(rest)):
                found["return"] = match[1]
        return {name: " ".join(words.split()) for name, words in found.items() if words}

    def signature(self, source: bytes, start: int) -> str:
        """A result that is written first is moved to the end, as in `(Path path): List<String>`."""
        text = headers.signature(source, start)
        if not (result := text and self.types_first and headers.leading_type(source, start)):
            return text
        listed, throws, exceptions = text.partition(" throws ")
        return f"{listed}: {result}{throws}{exceptions}"

    def comments(self, source: bytes) -> Iterator[Comment]:
        return _COMMENTS.of(source)


JAVADOC = DocComments(in_blocks=True, types_first=True)
JSDOC = DocComments(in_blocks=True, types_first=False)
GODOC = DocComments(in_blocks=False, types_first=False)


def _block_before(source: bytes, start: int) -> bytes:
    end = source.rfind(b"*/", max(start - _MAX_BETWEEN, 0), start)
    if end < 0 or not _BETWEEN.fullmatch(source, end + 2, start):
        return b""
    earliest = source.rfind(b"*/", max(end - _MAX_COMMENT, 0), end)
    opening = _OPENING.search(source, max(earliest, end - _MAX_COMMENT, 0), end)
    return source[opening.end() : end] if opening and opening[1] else b""


def _lines_before(source: bytes, start: int) -> str:
    first = end = source.rfind(b"\n", 0, start) + 1
    if source.endswith((b"*/\n", b"*/\r\n"), 0, end):
        return source[source.rfind(b"/*", 0, end) + 2 : source.rfind(b"*/", 0, end)].decode().strip()
    while first and source[(line := source.rfind(b"\n", 0, first - 1) + 1) : first].lstrip().startswith(
        b"//"
    ):
        first = line
    return _SLASHES.sub("", source[first:end].decode()).replace("\r", "").strip()


def _plain(comment: bytes) -> str:
    """Markup is read outside inline tags only, since `{@code List<b>}` means what it says."""
    text = _STARS.sub("\n", "\n" + comment.decode(errors="replace")).replace("\r", "")
    if "<" in text or "{@" in text or "&" in text:
        pieces = _INLINE_TAG.split(text)
        texts = map(_without_html, pieces[::3])
        tags = map(_inline_text, pieces[1::3], pieces[2::3])
        text = re.sub(r"\n\s*\n", "\n\n", "".join(map(str.__add__, texts, [*tags, ""])))
    return text.strip()


def _without_html(text: str) -> str:
    if "<" in text:
        text = _HTML.sub("", _ITEM.sub("- ", _PARAGRAPH.sub("\n\n", text)))
    return html.unescape(text)


def _inline_text(tag: str, content: str) -> str:
    if tag == "return":
        return f"Returns {_plain(content.encode())}."
    if tag.startswith("link") or tag == "value":
        match = _LINK.match(content)
        return (match[2].strip() or match[1].removeprefix("#").replace("#", ".")) if match else content
    return content


def _tags(text: str) -> Iterator[tuple[str, str]]:
    pieces = _BLOCK_TAG.split(text)
    return zip(pieces[1::2], pieces[2::2], strict=True)

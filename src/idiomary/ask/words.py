"""Split prose and identifiers into the same stemmed words, each known by its hash."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import chain, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer
from xxhash import xxh3_64_intdigest

from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array
from idiomary.store.arrays import numbers, rows

FIELD_BITS = 3  # a term's lowest bits are left clear, for the field in which it occurs

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256))
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, which are read as overlapping pairs
_PART = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([A-Z]{{2,}}s?(?![a-z])|[A-Z]?[^\W\d_A-Z{_UNSPACED}]+|\d+)")
_ENGLISH_STOP_WORDS = re.compile(
    r"a|an|the|this|that|these|those|it|its|i|we|you|my|our|your|me|us|they|them|their|be|are|was|were|been|do|does"
    r"|can|could|should|would|will|may|must|how|what|which|of|for|on|so|then|there|here|also|just|please"
    r"|s|t|\d{3,}"
)
# These tell names apart (`to_dict`, `from_dict`), but alone they say nothing about a question.
_WEAK_WORDS = "to from in into is as at by with and or if not has have use using when get"
_CACHED_TOKENS = 200_000

# What stands in quotes is the asker's own data or variable, unless it is a dotted name or a call.
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|`(?![^\W\d]\w*(?:\.[^\W\d]|\())[^`]*`)(?!\w)""")
_FILE_NAME = re.compile(r"[\w/-]+\.(csv|json|xml|zip|tar|gz|ini|yaml|html|xlsx)")
_LONGER_WORD = re.compile(r"\w{2,}")


def term(word: str) -> int:
    return xxh3_64_intdigest(word.encode(errors="replace")) >> FIELD_BITS << FIELD_BITS


def words(text: str, stop_words: frozenset[str] = frozenset()) -> list[str]:
    """The text's words in order, in lower case and not stemmed. `stop_words` adds to those of English."""
    return list(chain.from_iterable(map(_parts, _spaced(text).split(), repeat(stop_words))))


def terms(text: str, stop_words: frozenset[str] = frozenset()) -> list[int]:
    """The term of each of the text's `words`."""
    return list(chain.from_iterable(map(_terms, _spaced(text).split(), repeat(stop_words))))


def distinct_terms(text: str, stop_words: frozenset[str] = frozenset()) -> set[int]:
    return set(terms(text, stop_words))


def bags(texts: list[str], stop_words: frozenset[str]) -> tuple[Array, Array]:
    """The distinct terms of many texts, and which text each is in. Each token is stemmed only once."""
    split = pc.ascii_split_whitespace(pa.array(map(_spaced, texts), pa.string()))
    tokens = split.flatten().dictionary_encode()
    parts = list(map(_terms, tokens.dictionary.cast(pa.binary()).to_pylist(), repeat(stop_words)))
    vocabulary, codes = np.unique(np.fromiter(chain.from_iterable(parts), np.uint64), return_inverse=True)
    found, token = rows(np.cumsum([0, *map(len, parts)]), numbers(tokens.indices, np.int32))
    pairs = np.sort(numbers(pc.list_parent_indices(split), np.int64)[token] << 32 | codes[found])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return vocabulary[pairs & 0xFFFFFFFF], pairs >> 32


@lru_cache(1)
def weak_terms() -> set[int]:
    return distinct_terms(_WEAK_WORDS)


def says_something(text: str, conventions: Conventions) -> bool:
    return bool(distinct_terms(text, conventions.stop_words) - weak_terms())


def without_data(question: str, conventions: Conventions) -> str:
    """A question without the asker's own data, and with usual short names such as `np` written out."""
    aliases = _abbreviations(conventions)
    plain = _QUOTED.sub(lambda match: _hint(match[0][1:-1], aliases), question)
    plain = plain if plain == question or says_something(plain, conventions) else question
    return _LONGER_WORD.sub(lambda match: aliases.get(match[0], match[0]), plain)


@cache
def _abbreviations(conventions: Conventions) -> dict[str, str]:
    """`List` for `java.util.List` is an alias too, but its package says nothing about the question."""
    return {name: full for name, full in conventions.usual_aliases.items() if not full.endswith(name)}


def _hint(quoted: str, aliases: Mapping[str, str]) -> str:
    """What the asker's own data tells of its kind: a usual name such as `df`, or a file's format."""
    if file := _FILE_NAME.fullmatch(quoted):
        return f" {file[1]} "
    name = quoted.rstrip("0123456789")
    return f" {name} " if len(name) > 1 and name in aliases else " "


def _spaced(text: str) -> bytes:
    return text.encode(errors="replace").translate(_SEPARATORS)


def _parts(token: bytes, stop_words: frozenset[str]) -> list[str]:
    found = ((pair or part).lower() for pair, part in _PART.findall(token.decode()))
    return [word for word in found if word not in stop_words and not _ENGLISH_STOP_WORDS.fullmatch(word)]


@lru_cache(_CACHED_TOKENS)
def _terms(token: bytes, stop_words: frozenset[str]) -> tuple[int, ...]:
    return tuple(map(_stemmed, _parts(token, stop_words)))


@lru_cache(_CACHED_TOKENS)
def _stemmed(word: str) -> int:
    """A stemmer must not be shared between threads, and is slow to make."""
    return term(Stemmer.Stemmer("english", 0).stemWord(word))

"""Opens zips and tars. No member's name ever reaches the file system."""

import bz2
import contextlib
import gzip
import lzma
import re
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, cast

from idiomary.errors import SourceError, UnreadableFile
from idiomary.sources import limits
from idiomary.sources.listing import Listing, list_members
from idiomary.sources.project import Root
from idiomary.sources.reading import ReadFailed
from idiomary.sources.rules import HEAD_BYTES, Languages, lacks_suffix
from idiomary.sources.source import Source

_DECOMPRESSORS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# RuntimeError covers encrypted members, unknown zip versions and endless chains of tar headers.
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    OverflowError,
    RuntimeError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


@contextlib.contextmanager
def open_archive(path: Path, name: str, languages: Languages, suffix: str) -> Iterator[Source]:
    with contextlib.ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("rb"))
            members = _Members(limits.expansion_limit(path.stat().st_size), languages)
            if suffix == ".zip" or suffix in languages.zips:
                _scan_zip(stack.enter_context(zipfile.ZipFile(file)), members)
            else:
                _scan_tar(file, stack.enter_context(tempfile.TemporaryFile()), members)
        except SourceError as error:
            raise SourceError(f"{path} is refused: {error}") from None
        except _DAMAGE as error:
            raise SourceError(f"cannot read {path} as an archive: {error}") from None
        top = members.top_folder(suffix)
        listing = members.listing(top)
        root = Root(listing.root_entries, archive=suffix)
        yield Source(
            name, str(path), listing, root, lambda member, limit: members.readers[top + member](limit)
        )


class _Members:
    """An archive's members by their safe paths, with a running count of what they cost."""

    def __init__(self, byte_limit: int, languages: Languages) -> None:
        self.readers: dict[str, Callable[[int], bytes]] = {}
        self._languages = languages
        self._scripts: dict[str, bytes] = {}  # the first bytes of those that a language claims
        self._refused: dict[str, str] = {}
        self._unsafe: list[str] = []
        self._byte_limit = byte_limit
        self._count = 0

    def check_expansion(self, size: int) -> None:
        if size > self._byte_limit:
            raise SourceError(
                f"it expands to over {self._byte_limit // limits.MIB} MiB, the limit for an archive of its "
                "size; if you trust it, unpack it and index the folder"
            )

    def admit(self, name: str, *, is_folder: bool, is_regular: bool) -> str:
        """Count a member, and return its path if it is a file that may be read."""
        self._count += 1
        if self._count > limits.MAX_ARCHIVE_MEMBERS:
            raise SourceError(
                f"it has over {limits.MAX_ARCHIVE_MEMBERS:,} members; unpack it and index the folder"
            )
        if is_folder:
            return ""
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", name) or len(name) > limits.MAX_PATH_LENGTH:
            self._unsafe.append(name[: limits.MAX_PATH_LENGTH])
            return ""
        path = "/".join(parts)
        # As when unpacking, the last member of a name wins.
        self.readers.pop(path, None)
        self._refused.pop(path, None)
        self._scripts.pop(path, None)
        if not is_regular and self._languages.may_be_code(path):
            self._refused[path] = "link or special file, not followed"
        return path if is_regular else ""

    def is_read(self, path: str, size: int, head: bytes) -> bool:
        """`head` is the start of a file with no suffix."""
        if self._languages.is_configuration(path):
            return size <= limits.MAX_CONFIGURATION_BYTES
        rules = self._languages.claimant(path)
        if not rules and (rules := self._languages.script_claimant(head)):
            self._scripts[path] = head
        return rules is not None and size <= rules.size_limit(path)

    def top_folder(self, suffix: str) -> str:
        """Return the folder, with its slash, that only wraps the content, or "" if there is none."""
        tops = {path[: path.find("/") + 1] for path in (*self.readers, *self._refused)}
        tops -= {f"{name}/" for name in self._languages.bookkeeping}
        top = tops.pop() if len(tops) == 1 else ""
        is_kept = any(
            rules.keeps_top_folder(suffix, top[:-1], self.readers) for rules in self._languages.rules
        )
        return "" if is_kept else top

    def listing(self, top: str) -> Listing:
        listing = list_members(
            [path.removeprefix(top) for path in self.readers if path.startswith(top)],
            {path.removeprefix(top): reason for path, reason in self._refused.items()},
            self._languages,
            lambda path: self._scripts.get(top + path, b""),
        )
        for name in self._unsafe:
            listing.skip(name, "unsafe path: it leads outside the archive or is too long")
        return listing


def _scan_zip(archive: zipfile.ZipFile, members: _Members) -> None:
    expanded = 0
    for info in archive.infolist():
        is_regular = stat.S_IFMT(info.external_attr >> 16) in (0, stat.S_IFREG)
        is_folder = info.filename.endswith(("/", "\\"))
        if path := members.admit(info.filename, is_folder=is_folder, is_regular=is_regular):
            members.readers[path] = partial(_read_zipped, archive, info)
            head = _zipped_head(archive, info) if lacks_suffix(path) else b""
            if members.is_read(path, info.file_size, head):  # The others are never unpacked.
                expanded += info.file_size
                members.check_expansion(expanded)


def _zipped_head(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    """Nothing says that a member which cannot be read is code, so it is not reported."""
    try:
        return _unzip(archive, info, HEAD_BYTES)
    except UnreadableFile:
        return b""


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo, limit: int) -> bytes:
    limits.check_size(info.file_size, limit)
    data = _unzip(archive, info, info.file_size + 1)
    if len(data) != info.file_size:  # A zeroed header declares no bytes, and their checksum is zero too.
        raise ReadFailed("is damaged in the archive: it is cut short")
    return data


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo, size: int) -> bytes:
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # With the other methods, zipfile expands a member whole, whatever size it declares.
        raise UnreadableFile("is not compressed with deflate; unpack the archive and index the folder")
    if info.flag_bits & 1:
        raise UnreadableFile("is encrypted")
    try:
        with archive.open(info) as member:
            return member.read(size)
    except _DAMAGE as error:
        raise ReadFailed(f"is damaged in the archive: {error}") from None


def _scan_tar(file: IO[bytes], spool: IO[bytes], members: _Members) -> None:
    """Copy the code to `spool` in one pass: each step back in a compressed stream would start it over."""
    magic = file.read(8)
    file.seek(0)
    unpack = next((opener for mark, opener in _DECOMPRESSORS.items() if magic.startswith(mark)), None)
    with unpack(file) if unpack else file as raw:  # type: ignore[operator]
        stream = _BoundedStream(raw, members.check_expansion)
        with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r:", encoding="utf-8") as archive:
            declared = 0  # Sparse members are larger than the stream that holds them.
            for info in archive:
                declared += info.size
                members.check_expansion(declared)
                if path := members.admit(info.name, is_folder=info.isdir(), is_regular=info.isreg()):
                    members.readers[path] = partial(_read_spooled, spool, spool.tell(), info.size)
                    content = archive.extractfile(info)
                    assert content
                    head = content.read(HEAD_BYTES) if lacks_suffix(path) else b""
                    if members.is_read(path, info.size, head):
                        spool.write(head)
                        shutil.copyfileobj(content, spool, 1 << 16)
        spool.flush()
        # tarfile takes a damaged header for the end. A whole archive has only zeros left, then its checksum.
        padding = False
        while rest := stream.read(limits.MIB):
            padding = True
            if rest.strip(b"\0"):
                raise tarfile.ReadError("a member's header is damaged")
        if not padding and not unpack:
            raise tarfile.ReadError("it is cut short")


def _read_spooled(spool: IO[bytes], offset: int, size: int, limit: int) -> bytes:
    limits.check_size(size, limit)
    spool.seek(offset)
    return spool.read(size)


class _BoundedStream:
    """Stands between tarfile and the data, as tarfile loads a header of any declared size into memory."""

    def __init__(self, raw: IO[bytes], check_expansion: Callable[[int], None]) -> None:
        self._raw = raw
        self._check_expansion = check_expansion
        self.tell = raw.tell
        self.seekable = raw.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= limits.MIB:
            raise SourceError("a member's header is over 1 MiB")
        self._check_expansion(self.tell())
        return self._raw.read(size)

    def seek(self, position: int) -> int:
        if position < self.tell():
            raise tarfile.ReadError("a member's size is wrong")
        self._check_expansion(position)
        return self._raw.seek(position)

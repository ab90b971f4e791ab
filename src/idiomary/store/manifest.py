"""The manifest: which segments and repositories make up the index. Replacing it publishes a snapshot."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from xxhash import xxh3_64_hexdigest

from idiomary.errors import IndexDamaged, IndexTooNew

FORMAT = 4  # raise it with any change to what segments or links hold; `texts` says what must stay


@dataclass(frozen=True)
class SegmentEntry:
    name: str  # also the checksum of its bytes
    stamp: str  # its size and change time when it was last known to be whole
    dead: list[int] = field(default_factory=list)  # files that were since changed or removed
    links: str = ""  # the name of its links; "" only until they are made
    links_stamp: str = ""


@dataclass(frozen=True)
class Repository:
    location: str
    commit: str
    link: str
    modified: list[str]  # paths that differ from the commit, and so get no link
    skipped: dict[str, str]  # paths that were never read, and why
    indexed_at: str
    follows_head: bool = False  # read with no ref, so it may move on from its commit; format 1 does not say
    omissions: dict[str, str] = field(default_factory=dict)  # kinds of file that were not read, and how many
    read_by: str = ""  # the rules that read all of a fetched commit; they need not fetch it again
    organisation: str = ""  # the address of the one in which it was discovered
    listed_with_token: bool = False  # if so, a listing without a token cannot show that it is gone

    @property
    def is_pinned(self) -> bool:
        return bool(self.commit) and not self.follows_head


@dataclass(frozen=True)
class Manifest:
    segments: list[SegmentEntry] = field(default_factory=list)
    repositories: dict[str, Repository] = field(default_factory=dict)
    model: str = ""  # whose embeddings every segment holds; "" if they are not to be used
    generation: int = 0  # how many manifests came before it
    retired: dict[str, float] = field(default_factory=dict)  # files kept for slow readers, and until when
    versions: dict[str, int] = field(default_factory=dict)  # of each analyser, and of the embedding policy
    format: int = FORMAT

    def encode(self) -> bytes:
        """The checksum is that of the same bytes with an empty one."""
        data = json.dumps({"format": self.format, "checksum": "", **vars(self)}, default=vars).encode()
        return data.replace(b'""', b'"%s"' % xxh3_64_hexdigest(data).encode(), 1)

    @property
    def files(self) -> list[str]:
        """The names of its segments and their links."""
        return [name for entry in self.segments for name in (entry.name, entry.links) if name]

    def holds_same_code(self, other: "Manifest") -> bool:
        """Whether the two differ at most in when and from where the code was read."""
        return (self.segments, self.repositories.keys(), self.model) == (
            other.segments,
            other.repositories.keys(),
            other.model,
        )

    def is_current(self, versions: Mapping[str, int] | None) -> bool:
        """Whether it has this release's format, and these versions if they are given.

        A language that it does not name is newer than its files, so none of them needs analysing again.
        """
        if versions is None:
            return self.format == FORMAT
        for name, version in self.versions.items():
            if version > versions.get(name, 0):
                raise IndexTooNew(
                    f"a newer release wrote the index, with version {version} for {name}; upgrade Idiomary"
                )
        return self.format == FORMAT and self.versions.items() <= versions.items()

    @classmethod
    def decode(cls, data: bytes) -> "Manifest":
        try:
            content = json.loads(data)
            if (version := content["format"]) > FORMAT:
                raise IndexTooNew(
                    f"the index has the newer format {version}, and this release reads format {FORMAT}; "
                    "upgrade Idiomary"
                )
            if (checksum := content["checksum"]) != xxh3_64_hexdigest(
                data.replace(checksum.encode(), b"", 1)
            ):
                raise IndexDamaged("its manifest fails its checksum")
            return cls(
                [SegmentEntry(**entry) for entry in content["segments"]],
                {name: Repository(**entry) for name, entry in content["repositories"].items()},
                content["model"],
                content["generation"],
                content["retired"],
                content.get("versions", {}),
                version,
            )
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise IndexDamaged("its manifest cannot be read") from error

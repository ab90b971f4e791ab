"""Opens a folder or a single file, as it is on disk."""

from pathlib import Path

from idiomary.errors import SourceError
from idiomary.sources.git import Repository, top_of
from idiomary.sources.listing import Listing
from idiomary.sources.project import Root
from idiomary.sources.reading import read_file
from idiomary.sources.rules import Languages
from idiomary.sources.source import Revision, Source
from idiomary.sources.walk import list_folder


def open_path(path: Path, name: str, languages: Languages) -> Source:
    """Open a resolved path, with its commit if git tracks it."""
    is_folder = path.is_dir()
    root = path if is_folder else path.parent
    top = top_of(root)
    tracked: list[str] = []
    revision, git_failure = Revision(), ""
    if top:
        try:
            tracked, revision = _work_tree(Repository(root), "." if is_folder else path.name, path == top)
        except SourceError as error:
            revision, git_failure = Revision(git_failed=True), f"no commit recorded: {error}"

    if is_folder:
        listing = list_folder(root, top or root, tracked, languages)
    else:
        listing = Listing()
        listing.add(path.name, languages.claimant(path.name) or languages.rules[0])
    if git_failure and path == top:
        listing.skip(".git", git_failure)
    return Source(
        name,
        str(path),
        listing,
        Root(listing.root_entries, root),
        lambda file, limit: read_file(f"{root}/{file}", limit),
        revision,
    )


def _work_tree(repository: Repository, within: str, is_top: bool) -> tuple[list[str], Revision]:
    tracked = repository.tracked(within)
    commit = repository.resolve("HEAD") if tracked or is_top else ""
    if not commit:
        return tracked, Revision()
    blobs = {entry.path: entry.object_id for entry in repository.tree(commit, within)}
    return tracked, Revision(commit, repository.link(commit), blobs)

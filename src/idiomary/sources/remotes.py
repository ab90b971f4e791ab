"""Talks to a remote repository: asks where a ref stands, and fetches one commit."""

import os
import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from idiomary.errors import SourceError
from idiomary.sources import limits
from idiomary.sources.git import GitFailed, Repository
from idiomary.sources.tokens import VARIABLE, git_credentials, token_for, without_token
from idiomary.sources.urls import Remote
from idiomary.sources.waiting import pause

# A ref may hold nothing that git could read as an option, a refspec or a pattern.
_REF = re.compile(r"(?![-+^])[^\x00-\x20\x7f:*?\[\\]+")
_OBJECT_ID = re.compile(r"[0-9a-fA-F]{4,64}")
_OTHER_HASH = re.compile(r"mismatched algorithms|object format")
_ELSEWHERE = re.compile(r"returned error: 30\d|repository '.*' not found")
_THROTTLED = "returned error: 429"
_PAUSES = (2, 15, 45)  # in seconds. Git does not pass on Retry-After, and most limits are by the minute.
_FETCHED = "refs/idiomary/source"
# Git serves another user's repository with nothing run from its settings, but only if told to.
_LOCAL_SERVER = "git -c safe.directory='*' upload-pack"


class NoCommits(SourceError):
    """A repository is empty."""


def checked_ref(ref: str | None) -> str:
    if ref is not None and not _REF.fullmatch(ref):
        raise SourceError(f"{ref!r} is not the name of a branch, tag or commit")
    return ref or "HEAD"


def fetch_failed(remote: Remote, error: Exception) -> SourceError:
    kind = NoCommits if isinstance(error, NoCommits) else SourceError
    return kind(f"cannot fetch {remote.location}: {remote.scrub(str(error))}")


def remote_commit(remote: Remote, ref: str | None, waiting: Callable[[], object]) -> str:
    """Return the commit that a fetch would bring, or "" if the remote has no such ref."""
    ref = checked_ref(ref)
    if len(ref) in (40, 64) and _OBJECT_ID.fullmatch(ref):
        return ref.lower()
    # In the order in which git tries them. "^{}" marks the commit that an annotated tag points to.
    names = [
        f"{kind}{ref}{end}" for kind in ("", "refs/", "refs/tags/", "refs/heads/") for end in ("^{}", "")
    ]
    try:
        outside = {"GIT_DIR": os.devnull}  # so that no repository's settings apply
        output = _talk(Repository(Path("/"), waiting), remote, ["ls-remote", "origin", *names], outside)
    except SourceError as error:
        raise fetch_failed(remote, error) from None
    commits = {name: commit for commit, _, name in (line.partition("\t") for line in output.split("\n"))}
    return next((commits[name] for name in names if name in commits), "")


def fetch(repository: Repository, remote: Remote, ref: str) -> str:
    """Make a repository in an empty folder, and return the commit fetched into it, or "" if there is none."""
    algorithm = "sha256" if len(ref) == 64 and _OBJECT_ID.fullmatch(ref) else "sha1"
    try:
        return _fetch_afresh(repository, remote, ref, algorithm)
    except GitFailed as error:
        if algorithm == "sha256" or not _OTHER_HASH.search(str(error)):
            raise
    shutil.rmtree(repository.folder / ".git")
    return _fetch_afresh(repository, remote, ref, "sha256")


def _fetch_afresh(repository: Repository, remote: Remote, ref: str, algorithm: str) -> str:
    repository.run("init", "--quiet", "--template=", f"--object-format={algorithm}")
    command = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
    try:
        _talk(repository, remote, [*command, "--depth=1", "origin", f"+{ref}:{_FETCHED}"])
    except GitFailed as error:
        if "couldn't find remote ref" not in str(error) and "unadvertised object" not in str(error):
            raise
        if not _OBJECT_ID.fullmatch(ref):
            return ""
        # An abbreviated commit cannot be asked for, only looked up in the whole history.
        history = "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"
        _talk(repository, remote, [*command, "origin", *history])
        return repository.resolve(ref)
    return repository.resolve(_FETCHED)


def _talk(
    repository: Repository, remote: Remote, command: list[str], environment: dict[str, str] | None = None
) -> str:
    """Run a command on `origin`, and again if the remote is throttled or has another address."""
    pauses = list(_PAUSES)
    while True:
        try:
            return _run(repository, remote, command, environment or {})
        except GitFailed as error:
            path = remote.path.rstrip("/")
            if _THROTTLED in str(error) and pauses:
                pause(pauses.pop(0), repository.waiting)
            # GitLab redirects to the address with ".git", and the indexer follows no redirect.
            elif remote.is_web and path and not path.endswith(".git") and _ELSEWHERE.search(str(error)):
                remote = replace(remote, path=f"{path}.git")
            else:
                raise


def _run(repository: Repository, remote: Remote, command: list[str], environment: dict[str, str]) -> str:
    token, settings = token_for(remote), {"remote.origin.url": remote.url}
    if token or remote.authenticates:
        settings["credential.helper"] = ""  # One such as `store` would write the password to disk.
    if token:
        # Git sends the header on to wherever it is redirected. No setting is more specific than these.
        settings[f"http.{remote.url}.extraHeader"] = f"Authorization: Basic {git_credentials(token)}"
        settings[f"http.{remote.url}.followRedirects"] = "false"
    if remote.scheme == "file":
        settings["remote.origin.uploadpack"] = _LOCAL_SERVER
    # Passed this way, a value is never written to a file, shown as an argument or read as an option.
    values = {f"IDIOMARY_SETTING_{number}": value for number, value in enumerate(settings.values())}
    try:
        return repository.run(
            *(f"--config-env={key}={variable}" for key, variable in zip(settings, values, strict=True)),
            *command,
            seconds=limits.FETCH_SECONDS,
            environment={"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", **values, **environment},
        )
    except GitFailed as error:
        if token and "could not read Username" in str(error):
            raise GitFailed(f"the host refuses the token in {VARIABLE}") from None
        raise GitFailed(without_token(str(error), token)) from None

"""Runs git without prompts, within a time limit, and without running anything a repository configures.

Only plumbing that reads objects and the index is used, and nothing is checked out, so filters and hooks
have no occasion to run. That leaves the file system monitor and a partial clone's lazy fetch, both off.
So git's refusal of another user's repository, which guards against such programs, can be lifted.
"""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping
from multiprocessing.connection import wait
from pathlib import Path
from typing import NamedTuple

from idiomary.errors import SourceError
from idiomary.sources import limits, tokens
from idiomary.sources.links import web_link
from idiomary.sources.urls import redact
from idiomary.sources.waiting import STEP_SECONDS

_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.logAllRefUpdates=false",  # A reflog would hold the URL.
    "gc.auto=0",
    "maintenance.auto=false",
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_TRACE2": "0",
    "GIT_TRACE2_EVENT": "0",
    "GIT_TRACE2_PERF": "0",
    "LC_ALL": "C",
}
# Git's other variables point it at another repository (as inside a hook), or log URLs.
_INHERITED = ("GIT_SSH", "GIT_SSL", "GIT_PROXY", "GIT_HTTP", "GIT_CONFIG_", "GIT_EXEC_PATH")
_PIPE_BYTES = 1 << 16
_DISTRUSTED = (
    "the repository belongs to another user; name its top folder and use git 2.38 or later, "
    "or set safe.directory in the file that $GIT_CONFIG_GLOBAL names"
)


class GitFailed(SourceError):
    """Git ran to its end and reported a failure."""


class TreeEntry(NamedTuple):
    mode: str
    object_id: str
    path: str


class Repository:
    """Git as seen from one folder. Paths are relative to that folder."""

    def __init__(self, folder: Path, waiting: Callable[[], object] = bool) -> None:
        """`waiting` is called while git is silent, and ends it by raising."""
        self.folder, self.waiting = folder, waiting

    def resolve(self, ref: str) -> str:
        """Return the commit that `ref` names, or "" if there is none."""
        output = self.run("rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}", may_find_nothing=True)
        return output.strip()

    def tracked(self, within: str) -> list[str]:
        return self.run("ls-files", "-z", "--", within).split("\0")[:-1]

    def tree(self, commit: str, within: str = ".") -> list[TreeEntry]:
        entries = []
        for line in self.run("ls-tree", "-r", "-z", commit, "--", within).split("\0")[:-1]:
            header, _, path = line.partition("\t")
            mode, _, object_id = header.split()
            entries.append(TreeEntry(mode, object_id, path))
        return entries

    def link(self, commit: str) -> str:
        """Return the web address of this folder at a commit, going by `origin` or else the first remote."""
        # An included file could be any on this machine.
        query = "--no-includes", "-z", "--get-regexp", r"^remote\..*\.url$"
        output = self.run("config", *query, may_find_nothing=True)
        remotes = {key: url for key, _, url in (item.partition("\n") for item in output.split("\0"))}
        url = remotes.get("remote.origin.url") or next(iter(remotes.values()))
        return url and web_link(url, commit, self.run("rev-parse", "--show-prefix").removesuffix("\n"))

    def run(
        self,
        *arguments: str,
        seconds: float | None = None,
        environment: Mapping[str, str] | None = None,
        may_find_nothing: bool = False,
    ) -> str:
        """Return a command's output. `may_find_nothing` accepts status 1, which is git's "no match"."""
        seconds = seconds or limits.LOCAL_GIT_SECONDS
        with self.start(*arguments, environment=environment) as process, _time_limit(process, seconds):
            output, complaint = self._drained(process)
            status = process.wait()
        if status == -signal.SIGKILL:
            raise SourceError(f"git did not finish within {seconds:g} seconds")
        if status and "safe.directory" in complaint:  # Git's own advice needs a home that can be written.
            raise GitFailed(_DISTRUSTED)
        if status and not (may_find_nothing and status == 1):
            raise GitFailed(redact(" ".join(complaint.split())) or f"git ended with status {status}")
        return os.fsdecode(output)

    def _drained(self, process: subprocess.Popen[bytes]) -> tuple[bytes, str]:
        """Its output, and the start of its errors. Both are read as they come, or a pipe could fill."""
        assert process.stdout and process.stderr
        output, errors = bytearray(), bytearray()
        pipes = {process.stdout.fileno(): output, process.stderr.fileno(): errors}
        while pipes:
            if not (ready := wait(list(pipes), STEP_SECONDS)):
                self.waiting()
            for pipe in pipes.keys() & ready:
                if data := os.read(pipe, _PIPE_BYTES):
                    pipes[pipe] += data
                else:
                    del pipes[pipe]
            del errors[_PIPE_BYTES:]
            if len(output) > limits.MAX_GIT_OUTPUT_BYTES:
                raise SourceError("the repository lists too many files")
        return bytes(output), errors.decode(errors="replace")

    @contextlib.contextmanager
    def start(
        self, *arguments: str, environment: Mapping[str, str] | None = None, errors: int = subprocess.PIPE
    ) -> Iterator[subprocess.Popen[bytes]]:
        inherited = {k: v for k, v in os.environ.items() if k.startswith(_INHERITED) or k[:4] != "GIT_"}
        inherited.pop(tokens.VARIABLE, None)
        trusted = [f"safe.directory={folder}" for folder in _trusted(self.folder)]
        settings = [word for setting in (*_SETTINGS, *trusted) for word in ("-c", setting)]
        try:
            process = subprocess.Popen(
                ["git", "-C", self.folder, *settings, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env={**inherited, **_ENVIRONMENT, **(environment or {})},
                start_new_session=True,  # With no terminal, ssh cannot prompt either.
            )
        except OSError as error:
            raise SourceError(f"cannot run git ({error.strerror}); is it installed?") from None
        with process:
            try:
                yield process
            finally:
                _kill(process)


def top_of(folder: Path) -> Path | None:
    """Return the top of the work tree that a folder lies in."""
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


def _trusted(folder: Path) -> list[Path]:
    """The folder that was named, and a repository above it that has the same owner.

    Anyone could make one in a shared folder such as /tmp, and so choose which ignored files are read.
    """
    with contextlib.suppress(OSError):
        if (top := top_of(folder)) and (top / ".git").lstat().st_uid == folder.stat().st_uid:
            return [folder, top]
    return [folder]


@contextlib.contextmanager
def _time_limit(process: subprocess.Popen[bytes], seconds: float) -> Iterator[None]:
    timer = threading.Timer(seconds, _kill, [process])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End git together with its transport, which would otherwise keep the pipes open."""
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

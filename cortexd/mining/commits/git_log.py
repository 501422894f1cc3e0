"""What git says of a checkout's history: the commits of HEAD and of the branches that were worked on here."""

import os
import time
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from cortexd.common import checkouts, git

_FORMAT = "--format=%x01%H%x00%P%x00%at%x00%an <%ae>%x00%B"
# The user's config may change each of these.
_PLAIN = "--no-show-signature --no-notes --no-color --no-ext-diff --no-textconv --no-relative --no-follow --root"
_SETTLED_NANOSECONDS = 2 * 10**9


class FileChange(NamedTuple):
    path: str
    renamed_from: str | None = None


class Commit(NamedTuple):
    hash: str
    is_merge: bool
    authored_at: int
    author: str
    message: str
    files: list[FileChange]


def stamp_of(checkout: str) -> object:
    """A value that changes when a branch or HEAD moves. Git replaces a ref's file, which touches its folder."""
    common, own = checkouts.common_folder_of(checkout), checkouts.git_folder_of(checkout)
    paths = [f"{own}/HEAD", *(f"{common}/{name}" for name in ("packed-refs", "shallow", "reftable", "config"))]
    times = []
    for path in (*paths, *(folder for folder, _, _ in os.walk(f"{common}/refs/heads"))):
        with suppress(OSError):
            times.append(os.stat(path).st_mtime_ns)
    # Within one tick of the file system's clock, a second change would not show.
    return object() if any(abs(time.time_ns() - one) < _SETTLED_NANOSECONDS for one in times) else times


class GitLog:
    """The history of a checkout, or of one folder in it. Each method raises `GitError`."""

    def __init__(self, checkout: str, folder: str) -> None:
        self._checkout, self._common = checkout, checkouts.common_folder_of(checkout)
        self._only = [] if folder == checkout else ["--full-history", "--no-merges", "--", folder]
        self.shallow = frozenset(checkouts.text_of(self._common, "shallow").split())
        """The commits at which a shallow clone ends."""

    def tips(self) -> list[str]:
        """A branch without a reflog was written by a tool, for data of its own."""
        shape = "--format=%(objectname) %(refname)"
        branches = [
            line.split(" ") for line in os.fsdecode(self._run("for-each-ref", shape, "refs/heads")).splitlines()
        ]
        logged = [tip for tip, name in branches if os.path.exists(f"{self._common}/logs/{name}")]
        head = git.words(self._checkout, "rev-parse", "--revs-only", "HEAD")
        return sorted({*head, *(logged or [tip for tip, _ in branches])})

    def hashes(self, tips: Collection[str], without: Collection[str] = ()) -> list[str]:
        """The commits that lead to `tips` and to none of `without`, newest first."""
        asked = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in without)])
        return git.words(self._checkout, "rev-list", "--stdin", *self._only, stdin=asked) if tips else []

    def commits(self, hashes: Collection[str]) -> list[Commit]:
        if not hashes:
            return []
        options = ["--no-walk=unsorted", "--stdin", "-z", "--encoding=UTF-8", _FORMAT, *_PLAIN.split()]
        output = self._run("log", *options, *self._file_options(), stdin="\n".join(hashes) + "\n")
        return list(self._parsed(deque(output.decode(errors="replace").split("\0"))))

    def _run(self, *arguments: str, stdin: str = "") -> bytes:
        return git.run(self._checkout, *arguments, stdin=stdin)

    def _file_options(self) -> list[str]:
        """A partial clone lacks the contents by which a rename with changes is seen, or even the lists of files."""
        config = checkouts.text_of(self._common, "config").lower()
        if "partialclonefilter = tree" in config:
            return []
        return ["--name-status", "-M100%" if "promisor" in config else "-M"]

    def _parsed(self, fields: deque[str]) -> Iterator[Commit]:
        while fields and fields[0]:
            commit, parents, seconds, author, message = (fields.popleft() for _ in range(5))
            files = []
            while fields and fields[0] and not fields[0].startswith("\x01"):
                former = fields.popleft() if fields.popleft().lstrip().startswith(("R", "C")) else None
                files.append(FileChange(fields.popleft(), former))
            files = [] if commit[1:] in self.shallow else files  # it seems to add every file
            yield Commit(commit[1:], " " in parents, int(seconds) if seconds.isdecimal() else 0, author, message, files)

"""Makes git histories."""

import itertools

from support.harness import git, write
from support.transcripts import BEGAN

_seconds = itertools.count()


def commit(folder, message, files=None, *options, at=None):
    """Commits all that has changed, a second after the last, and gives the hash. `files` are texts by their paths."""
    for path, text in (files or {}).items():
        write(folder / path, text)
    git(folder, "add", "-A")
    date = f"--date={at or BEGAN - 10**6 + next(_seconds)} +0000"
    git(folder, "commit", "--allow-empty", date, "--file=-", *options, stdin=message.encode())
    return git(folder, "rev-parse", "HEAD")


def repository(folder, remote=None, first="Start the project"):
    git(folder, "init", "--initial-branch=main")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    commit(folder, first, {"README.md": f"This is about {first.lower()}."})
    return folder


def clone(origin, folder, *options, remote=None):
    git(folder.parent, "clone", *options, f"file://{origin}", folder)
    if remote:
        git(folder, "remote", "set-url", "origin", remote)
    return folder

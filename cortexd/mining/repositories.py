"""Tells whether two folders hold the same project: by their remote, or with none by their first commit."""

import os
from contextlib import suppress

from cortexd.common import checkouts, git, remote_paths
from cortexd.common.lazy_regex import regex
from cortexd.common.paths import printable
from cortexd.store.wings import RepositoryMarks, WingFolder
from cortexd.text import remotes

_REMOTE = regex(r'(?mi)^\s*\[remote "([^"\n]+)"\][^\[]*?^\s*url\s*=\s*"?([^"\n]*[^"\s])')
_MAX_CLONES_OF_CLONES = 5

_first_commits: dict[str, str] = {}
"""By git stamp, since git walks the whole history to find one."""


def _git_folder(project: str) -> str | None:
    if not remote_paths.is_local():
        return None
    if checkouts.is_a_checkout(project):
        return checkouts.common_folder_of(project)
    is_bare = os.path.isfile(os.path.join(project, "HEAD")) and os.path.isdir(os.path.join(project, "objects"))
    return project if is_bare else None


def _stamp(git_folder: str) -> str | None:
    """An inode alone would be used again. `git init` writes the description, and nothing touches it later."""
    with suppress(OSError):
        return f"{os.stat(git_folder).st_ino}:{os.stat(os.path.join(git_folder, 'description')).st_mtime_ns}"
    return None


def git_stamp_of(project: str) -> str | None:
    return _stamp(git_folder) if (git_folder := _git_folder(project)) else None


def _remotes(project: str, git_folder: str, depth: int = 0) -> tuple[str, ...]:
    urls = dict(_REMOTE.findall(checkouts.text_of(git_folder, "config")))
    if not (main := urls.get("origin") or next(iter(urls.values()), None)):
        return ()
    if not (address := remotes.normalised(main)):
        path = os.path.realpath(os.path.join(project, os.path.expanduser(main.removeprefix("file://"))))
        path = path.removesuffix("/.git")
        if checkouts.is_a_checkout(path) and depth < _MAX_CLONES_OF_CLONES:  # a clone of a checkout is that project
            return _remotes(path, checkouts.common_folder_of(path), depth + 1)
        return (printable(path),) if os.path.isdir(path) or path.endswith(".git") else ()
    # A fork keeps its name. A template, which may stay on as a second remote, has another.
    others = filter(None, map(remotes.normalised, urls.values()))
    forked = (other for other in others if remotes.name_of(other) == remotes.name_of(address))
    return tuple(dict.fromkeys(map(printable, [address, *forked])))


def first_commit_of(project: str) -> str | None:
    if not (git_folder := _git_folder(project)) or os.path.exists(os.path.join(git_folder, "shallow")):
        return None
    if known := _first_commits.get(stamp := _stamp(git_folder) or ""):
        return known
    with suppress(git.GitError, OSError, IndexError):
        if {"packed-refs", "reftable"} & set(os.listdir(git_folder)) or os.listdir(f"{git_folder}/refs/heads"):
            found = git.words(project, "rev-list", "--max-parents=0", "--first-parent", "HEAD")[0]
            return _first_commits.setdefault(stamp, found) if stamp else found
    return None


def marks_of(project: str, known: list[WingFolder]) -> RepositoryMarks:
    """A folder's marks as they are now. `known` are its rows, which spare the search for its first commit."""
    if not (git_folder := _git_folder(project)):
        return RepositoryMarks()
    addresses, stamp = _remotes(project, git_folder), _stamp(git_folder)
    first = next((row.marks.first_commit for row in known if stamp and row.marks.git_stamp == stamp), None)
    return RepositoryMarks(addresses, first or (None if addresses else first_commit_of(project)), stamp)


def present_marks(row: WingFolder) -> RepositoryMarks:
    """A row's marks, with what its repository has gained since, if that still lies there."""
    if not row.marks.git_stamp and any(row.marks):
        return row.marks
    now = marks_of(row.project, [row])
    return now if any(now) and row.marks.git_stamp in (None, now.git_stamp) else row.marks


def is_telling(marks: RepositoryMarks) -> bool:
    return bool(marks.remotes or marks.first_commit)


def share_a_remote(one: RepositoryMarks, other: RepositoryMarks) -> bool:
    return any(remotes.are_the_same(ours, theirs) for ours in one.remotes for theirs in other.remotes)


def is_same(project: str, marks: RepositoryMarks, other: WingFolder) -> bool:
    """Whether a folder with these marks holds the project of a row."""
    theirs = other.marks
    if marks.git_stamp and marks.git_stamp == theirs.git_stamp:
        return True
    if theirs.remotes:
        return share_a_remote(marks, theirs)
    if marks.remotes:  # the other may have been pushed since it was last seen
        is_gone = other.project == project or not os.path.isdir(other.project)
        first = marks.first_commit or (first_commit_of(project) if is_gone and theirs.first_commit else None)
        return is_gone and bool(first) and first == theirs.first_commit
    is_akin = bool(marks.first_commit) and marks.first_commit == theirs.first_commit
    return is_akin and not _have_parted(project, other.project)


def _have_parted(one: str, other: str) -> bool:
    """Whether two copies have each gone their own way under their own name, as those of a template do."""
    git_folders = [_git_folder(one), _git_folder(other)]
    if os.path.basename(one) == os.path.basename(other) or not all(git_folders):
        return False
    if any(_REMOTE.search(checkouts.text_of(str(folder), "config")) for folder in git_folders):
        return False  # one is a clone of the other
    return not (_has_the_head_of(one, other) or _has_the_head_of(other, one))


def _has_the_head_of(one: str, other: str) -> bool:
    with suppress(git.GitError):
        git.run(one, "cat-file", "-e", *git.words(other, "rev-parse", "HEAD"))
        return True
    return False

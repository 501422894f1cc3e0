"""Which git repository a folder belongs to. Hooks load this file, so it imports next to nothing."""

import os

from cortexd.common.paths import is_within

_MAX_BYTES = 2**16
_MAX_INDEX_BYTES = 2**24
_OF_A_HOME = (".bashrc", ".zshrc", ".bash_profile", ".vimrc")


def checkout_of(folder: str) -> str | None:
    """The top of the git working tree that holds `folder`. A repository of dotfiles holds only what it tracks."""
    top = folder
    while not is_a_checkout(top):
        if top == os.path.dirname(top):
            return None
        top = os.path.dirname(top)
    return None if top != folder and _holds_dotfiles(top) and not _tracks(top, folder) else top


def is_a_checkout(folder: str) -> bool:
    """Whether a folder has a .git. An empty one is none: Codex's sandbox leaves those behind."""
    if not os.path.lexists(git := os.path.join(folder, ".git")):
        return False
    try:
        return os.path.lexists(os.path.join(git, "HEAD")) or bool(os.listdir(git))
    except OSError:  # a worktree's is a file
        return True


def _holds_dotfiles(top: str) -> bool:
    is_a_home = is_within(os.path.expanduser("~"), top) or os.path.dirname(top) in ("/home", "/Users")
    if is_a_home or any(os.path.lexists(os.path.join(top, name)) for name in _OF_A_HOME):
        return True
    rules = (line.strip() for name in (".gitignore", ".git/info/exclude") for line in text_of(top, name).split("\n"))
    return any(rule in ("*", "/*", "*/", "/*/") for rule in rules)


def _tracks(top: str, folder: str) -> bool:
    """Whether git tracks a file in `folder`. Its index holds each path as plain text."""
    return f"{os.path.relpath(folder, top)}/" in text_of(git_folder_of(top), "index", _MAX_INDEX_BYTES)


def git_folder_of(checkout: str) -> str:
    return os.path.join(checkout, text_of(checkout, ".git").removeprefix("gitdir:").strip() or ".git")


def branch_of(checkout: str) -> str | None:
    head = text_of(git_folder_of(checkout), "HEAD")
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None


def common_folder_of(checkout: str) -> str:
    """The git folder that all worktrees of a repository share."""
    own = git_folder_of(checkout)
    return os.path.realpath(os.path.join(own, text_of(own, "commondir")))


def repository_of(checkout: str) -> str:
    """The main checkout or bare clone that a worktree belongs to. A submodule is a project of its own."""
    if not text_of(git_folder_of(checkout), "commondir"):
        return checkout
    shared = common_folder_of(checkout)
    return os.path.dirname(shared) if os.path.basename(shared) in (".git", ".bare", ".repo") else shared


def superproject_of(checkout: str) -> str | None:
    """The checkout of which this one is a submodule."""
    parent = checkout_of(os.path.dirname(checkout)) if checkout != "/" else None
    lines = (line.partition("=") for line in text_of(parent, ".gitmodules").split("\n")) if parent else ()
    paths = [os.path.normpath(path.strip(' \t\r"')) for name, _, path in lines if name.strip() == "path"]
    return parent if parent and os.path.relpath(checkout, parent) in paths else None


def repository_around(folder: str) -> str | None:
    checkout = checkout_of(folder)
    return checkout and repository_of(checkout)


def text_of(folder: str, name: str, maximum: int = _MAX_BYTES) -> str:
    try:
        if os.path.isfile(path := os.path.join(folder, name)):  # a pipe would never answer
            with open(path, "rb") as file:
                return os.fsdecode(file.read(maximum)).replace("\0", "").removeprefix("\ufeff").strip()
    except OSError:
        pass
    return ""

"""Whether a text speaks of a file: by its path, its name, a folder above it or a pattern. No I/O."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from cortexd.common.lazy_regex import regex

_WORD = regex(r"[\w.*/@+-]+")
_IS_A_NAME = regex(r".*(?:/|\.[^\W\d])|[A-Z][a-z]+file$|README$|LICENSE$|CHANGELOG$")
_A_FOLDER = regex(r"(?i)([\w.-]+)`? (?:folder|directory|dir)\b")
_MAX_CHARS = 4000


def names_in(text: str) -> set[str]:
    """The words that may name a file or folder. A folder's ends in a slash, if the text says that it is one."""
    words = (word.lstrip("@").rstrip(".").removeprefix("./") for word in _WORD.findall(text[:_MAX_CHARS]))
    bare = (word.strip("*") if word.startswith("**") and word.endswith("**") else word for word in words)
    names = {word for word in bare if _IS_A_NAME.match(word) and re.search(r"\w", word)}
    return names | {f"{name}/" for name in _A_FOLDER.findall(text[:_MAX_CHARS])}


def _names(name: str, path: str) -> bool:
    if "*" in name:
        return fnmatchcase(f"/{path}", f"*/{name.replace('**/', '*')}")
    if name.startswith("/") and "/" in path and name.endswith(f"/{path}"):
        return True
    stem, whole = name.strip("/"), f"/{path}/"
    return f"/{stem}/" in whole if "/" in name else whole.endswith((f"/{stem}/", f"/{stem}.md/"))


def speaks_of(text: str, paths: Iterable[str], *, as_folders: bool = False, by_name_alone: bool = False) -> bool:
    """`paths` go from the top of the project. With `as_folders`, what lies in one counts too.

    A rule may well mean all of a folder or a pattern. An error's output is full of both, and needs `by_name_alone`.
    """
    names = names_in(text)
    if by_name_alone:
        names = {name for name in names if "*" not in name and _IS_A_NAME.match(name.rpartition("/")[2])}
    return any(_names(name, path) or (as_folders and f"/{path}/" in f"/{name}") for path in paths for name in names)

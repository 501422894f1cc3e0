"""The files that a memory names: finding them in its text, and telling later whether they are as they were."""

import os
import sqlite3
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from cortexd import wire
from cortexd.common import limits, remote_paths
from cortexd.common.errors import CortexError
from cortexd.common.lazy_regex import regex
from cortexd.common.paths import is_within, printable
from cortexd.formats import files
from cortexd.mining import projects
from cortexd.store.database import as_list, insert_rows, under
from cortexd.text.outline import SkipFileError

_NAMES_TRIED = 200
_LARGEST_HASHED_BYTES = 10 * 2**20
_SYSTEM_FOLDERS = ("/dev", "/proc", "/sys")
_WORD = regex(r"""`([^`\n]{1,300})`|"([^"\n]{1,300})"|([^\s`"'‘’“”()\[\]{}<>,;*=]++)""")
_PLACE_IN_FILE = regex(r"(?::\d.*|#L\d.*|::.*|[.:!?]+)$")
_FILE_LIKE = regex(r".*\w/\.?\w.*|.*\.[^\W\d]\w*|[A-Z][a-z]+file|README|LICENSE|CHANGELOG")


@dataclass(frozen=True)
class NamedFileRow:
    """What a row of `named_files` holds."""

    name: str
    path: str
    size: int
    modified: str
    content_hash: str | None
    checkout: str | None = None
    project: str | None = None


_COLUMNS = ", ".join(NamedFileRow.__dataclass_fields__)


def names_in(text: str) -> list[str]:
    return list(dict.fromkeys(islice(_names(text), _NAMES_TRIED)))


def _names(text: str) -> Iterator[str]:
    for ticked, quoted, bare in (match.groups() for match in _WORD.finditer(text)):
        word = ticked or quoted or bare
        if len(word) <= 300 and _FILE_LIKE.fullmatch(name := _PLACE_IN_FILE.sub("", word)):
            yield name
        if not bare:
            yield from _names(word)


class NamedFileFinder:
    """Finds named files from the caller's folder. `own` is the palace's, whose files must never be opened."""

    def __init__(self, folder: str | None, own: str) -> None:
        self._own = own
        self._checkout = projects.checkout_of(folder) if folder else None
        self._roots = [root for root in (folder, self._checkout) if root]

    def in_text(self, db: sqlite3.Connection, text: str) -> list[NamedFileRow]:
        """The files that a text names. A name that leads to no file is passed over: it may be a plan."""
        found = {name: self._first(name, self._places(name)) for name in names_in(text)}
        for name, path in self._mined_as(db, [name for name, file in found.items() if not file]).items():
            found[name] = self._first(name, [path])
        distinct = {file.path: file for file in reversed(found.values()) if file}
        return list(reversed(distinct.values()))[: limits.MAX_NAMED_FILES]

    def given(self, path: str) -> NamedFileRow:
        root = next((root for root in reversed(self._roots) if is_within(path, root)), None)
        if file := self._first(os.path.relpath(path, root) if root else path, [path]):
            return file
        raise CortexError("not_found", f"{printable(path)} is no file of yours. Check the path. Nothing was stored.")

    def again(self, file: NamedFileRow) -> NamedFileRow | None:
        return self._first(file.name, [_present_path(file)])

    def _places(self, name: str) -> list[str]:
        if name.startswith(("/", "~/")):
            return [os.path.expanduser(name)]
        return [os.path.normpath(os.path.join(root, name)) for root in self._roots]

    def _mined_as(self, db: sqlite3.Connection, names: Sequence[str]) -> dict[str, str]:
        """Resolves short names, such as auth.py for src/auth.py, where the project has just one such file."""
        if not (names and self._roots):
            return {}
        condition, bounds = under("documents.path", self._roots[-1])
        sql = f"""SELECT value, min(documents.path) FROM documents CROSS JOIN json_each(?)
                  WHERE {condition} AND history IS NULL AND substr(documents.path, -length(value) - 1) = '/' || value
                  GROUP BY 1 HAVING count(*) = 1"""
        return dict(db.execute(sql, [as_list(names[:10]), *map(printable, bounds)]).fetchall())

    def _first(self, name: str, paths: Iterable[str]) -> NamedFileRow | None:
        for path in paths if remote_paths.is_local() else ():
            if printable(path) == path and (info := _regular_file(path, self._own)):
                is_settled = files.is_settled(info)  # before the read, which may be slow
                content_hash = _hash(path)
                modified = _modified(info) if is_settled or not content_hash else ""
                return self._with_main_checkout(NamedFileRow(name, path, info.st_size, modified, content_hash))
        return None

    def _with_main_checkout(self, file: NamedFileRow) -> NamedFileRow:
        if not (self._checkout and is_within(file.path, self._checkout)):
            return file
        project = projects.project_of(self._checkout)
        return file if project == self._checkout else replace(file, checkout=self._checkout, project=project)


def _regular_file(path: str, own: str) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        real = os.path.realpath(path)
        info = os.stat(real)
        if stat.S_ISREG(info.st_mode) and not any(is_within(real, folder) for folder in (own, *_SYSTEM_FOLDERS)):
            return info
    return None


def _modified(info: os.stat_result) -> str:
    return f"{info.st_mtime_ns}:{info.st_ctime_ns}"


def _hash(path: str) -> str | None:
    with suppress(OSError, SkipFileError), files.opened(os.path.realpath(path)) as file:
        if os.fstat(file.fileno()).st_size <= _LARGEST_HASHED_BYTES:
            return files.digest(file)[:32]
    return None


def _present_path(file: NamedFileRow) -> str:
    """Where a named file is now. Once its worktree is removed, the main checkout's file stands for it."""
    if file.checkout and file.project and not os.path.isdir(file.checkout):
        return os.path.join(file.project, os.path.relpath(file.path, file.checkout))
    return file.path


def state_of(file: NamedFileRow, own: str) -> wire.NamedFile:
    path = _present_path(file)
    if not (info := _regular_file(path, own)):
        return {"path": path, "state": "gone"}
    is_same = info.st_size == file.size and (
        _modified(info) == file.modified or (file.content_hash is not None and _hash(path) == file.content_hash)
    )
    return {"path": path, "state": "same" if is_same else "changed"}


def of_document(db: sqlite3.Connection, document: int) -> list[NamedFileRow]:
    sql = f"""SELECT {_COLUMNS} FROM named_files
              WHERE document = ? AND drawer IN (SELECT id FROM drawers WHERE document = ?) ORDER BY key"""
    return [NamedFileRow(*row) for row in db.execute(sql, [document, document])]


def save(db: sqlite3.Connection, document: int, named: Sequence[NamedFileRow]) -> None:
    """Stores each file with the passage that names it, so that forgetting that passage takes the name along."""
    sql = "SELECT coalesce(part_of, id), text FROM drawers WHERE document = ? ORDER BY position"
    passages = db.execute(sql, [document]).fetchall() if named else []
    wanted = [
        {"drawer": next((item_id for item_id, text in passages if file.name in text), passages[0][0]), **vars(file)}
        for file in named
    ]
    stored = db.execute(f"SELECT drawer, {_COLUMNS} FROM named_files WHERE document = ? ORDER BY key", [document])
    if list(map(dict, stored)) != wanted:
        db.execute("DELETE FROM named_files WHERE document = ?", [document])
        insert_rows(db, "named_files", [{"document": document, **row} for row in wanted])

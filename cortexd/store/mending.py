"""Puts right the rows of a salvaged store that do not fit their checksums, from copies in history and backups."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from cortexd.common.errors import CortexError
from cortexd.store import checksums, rows
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.database import IN_LIST, UNREADABLE, as_list
from cortexd.store.rows import Fields

_MAX_WRONG_VALUES = 3
_MAX_STRAYS = 10


@dataclass
class Mended:
    """How many rows were wrong, by what became of them."""

    exact: int = 0
    older: int = 0
    lost: int = 0


class Mender:
    def __init__(
        self,
        damaged: sqlite3.Connection,
        draft: sqlite3.Connection,
        backups: BackupRepository,
        is_purged: Callable[[rows.Row], bool],
    ) -> None:
        self._damaged, self._draft, self._backups, self._is_purged = damaged, draft, backups, is_purged
        self.counts = Mended()
        self._incomplete: list[Any] = []

    def mend(self, table: str) -> None:
        expected = self._expected(table)
        found = checksums.of_table(self._draft, table) if expected else {}
        wrong = {key: checksum for key, checksum in expected.items() if not _fits(found.get(key), checksum)}
        if not wrong:
            return
        copies = self._copies(table, wrong)
        # Damage to its key leaves a row without a checksum. Many such rows mean that the checksums are lost.
        unlisted = found.keys() - expected.keys()
        strays = self._rows(table, unlisted) if len(unlisted) < _MAX_STRAYS else []
        for key, checksum in wrong.items():
            present = next(iter(self._rows(table, [key])), None)
            damaged = self._as_damaged(table, key) or present
            candidates = [*_blends(damaged, copies[key]), *(stray | {"key": key} for stray in strays)]
            exact = next((one for one in candidates if self._has(table, one, checksum)), None)
            if exact:
                self._drop(table, [stray["key"] for stray in strays if stray | {"key": key} == exact])
                self.counts.exact += self._put(table, exact)
            elif present:
                self._drop(table, [key])
                is_replaced = any(self._put(table, copy) for copy in copies[key])
                self.counts.older += is_replaced
                self.counts.lost += not is_replaced
            elif not strays:  # with one, it was the checksum's key that changed
                self.counts.lost += 1
            if table == "changes" and damaged and not exact:
                self._incomplete.append(damaged.get("operation"))

    def drop_incomplete_operations(self) -> None:
        """Takes the operations that have lost a change out of history, since an undo would do only a part."""
        self._drop("operations", [key for key in self._incomplete if type(key) is int])

    def _expected(self, table: str) -> dict[int, int]:
        expected: dict[int, int] = {}
        with suppress(*UNREADABLE):
            if table in checksums.TABLES and checksums.are_made(self._damaged):
                expected.update(checksums.stored(self._damaged, table))
        return {key: checksum for key, checksum in expected.items() if type(key) is type(checksum) is int}

    def _rows(self, table: str, keys: Collection[int]) -> list[Fields]:
        return [row.fields for row in rows.read_table(self._draft, table, f"key {IN_LIST}", as_list(keys))]

    def _as_damaged(self, table: str, key: int) -> Fields | None:
        """A row that the draft may lack, since a value of it is no longer text. Its other values still count."""
        self._damaged.text_factory = lambda text: text.decode(errors="replace")
        try:
            return next((row.fields for row in rows.read_table(self._damaged, table, "key = ?", key)), None)
        except UNREADABLE:
            return None
        finally:
            self._damaged.text_factory = str

    def _copies(self, table: str, keys: Collection[int]) -> dict[int, list[Fields]]:
        """What each row has been, the newest first in history and then in the backups."""
        sql = f"SELECT row_key, after, before FROM changes WHERE table_name = ? AND row_key {IN_LIST} ORDER BY key DESC"
        found = [
            rows.Row("put", table, key, json.loads(state))
            for key, *states in self._draft.execute(sql, [table, as_list(keys)])
            for state in filter(None, states)
        ]
        only = {name: keys if name == table else () for name in checksums.TABLES}
        for manifest in self._backups.readable():
            with suppress(CortexError):
                found += [
                    row for row in self._backups.rows(self._backups.verified(manifest.id), only) if row.table == table
                ]
        copies: dict[int, list[Fields]] = defaultdict(list)
        for row in found:
            if not self._is_purged(row):
                copies[row.key].append(row.fields)
        return copies

    def _has(self, table: str, fields: Fields, checksum: int) -> bool:
        with suppress(sqlite3.ProgrammingError):  # a copy of an earlier format may lack a column
            return checksums.of_row(self._draft, table, fields) == checksum
        return False

    def _drop(self, table: str, keys: list[int]) -> None:
        self._draft.execute(f"DELETE FROM {table} WHERE key {IN_LIST}", [as_list(keys)])

    def _put(self, table: str, fields: Fields) -> bool:
        self._drop(table, [fields["key"]])
        with suppress(sqlite3.IntegrityError):
            rows.put(self._draft, table, [fields])
            return True
        return False


def _fits(found: int | None, expected: int) -> bool:
    """Whether a row is sound. If the two differ in one byte alone, that byte of the checksum is what has changed."""
    return found is not None and sum(map(bool, (found ^ expected).to_bytes(8, signed=True))) <= 1


def _blends(present: Fields | None, copies: list[Fields]) -> Iterator[Fields]:
    """Each copy, and the row with a few of a copy's values, which keeps what has rightly changed since."""
    yield from copies
    if not present:
        return
    for copy in copies:
        differing = [(name, value) for name, value in copy.items() if present.get(name) != value]
        for count in range(1, _MAX_WRONG_VALUES + 1):
            yield from (present | dict(values) for values in combinations(differing, count))

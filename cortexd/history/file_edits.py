"""Changes to instruction files, as rows that can be applied and taken back around what the user has edited since."""

import json
import os
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from cortexd.common.atomic_write import storage_errors
from cortexd.common.cleaning import storable
from cortexd.common.errors import CortexError
from cortexd.common.paths import printable
from cortexd.common.text_file import TextFile, line_end, lines_of
from cortexd.store.database import insert_rows, scalar
from cortexd.text import rule_block
from cortexd.text.passages import text_hash

_LINES_AROUND = 3


@dataclass(frozen=True)
class FileEdit:
    path: str
    kind: Literal["created", "promoted", "demoted", "moved", "pointed"]
    text: str = ""
    drawer: str | None = None
    line: int = 0
    above: str = ""
    below: str = ""

    @classmethod
    def moving(cls, path: str, lines: list[str], start: int, end: int, drawer: str) -> "FileEdit":
        return cls(path, "moved", "".join(lines[start:end]), drawer, start, *_around(lines, start, end))

    def applied(self, text: str, *, forward: bool) -> str:
        """`text` with this edit applied or taken back. Doing either twice changes nothing."""
        if self.kind == "moved":
            return self._taken_out(text) if forward else self._put_back(text)
        if self.kind == "pointed":
            at = next((at for at, line in enumerate(lines_of(text)) if line.strip() == self.text), None)
            if at is None:
                return rule_block.appended(text, [self.text]) if forward else text
            return text if forward else rule_block.without(text, at, at)
        return text if self.kind == "created" else self._ruled(text, is_wanted=forward == (self.kind == "promoted"))

    def _ruled(self, text: str, *, is_wanted: bool) -> str:
        present = rule_block.rules_in(text).get(str(self.drawer))
        if present is None:
            return rule_block.with_rule(text, self.text, self.line) if is_wanted else text
        if not is_wanted and present.strip() != self.text.strip():
            advice = f"`cortex demote {self.drawer}` takes it out, and keeps your words in history."
            raise CortexError("conflict", f"The rule in {printable(self.path)} was edited by hand, and stays. {advice}")
        return text if is_wanted else rule_block.without_rule(text, str(self.drawer))

    def _fit(self, lines: list[str], start: int, end: int) -> tuple[int, int]:
        above, below = _around(lines, start, end)
        return (above == self.above) + (below == self.below), -abs(start - self.line)

    def _copy_in(self, lines: list[str]) -> int | None:
        own = [line.rstrip() for line in lines_of(self.text)]
        bare = [line.rstrip() for line in lines]
        starts = (at for at, line in enumerate(bare) if line == own[0] and bare[at : at + len(own)] == own)
        return max(starts, key=lambda at: self._fit(lines, at, at + len(own)), default=None)

    def _taken_out(self, text: str) -> str:
        lines = lines_of(text)
        at = self._copy_in(lines)
        return text if at is None else "".join(lines[:at] + lines[at + len(lines_of(self.text)) :])

    def _put_back(self, text: str) -> str:
        lines, end = lines_of(text), line_end(text or self.text)
        at = min(self.line, len(lines))
        if self._fit(lines, at, at)[0] < 2:
            copy = self._copy_in(lines)
            if copy is not None and _around(lines, copy, copy)[0] == self.above:
                return text
            at = max(range(len(lines) + 1), key=lambda place: self._fit(lines, place, place))
        above, below = "".join(lines[:at]), "".join(lines[at:])
        return "".join(
            part + end * bool(part and rest and not part.endswith(("\n", "\r")))
            for part, rest in ((above, self.text), (self.text, below), (below, ""))
        )


def _around(lines: list[str], start: int, end: int) -> tuple[str, str]:
    """Hashes of the lines above and below a range. Those lines may hold secrets, so they are not stored."""
    above, below = (
        text_hash(storable("\n".join(line.strip() for line in near)))[:8]
        for near in (lines[max(0, start - _LINES_AROUND) : start], lines[end : end + _LINES_AROUND])
    )
    return above, below


def record(db: sqlite3.Connection, edits: Iterable[FileEdit]) -> None:
    insert_rows(db, "file_edits", [vars(edit) for edit in edits])


def _edit(row: sqlite3.Row | dict[str, object]) -> FileEdit:
    return FileEdit(**{name: row[name] for name in FileEdit.__dataclass_fields__})  # type: ignore[arg-type]


Steps = Sequence[tuple[FileEdit, bool]]
"""Edits in the order to take them, each with whether it is applied or taken back."""


def of_undo(db: sqlite3.Connection, operation: int) -> Steps:
    sql = "SELECT before, after FROM changes WHERE operation = ? AND table_name = 'file_edits' ORDER BY row_key"
    rows = db.execute(sql, [operation]).fetchall()
    back = [(_edit(json.loads(before)), False) for before, after in reversed(rows) if not after]
    return _with_our_files(db, [*back, *((_edit(json.loads(after)), True) for _, after in rows if after)])


def of_rollback(present: sqlite3.Connection, wanted: sqlite3.Connection) -> Steps:
    now, then = ({row["key"]: _edit(row) for row in db.execute("SELECT * FROM file_edits")} for db in (present, wanted))
    back = [(now[key], False) for key in sorted(now, reverse=True) if now[key] != then.get(key)]
    return _with_our_files(wanted, [*back, *((then[key], True) for key in sorted(then) if then[key] != now.get(key))])


def was_created(db: sqlite3.Connection, path: str) -> bool:
    return bool(scalar(db, "SELECT 1 FROM file_edits WHERE kind = 'created' AND path = ?", [path]))


def _with_our_files(db: sqlite3.Connection, steps: Steps) -> Steps:
    """Adds a step for each file that cortexd created, by which the file goes if nothing is left in it."""
    return [*steps, *((FileEdit(path, "created"), False) for path in paths_in(steps) if was_created(db, path))]


def paths_in(steps: Steps) -> list[str]:
    return list(dict.fromkeys(edit.path for edit, _ in steps))


def after_steps(text: str, steps: Steps) -> str:
    """`text` after these steps. A rule that is taken out and put right back at its line is reworded where it stands."""
    taken_out, with_it = None, text
    for edit, forward in steps:
        is_a_rule = edit.kind in ("promoted", "demoted")
        if is_a_rule and (edit.drawer, edit.line) == taken_out and forward == (edit.kind == "promoted"):
            taken_out, text = None, rule_block.reworded(with_it, str(edit.drawer), edit.text)
        else:
            with_it, text = text, edit.applied(text, forward=forward)
            taken_out = (edit.drawer, edit.line) if is_a_rule and len(text) < len(with_it) else None
    return text


def apply(steps: Steps) -> None:
    """Applies edits to their files. No file is written unless all can be worked out."""
    planned = []
    for path in paths_in(steps):
        file = TextFile.read(path)
        own = [(edit, forward) for edit, forward in steps if edit.path == path]
        if (text := after_steps(file.text, own)) != file.text:
            file.check_writable()
            planned.append((file, text, any(edit.kind == "created" and not forward for edit, forward in own)))
    for file, text, was_ours in planned:
        save(file, text, was_ours=was_ours)


def save(file: TextFile, text: str, *, was_ours: bool) -> None:
    file.save(text)
    if was_ours and not text:  # an empty CLAUDE.md would hide an AGENTS.md
        with storage_errors(printable(file.path)):
            os.unlink(file.path)

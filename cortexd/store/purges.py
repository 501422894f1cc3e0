"""The list of purged drawers: their ids and hashes, never their text.

It is a file of its own, so that no rollback and no damage to the store can take it away. It is also written
before anything is erased, so that a purge which is cut short can be finished.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator
from itertools import chain

from pydantic import BaseModel, ConfigDict

from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.errors import CortexError, check_format
from cortexd.store import forgotten
from cortexd.store.database import IN_LIST, as_list
from cortexd.store.rows import Fields, Row, read_table

PURGES_FORMAT = 2

# Each table that holds memory text or hangs on a drawer, with the column that says which drawer that is.
_OWNER_COLUMNS = {"drawers": "id"} | dict.fromkeys(
    (
        *("memories", "facts", "named_files", "patterns", "fixes", "file_edits", "folds", "fades"),
        *("commit_files", "work_steps", "absent_passages"),
    ),
    "drawer",
)
_SAME_TOMBSTONE = "SELECT key FROM tombstones WHERE path = :path AND text_hash = :text_hash AND length = :length"


class PurgedDrawer(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    path: str | None
    wing: str
    text_hash: str
    length: int
    """The length of the text, or 0 for a heading, which is then kept out of the passages below it."""
    opening: int


class Redaction(BaseModel):
    """A piece to erase from a drawer that stays: a heading, a fix, or a sentence that a memory quotes."""

    model_config = ConfigDict(frozen=True)

    id: str
    text_hash: str


class PurgeList(BaseModel):
    format: int = PURGES_FORMAT
    drawers: list[PurgedDrawer] = []
    cuts: list[Redaction] = []
    statements: list[str] = []
    """The hashes of purged extracted memories, so that the turn which said one is not told in its place."""
    unfinished: list[str] = []
    """The vector hashes of a purge that has yet to reach every file."""

    def save(self, path: str) -> None:
        with storage_errors(path):
            write_atomically(path, self.model_copy(update={"format": PURGES_FORMAT}).model_dump_json().encode())

    def matcher(self) -> Callable[[Row], bool]:
        """A test for the rows that hold purged text."""
        ids = {drawer.id for drawer in self.drawers}

        def holds_purged_text(row: Row) -> bool:
            owners = (state[owner] for table, owner in _OWNER_COLUMNS.items() for state in states_in(row, table))
            return not ids.isdisjoint(chain(owners, _annotated_ends(row)))

        return lambda row: bool(ids) and holds_purged_text(row)

    def erase_from(self, db: sqlite3.Connection) -> None:
        """Remove the drawers and their history, and keep them from being mined again. Safe to repeat."""
        if not self.drawers:
            return
        db.execute("DELETE FROM trails")
        db.execute("DELETE FROM remarks")
        ids = as_list(drawer.id for drawer in self.drawers)
        for table, owner in _OWNER_COLUMNS.items():
            journalled = f"table_name = '{table}' AND json_extract(coalesce(before, after), '$.{owner}') {IN_LIST}"
            db.execute(f"DELETE FROM {table} WHERE {owner} {IN_LIST}", [ids])
            db.execute(
                f"""UPDATE operations SET summary = summary || ' (purged since)'
                    WHERE summary NOT LIKE '%(purged since)'
                    AND key IN (SELECT operation FROM changes WHERE {journalled})""",
                [ids],
            )
            db.execute(f"DELETE FROM changes WHERE {journalled}", [ids])
        self._erase_annotated_links(db)
        db.execute(
            f"DELETE FROM changes WHERE table_name = 'forgotten' AND json_extract(after, '$.mark') {IN_LIST}",
            [as_list(self.statements)],
        )
        forgotten.add(db, set(self.statements) - forgotten.among(db, self.statements))
        tombstones = [drawer.model_dump() for drawer in self.drawers if drawer.path]
        db.executemany(
            f"""INSERT INTO tombstones (path, wing, text_hash, length, opening)
                SELECT :path, :wing, :text_hash, :length, :opening WHERE NOT EXISTS ({_SAME_TOMBSTONE})""",
            tombstones,
        )
        # Or undoing an earlier `forget` of the same text would lift its tombstone.
        keys = [key for tombstone in tombstones for (key,) in db.execute(_SAME_TOMBSTONE, tombstone)]
        db.execute(f"DELETE FROM changes WHERE table_name = 'tombstones' AND row_key {IN_LIST}", [as_list(keys)])

    def _erase_annotated_links(self, db: sqlite3.Connection) -> None:
        ids = {drawer.id for drawer in self.drawers}
        for table, condition in (("links", "metadata != '{}'"), ("changes", "table_name = 'links'")):
            keys = [row.key for row in read_table(db, table, condition) if not ids.isdisjoint(_annotated_ends(row))]
            db.execute(f"DELETE FROM {table} WHERE key {IN_LIST}", [as_list(keys)])


def _annotated_ends(row: Row) -> Iterator[str]:
    """The ends of each link in `row` that has metadata, which may quote either of them."""
    for link in states_in(row, "links"):
        if link.get("metadata", "{}") != "{}":
            yield from (link["from_id"], link["to_id"])


def states_in(row: Row, table: str) -> list[Fields]:
    """The whole rows of `table` that a row holds: itself, or what an entry of history recorded."""
    if row.verb != "put":
        return []
    if row.table == "changes" and row.fields["table_name"] == table:
        return [json.loads(state) for state in (row.fields["before"], row.fields["after"]) if state]
    return [row.fields] if row.table == table else []


def drawers_in(row: Row) -> list[Fields]:
    return states_in(row, "drawers")


def load(path: str) -> PurgeList:
    try:
        with open(path, "rb") as file:
            content = json.load(file)
        check_format(path, content["format"], PURGES_FORMAT)
        return PurgeList.model_validate(content)
    except FileNotFoundError:
        return PurgeList()
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"{path}, the list of purged drawers, cannot be read. Move it away to go on."
        advice = "A rollback to before a purge will then no longer keep that text from being mined again."
        raise CortexError("damaged", f"{cause} {advice}") from error

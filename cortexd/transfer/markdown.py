"""An export for people to read: a folder for each wing, and a file for each room."""

import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from itertools import count, groupby

from cortexd.common.atomic_write import move, replacing, write_atomically
from cortexd.common.errors import CortexError
from cortexd.common.paths import printable
from cortexd.common.phrases import backticks, code_span
from cortexd.store import drawers, links, memories

_NAME_BYTES = 120


def write(folder: str, db: sqlite3.Connection, filters: drawers.Filters) -> None:
    if os.path.lexists(folder) and not (os.path.isdir(folder) and not os.listdir(folder)):
        raise CortexError("conflict", f"{printable(folder)} is not empty. Name a new folder.")
    draft = tempfile.mkdtemp(prefix=".export-", dir=os.path.dirname(folder))
    try:
        # Or, in a watched folder, every memory would be mined a second time.
        write_atomically(os.path.join(draft, ".cortexignore"), b"*\n")
        wing_names: set[str] = set()
        for wing, its_drawers in groupby(drawers.by_room(db, filters), key=lambda row: row["wing"]):
            wing_folder, room_names = os.path.join(draft, _file_name(wing, wing_names)), set[str]()
            os.mkdir(wing_folder)
            for room, rows in groupby(its_drawers, key=lambda row: row["room"]):
                with replacing(os.path.join(wing_folder, f"{_file_name(room, room_names)}.md")) as file:
                    file.writelines(f"{block}\n\n".encode() for block in _page(db, wing, room, rows))
        move(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _file_name(name: str, taken: set[str]) -> str:
    """A safe file name for a wing or room, distinct from those `taken` even where letter case is ignored."""
    stem = re.sub(r"[^\w. -]+", "-", name).encode()[:_NAME_BYTES].decode(errors="ignore").strip(". -") or "unnamed"
    choices = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    chosen = next(choice for choice in choices if choice.casefold() not in taken)
    taken.add(chosen.casefold())
    return chosen


def _page(db: sqlite3.Connection, wing: str, room: str, rows: Iterable[sqlite3.Row]) -> Iterator[str]:
    yield f"# {_code(wing)} / {_code(room)}"
    for _, passages in groupby(rows, key=lambda row: row["document"]):
        for number, row in enumerate(passages):
            drawer = drawers.to_wire(row)
            if not number:
                yield from _opening(db, row)
            marks = [*map(_code, drawer["tags"]), *(mark for mark in ("pinned", "stale") if row[mark])]
            yield " · ".join([_code(drawer["id"]), drawer["timestamp"][:10], *marks])
            # In a block of its own, so that a passage cut in mid-fence cannot swallow those after it.
            fence = backticks(row["text"], at_least=3)
            is_code = drawer["kind"] == "code"
            yield f"{fence}\n{row['text']}\n{fence}" if is_code else "> " + row["text"].replace("\n", "\n> ")


def _opening(db: sqlite3.Connection, first: sqlite3.Row) -> Iterator[str]:
    if first["path"]:
        yield f"## {_code(first['path'])}"
        return
    status = memories.nodes(db, [first["id"]])[first["id"]]["status"]
    yield f"## {first['kind'].title() if first['part_of'] else 'Added by hand'}" + (
        f" ({_code(status)})" if status else ""
    )
    if found := links.touching(db, [first["id"]]):
        yield "\n".join(f"- `{link['from_id']}` {link['type']} `{link['to_id']}`" for link in found)


def _code(text: str) -> str:
    return code_span(" ".join(text.split()))

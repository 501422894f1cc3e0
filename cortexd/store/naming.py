"""Puts names in the place of ids. Summaries are stored with ids alone, so that a purge leaves no text in them."""

import re
import sqlite3
from collections.abc import Collection, Sequence

from cortexd.common.lazy_regex import regex
from cortexd.common.phrases import excerpt
from cortexd.store import memories
from cortexd.store.database import IN_LIST, as_list

_COMMAND_OR_ID = regex(r"`[^`]*`|\bcortex .*|(?<![\w/.-])(?<!wing )(?P<id>[0-9a-f]{12})(?![\w/-]|\.\w)")
"""An id in a command must stay, and a path or a wing may look like one."""
_RESTORE_POINT = regex(r"(?<=the moment before )[0-9a-f]{12} \((.*)\)")
_GONE = "something that is gone"


def _ids_in(text: str) -> list[str]:
    return [found["id"] for found in _COMMAND_OR_ID.finditer(text) if found["id"]]


def _names(db: sqlite3.Connection, ids: Collection[str]) -> dict[str, str]:
    """The name of each drawer that the palace or its history holds."""
    found = {item_id: node["title"] for item_id, node in memories.nodes(db, ids).items()}
    sql = f"""SELECT json_extract(before, '$.id'), json_extract(before, '$.text') FROM changes
              WHERE table_name = 'drawers' AND after IS NULL AND json_extract(before, '$.id') {IN_LIST} ORDER BY key"""
    removed = db.execute(sql, [as_list(missing)]) if (missing := set(ids) - found.keys()) else ()
    return found | {item_id: excerpt(text, memories.TITLE_CHARS) for item_id, text in removed}


def in_words(db: sqlite3.Connection, texts: Sequence[str], *, all_are_drawers: bool = False) -> list[str]:
    """The texts, with the name of each drawer for its id. An unknown id stays, unless it must be a drawer's."""
    if all_are_drawers:
        texts = [_RESTORE_POINT.sub(r"this: \1", text) for text in texts]
    known = _names(db, {item_id for text in texts for item_id in _ids_in(text)})

    def named(found: re.Match[str]) -> str:
        if (name := known.get(found["id"])) is None:
            return _GONE if found["id"] and all_are_drawers else found[0]
        is_named_already = found.string.startswith(f" ({name[:20]}", found.end())
        return found[0] if is_named_already else f"“{name}”"

    return [_COMMAND_OR_ID.sub(named, text) for text in texts]

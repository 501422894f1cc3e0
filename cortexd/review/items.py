"""Pieces of the items. Stored text goes into code spans, where Markdown and HTML are inert."""

import os
import re
import shlex
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from cortexd import wire
from cortexd.common import remote_paths
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.common.lazy_regex import regex
from cortexd.common.paths import PalacePaths, with_tilde
from cortexd.common.phrases import code_span, excerpt
from cortexd.guards import promotion as guard_promotion
from cortexd.identity import rule_files
from cortexd.mining import projects
from cortexd.store import guards

WEAK = 10
"""An item with a priority below this is listed only on request."""

_QUOTED_CHARS = 140
_TITLE_CHARS = 300
_UNPRINTABLE = regex(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Waiting(NamedTuple):
    """An item's place in the list. Only those that are shown are described, which reads files and turns."""

    id: str
    kind: wire.ReviewKind
    wing: str
    priority: float
    describe: Callable[[], wire.ReviewItem]

    @classmethod
    def of(cls, item: wire.ReviewItem) -> "Waiting":
        return cls(item["id"], item["kind"], item["wing"], item["priority"], lambda: item)

    def described(self) -> wire.ReviewItem:
        return {**self.describe(), "priority": self.priority}


def quoted(text: str, around: str = "", maximum: int = _QUOTED_CHARS) -> str:
    """Text as a short code span. Of a long text, it keeps the part that holds `around`."""
    flat = " ".join(text.split())
    found = around and re.search(rf"(?<!\w){re.escape(around)}(?!\w)", flat, re.IGNORECASE)
    if found and found.end() > _QUOTED_CHARS - 20:
        flat = "…" + flat[max(0, found.start() - _QUOTED_CHARS // 2) :].split(" ", 1)[-1]
    return code_span(_UNPRINTABLE.sub("\ufffd", excerpt(flat, maximum)) or " ")


def shown(path: str) -> str:
    return quoted(with_tilde(path))


def _for_a_shell(path: str) -> str | None:
    """A path quoted for a shell, or None if one line of Markdown cannot hold it."""
    if _UNPRINTABLE.search(path):
        return None
    short = with_tilde(path)
    return shlex.quote(path) if short == path else "~/" + shlex.quote(short[2:])


def day(timestamp: int) -> str:
    return iso(timestamp)[:10]


def settled_mark(kind: str, item_id: str) -> str:
    """What takes an item off the list, and leaves it told."""
    return f"{kind} {item_id}"


def item(
    item_id: str,
    kind: wire.ReviewKind,
    wing: str,
    text: str,
    lead: str,
    evidence: Sequence[str],
    actions: dict[str, str],
    priority: float = 0,
) -> wire.ReviewItem:
    """An item. It can be dismissed, unless it has another way out."""
    way_out = {} if kind in ("contradiction", "failing_rule", "conflict") else {"Dismiss": f"cortex dismiss {item_id}"}
    listed = [wire.Action(label=label, command=command) for label, command in (actions | way_out).items()]
    return {
        "id": item_id,
        "kind": kind,
        "text": text,
        "title": f"{lead}: {quoted(text, maximum=_TITLE_CHARS)}",
        "wing": wing,
        "conversations": 0,
        "evidence": list(evidence),
        "command": listed[0]["command"],
        "actions": listed,
        "file": None,
        "ids": [item_id],
        "priority": round(priority, 3),
    }


def with_promotion(
    paths: PalacePaths, db: sqlite3.Connection, entry: wire.ReviewItem, options: str = "", *, is_first: bool = True
) -> wire.ReviewItem:
    """An item with the command that writes it into its project's file, which works from any folder."""
    project, file = projects.project_of_wing(db, entry["wing"]), None
    if project and remote_paths.is_local() and os.path.isdir(project):
        first, *others = rule_files.choose(paths, project)
        file = project if others else first
    target = f" --to {path}" if file and (path := _for_a_shell(file)) else ""
    action = wire.Action(
        label="Write it into the instruction file", command=f"cortex promote {entry['id']}{target}{options}"
    )
    actions = [action, *entry["actions"]] if is_first else [entry["actions"][0], action, *entry["actions"][1:]]
    return {**entry, "actions": actions, "command": actions[0]["command"], "file": None if options else file}


def guard_action(db: sqlite3.Connection, item_id: str, wing: str) -> dict[str, str]:
    """The action that makes a guard of an item, if it names a command that has none yet."""
    with suppress(CortexError):
        command = guard_promotion.preview(db, item_id, None, None)["command"]
        if all(guard.command != command for guard in guards.every(db, wing)):
            return {f"Deny {quoted(command)}": f"cortex promote {item_id} --guard"}
    return {}

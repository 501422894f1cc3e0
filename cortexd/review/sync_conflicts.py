"""The fields that two machines changed, each unaware of the other."""

import sqlite3
from collections.abc import Iterator

from cortexd.palace import Palace
from cortexd.review.items import Waiting, item, quoted
from cortexd.store import memories
from cortexd.sync import conflicts

_PRIORITY = 1000
"""Above all else, since something that the user wrote is not in force."""
_VALUE_CHARS = 600


def items(palace: Palace, db: sqlite3.Connection) -> Iterator[Waiting]:
    for one in conflicts.waiting(palace, db):
        nodes = memories.nodes(db, one.ids)
        name = (
            " → ".join(nodes[item_id]["title"] for item_id in one.ids if item_id in nodes) or f"the guard {one.ids[0]}"
        )
        evidence = [
            f"{verdict} {quoted(one.label)}, from {quoted(choice.machine)}: {quoted(choice.text, maximum=_VALUE_CHARS)}"
            for verdict, choice in (("The present", one.kept), ("The other", one.other))
        ]
        actions = {"Take the other": f"cortex review accept {one.id}", "Keep the present": f"cortex dismiss {one.id}"}
        entry = item(one.id, "conflict", one.wing, name, "Changed on two machines", evidence, actions, _PRIORITY)
        yield Waiting.of({**entry, "ids": list(nodes)})

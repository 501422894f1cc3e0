"""Helpers for tests that open a palace in their own process."""

import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from cortexd.common.paths import Places
from cortexd.common.settings import Settings
from cortexd.layers import recall
from cortexd.layers.palace import Palace
from cortexd.store import operations, rows


def open_palace(home, *clock):
    places = Places(home)
    places.create()
    return Palace(places, Settings(), *clock)


@contextmanager
def scratch_palace():
    """For property tests, which need a new one for each example. Gives the palace and a folder beside it."""
    with tempfile.TemporaryDirectory() as scratch, closing(open_palace(f"{scratch}/palace")) as palace:
        yield palace, Path(scratch).resolve()


def add(palace, text, wing="w"):
    return recall.add(palace, text, folder=None, wing=wing, room=None, tags=["t"], importance=0.123456)


def history(palace):
    with palace.store.read() as db:
        return operations.history(db, -1)


def content(palace, tables=("documents", "drawers", "pauses", "sources", "tombstones", "wings")):
    """Every row of these tables, once the store has passed its own check."""
    palace.store.check()
    with palace.store.read() as db:
        return [row for table in tables for row in rows.read_table(db, table)]

"""Folders that the next daemon is to watch, or to stop watching. `uninstall` must not start one to tell it so."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress

from cortexd.common.atomic_write import write_atomically
from cortexd.common.errors import newer_format
from cortexd.common.paths import PalacePaths

_FORMAT = 1


def load(places: PalacePaths) -> dict[str, bool]:
    """Each pending folder, with whether it is to be watched."""
    with suppress(OSError, ValueError, KeyError, TypeError), open(places.source_orders, "rb") as file:
        record = json.load(file)
        if record["format"] > _FORMAT:
            raise newer_format(places.source_orders, record["format"], _FORMAT)
        return dict(record["watch"])
    return {}


def leave(places: PalacePaths, orders: Mapping[str, bool]) -> None:
    record = {"format": _FORMAT, "watch": {**load(places), **orders}}
    write_atomically(places.source_orders, json.dumps(record).encode())


def clear(places: PalacePaths) -> None:
    with suppress(FileNotFoundError):
        os.unlink(places.source_orders)

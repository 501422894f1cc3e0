"""Folders that the next daemon is to watch, or to stop watching. `uninstall` must not start one to tell it so."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress

from cortexd.common.atomic_write import write_atomically
from cortexd.common.errors import check_format
from cortexd.common.paths import PalacePaths

_FORMAT = 1


def load(paths: PalacePaths) -> dict[str, bool]:
    """Each pending folder, with whether it is to be watched."""
    with suppress(OSError, ValueError, KeyError, TypeError), open(paths.source_orders, "rb") as file:
        record = json.load(file)
        check_format(paths.source_orders, record["format"], _FORMAT)
        return dict(record["watch"])
    return {}


def leave(paths: PalacePaths, orders: Mapping[str, bool]) -> None:
    record = {"format": _FORMAT, "watch": {**load(paths), **orders}}
    write_atomically(paths.source_orders, json.dumps(record).encode())


def clear(paths: PalacePaths) -> None:
    with suppress(FileNotFoundError):
        os.unlink(paths.source_orders)

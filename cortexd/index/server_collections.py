"""The collections that this palace has made on Chroma servers, so that each is dropped in the end, and no other.

It is a file of its own, to outlive index/ and the store.
"""

import json
from contextlib import suppress

from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.errors import newer_format
from cortexd.common.paths import PalacePaths
from cortexd.index.generation import Collection
from cortexd.index.server import server_at

_FORMAT = 1


def load(places: PalacePaths) -> list[Collection]:
    with suppress(OSError, ValueError, KeyError, TypeError), open(places.collections, "rb") as file:
        record = json.load(file)
        if record["format"] > _FORMAT:
            raise newer_format(places.collections, record["format"], _FORMAT)
        if record["home"] == places.data:  # a copy of a palace must leave the original's alone
            return [Collection(str(entry["url"]), str(entry["name"])) for entry in record["collections"]]
    return []


def _save(places: PalacePaths, collections: list[Collection]) -> None:
    record = {"format": _FORMAT, "home": places.data, "collections": [one._asdict() for one in collections]}
    with storage_errors(places.collections):
        write_atomically(places.collections, json.dumps(record).encode())


def add(places: PalacePaths, collection: Collection) -> None:
    _save(places, [*load(places), collection])


def drop_all(places: PalacePaths, *, but: Collection | None = None) -> None:
    """Drops the listed collections. One whose server is down stays listed for the next time."""
    listed = load(places)
    left = [one for one in listed if one == but or not server_at(one.url).drop(one.name)]
    if left != listed:
        _save(places, left)

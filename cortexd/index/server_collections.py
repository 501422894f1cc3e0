"""The collections that this palace has made on Chroma servers, so that each is dropped in the end, and no other.

It is a file of its own, to outlive index/ and the store.
"""

import json
from contextlib import suppress

from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.errors import check_format
from cortexd.common.paths import PalacePaths
from cortexd.index.generation import Collection
from cortexd.index.server import server_at

_FORMAT = 1


def load(paths: PalacePaths) -> list[Collection]:
    with suppress(OSError, ValueError, KeyError, TypeError), open(paths.collections, "rb") as file:
        record = json.load(file)
        check_format(paths.collections, record["format"], _FORMAT)
        if record["home"] == paths.data:  # a copy of a palace must leave the original's alone
            return [Collection(str(entry["url"]), str(entry["name"])) for entry in record["collections"]]
    return []


def _save(paths: PalacePaths, collections: list[Collection]) -> None:
    record = {"format": _FORMAT, "home": paths.data, "collections": [one._asdict() for one in collections]}
    with storage_errors(paths.collections):
        write_atomically(paths.collections, json.dumps(record).encode())


def add(paths: PalacePaths, collection: Collection) -> None:
    _save(paths, [*load(paths), collection])


def drop_all(paths: PalacePaths, *, but: Collection | None = None) -> None:
    """Drops the listed collections. One whose server is down stays listed for the next time."""
    listed = load(paths)
    left = [one for one in listed if one == but or not server_at(one.url).drop(one.name)]
    if left != listed:
        _save(paths, left)

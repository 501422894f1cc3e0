"""The file that holds a backup's rows: gzip, one JSON array a line."""

import gzip
import io
import json
import os
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import islice

from cortexd.common.atomic_write import move, replacing
from cortexd.store.backups.manifest import ROWS_SUFFIX, BackupFile, BadBackupError, describe, open_inside
from cortexd.store.rows import Only, Row

_LINES_AT_ONCE = 200
_READ_BYTES = 2**18
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


Pause = Callable[[], None]
"""A callback between batches, which lets background work yield to searches."""


def no_pause() -> None:
    pass


def write(folder: str, rows: Iterable[Row], pause: Pause = no_pause) -> BackupFile:
    """Writes a rows file, named by its hash so that it never replaces one that a manifest lists."""
    unnamed, remaining = os.path.join(folder, "rows"), iter(rows)
    with replacing(unnamed) as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
        while lines := [f"{_encode(row)}\n" for row in islice(remaining, _LINES_AT_ONCE)]:
            pause()
            packed.write("".join(lines).encode())
    written = describe(folder, "rows")
    name = f"rows-{written.sha256[:12]}{ROWS_SUFFIX}"
    move(unnamed, os.path.join(folder, name))
    return written.model_copy(update={"path": name})


def read(folder: str, listed: BackupFile, only: Only | None = None, pause: Pause = no_pause) -> Iterator[Row]:
    wanted = {_encode(table).encode(): keys for table, keys in (only or {}).items()}
    try:
        with open_inside(folder, listed.path) as file, gzip.GzipFile(fileobj=file) as packed:
            buffered = io.BufferedReader(packed, _READ_BYTES)
            while lines := list(islice(buffered, _LINES_AT_ONCE)):
                pause()
                yield from map(Row._make, json.loads(b"[%b]" % b",".join(_sifted(lines, wanted) if only else lines)))
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, TypeError) as error:
        raise BadBackupError(folder, f"{listed.path} cannot be unpacked") from error


def _sifted(lines: list[bytes], wanted: Mapping[bytes, Collection[int]]) -> Iterator[bytes]:
    """The wanted lines, told by how each starts, which is many times faster than parsing it."""
    for line in lines:
        _, table, key, _ = line.split(b",", 3)
        if table not in wanted or int(key) in wanted[table]:
            yield line

"""What agents were told unasked: a file for each conversation, so that a prompt never waits for the store's writer."""

import json
import os
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from cortexd.agents.inbox import key_of
from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.paths import PalacePaths

_FORMAT = 1
_FILES_CACHED = 2000
_lock = threading.Lock()


class ToldEntry(NamedTuple):
    id: str
    kind: str
    text: str
    why: str
    tokens: int
    record: str = ""
    """The id of the record that it quotes, if that is not its own."""
    time: int = 0
    wing: str = ""
    conversation: str = ""


class Telling(NamedTuple):
    times: int
    first: int


Tellings = Mapping[str, Telling]


def _path(paths: PalacePaths, conversation: str) -> str:
    return os.path.join(paths.told, f"{key_of(conversation)}.jsonl")


def _encoded(entries: Iterable[ToldEntry]) -> bytes:
    """Each entry on a line that starts with a break, so that one which a crash cut short spoils no other."""
    lines = (json.dumps({"format": _FORMAT, **entry._asdict()}, ensure_ascii=False) for entry in entries)
    return "".join(f"\n{line}" for line in lines).encode(errors="replace")


def append(paths: PalacePaths, entries: list[ToldEntry]) -> None:
    """Appends without a sync, and ignores a full disk: the agent must get its answer all the same."""
    if entries:
        with _lock, suppress(OSError):
            os.makedirs(paths.told, mode=0o700, exist_ok=True)
            with open(_path(paths, entries[0].conversation), "ab") as file:
                file.write(_encoded(entries))


def _files(paths: PalacePaths) -> list[str]:
    with suppress(FileNotFoundError):
        return [os.path.join(paths.told, name) for name in sorted(os.listdir(paths.told))]
    return []


def _entries(path: str) -> Iterator[ToldEntry]:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        for line in file:
            with suppress(ValueError, TypeError, KeyError, AttributeError):
                fields = json.loads(line)
                if fields.pop("format") == _FORMAT:
                    yield ToldEntry(**fields)


def read(paths: PalacePaths) -> list[ToldEntry]:
    """All entries, oldest first."""
    with storage_errors(paths.told):
        return sorted((entry for path in _files(paths) for entry in _entries(path)), key=lambda entry: entry.time)


def of_conversation(paths: PalacePaths, conversation: str) -> list[ToldEntry]:
    with storage_errors(paths.told):
        return sorted(_entries(_path(paths, conversation)), key=lambda entry: entry.time)


@lru_cache(_FILES_CACHED)
def _outline(path: str, _size: int, _modified: int) -> list[tuple[str, str, int]]:
    """The wing, id and time of each entry. It holds no text, so a purge can pass it by."""
    return [(intern(entry.wing), intern(entry.id), entry.time) for entry in _entries(path)]


def tellings(paths: PalacePaths, wings: Collection[str]) -> Tellings:
    """How often each item was told in these wings. Only the files that have changed are read again."""
    times = defaultdict(list)
    with storage_errors(paths.told):
        for path in _files(paths):
            with suppress(FileNotFoundError):
                info = os.stat(path)
                for wing, item_id, time in _outline(path, info.st_size, info.st_mtime_ns):
                    if wing in wings:
                        times[item_id].append(time)
    return {item_id: Telling(len(found), min(found)) for item_id, found in times.items()}


def erase(paths: PalacePaths, ids: Collection[str]) -> None:
    """Takes out each entry that quotes one of these records, and each line that cannot be read."""
    with _lock, storage_errors(paths.told):
        for path in _files(paths):
            kept = _encoded(entry for entry in _entries(path) if entry.id not in ids and entry.record not in ids)
            if len(kept) != os.path.getsize(path):
                write_atomically(path, kept)

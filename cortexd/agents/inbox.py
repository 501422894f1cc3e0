"""Hook events that wait for the daemon: a file each, masked before it is written."""

import glob
import hashlib
import json
import os
from contextlib import suppress
from typing import Any, NamedTuple

from cortexd.agents import records
from cortexd.common.atomic_write import abandoned_drafts, storage_errors, write_atomically
from cortexd.common.cleaning import clean
from cortexd.common.errors import check_format
from cortexd.common.masking.files import holds_credentials
from cortexd.common.paths import PalacePaths

_FORMAT = 1
_END_CHARS = 15_000


class QueuedEvent(NamedTuple):
    event: dict[str, Any]
    id: str
    time: float


def key_of(conversation: object) -> str:
    """A hash of a conversation's id, safe for a file name."""
    return hashlib.sha256(ascii(conversation).encode()).hexdigest()[:24]


def masked(value: object, end_chars: int, name: str = "", left_out: str = "") -> Any:
    """An event with its secrets masked, only `end_chars` at each end of a long text, and no field `left_out`."""
    if isinstance(value, list):
        return [masked(item, end_chars) for item in value]
    if isinstance(value, dict):
        if holds_credentials(path := str(value.get(records.PATH))):
            return {records.PATH: path}
        return {key: masked(item, end_chars, key, left_out) for key, item in value.items() if key != left_out}
    if not (isinstance(value, str) and name in (*records.TEXTS, records.OUTPUT)):
        return value
    text = clean(value)
    return text if len(text) <= 2 * end_chars else f"{text[:end_chars]}\n{text[-end_chars:]}"


def put(paths: PalacePaths, kept: QueuedEvent) -> None:
    event = masked(kept.event, _END_CHARS, left_out=records.OUTPUT)
    record = {"format": _FORMAT, "id": kept.id, "time": kept.time, "event": event}
    name = f"{kept.time:018.6f}-{key_of(kept.id)[:8]}-{key_of(kept.event.get(records.CONVERSATION))}.json"
    with storage_errors(paths.events):
        os.makedirs(paths.events, mode=0o700, exist_ok=True)
        write_atomically(os.path.join(paths.events, name), json.dumps(record).encode())


def adopt_drafts(paths: PalacePaths) -> None:
    """Queues what killed hooks had all but written. A draft that is cut short reads as garbled, and goes."""
    for draft, path in abandoned_drafts(os.path.join(glob.escape(paths.events), "*.json")):
        os.replace(draft, path)


def waiting(paths: PalacePaths) -> dict[str, list[str]]:
    """The paths of the queued events by their conversation's key, oldest first."""
    found: dict[str, list[str]] = {}
    with suppress(FileNotFoundError):
        for name in sorted(os.listdir(paths.events)):
            if name.endswith(".json"):
                key = name.removesuffix(".json").rpartition("-")[2]
                found.setdefault(key, []).append(os.path.join(paths.events, name))
    return found


def read(path: str) -> QueuedEvent | None:
    """The event in a file, or None if the file is gone or garbled."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError), open(path, "rb") as file:
        record = json.load(file)
        check_format(path, record["format"], _FORMAT)
        return QueuedEvent(dict(record["event"]), str(record["id"]), float(record["time"]))
    return None


def discard(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)

"""What is known of a conversation between two of its events.

It is a small file, so that a prompt never waits for the store's writer. It holds no talk, so a purge can pass it by.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from cortexd.common.paths import Places
from cortexd.transcripts.agent_logs import Bookmark
from cortexd.transcripts.turns import Session

_FORMAT = 1
_MOST_EVENTS = 200
_MOST_TOLD = 5000
_MOST_CONVERSATIONS = 1000


@dataclass
class Conversation:
    events: list[str] = field(default_factory=list)
    """The ids of the last ones. A hook that gave up waiting leaves a copy of its event."""
    told: list[str] = field(default_factory=list)
    """Hashes of what is in the agent's context already."""
    missed_its_start: bool = False
    first_folder: str | None = None
    lineage: str | None = None
    """The same in its forks, which repeat its turns."""
    extracted_to: Bookmark = field(default_factory=Bookmark)
    diary_to: Bookmark = field(default_factory=Bookmark)


def load(places: Places, key: str) -> Conversation:
    """A file that is lost, garbled or another version's costs no more than some repeats."""
    path = os.path.join(places.conversations, f"{key}.json")
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError), open(path, "rb") as file:
        fields = json.load(file)
        if fields.pop("format") == _FORMAT:
            for name in ("extracted_to", "diary_to"):
                fields[name] = Bookmark(**fields[name] | {"session": Session(**fields[name]["session"])})
            return Conversation(**fields)
    return Conversation()


def save(places: Places, key: str, conversation: Conversation) -> None:
    """Not synced, for the same reason, and a full disk does not keep the agent from being told."""
    del conversation.events[:-_MOST_EVENTS], conversation.told[:-_MOST_TOLD]
    path = os.path.join(places.conversations, f"{key}.json")
    with suppress(OSError):
        os.makedirs(places.conversations, mode=0o700, exist_ok=True)
        with open(f"{path}.tmp", "w") as file:
            file.write(json.dumps({"format": _FORMAT, **vars(conversation)}, default=asdict))
        os.replace(f"{path}.tmp", path)


def prune(places: Places) -> None:
    with suppress(FileNotFoundError), os.scandir(places.conversations) as entries:
        for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[:-_MOST_CONVERSATIONS]:
            os.unlink(entry.path)

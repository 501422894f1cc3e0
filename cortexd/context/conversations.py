"""What is known of a conversation between two of its events.

It is a small file, so that a prompt never waits for the store's writer. It holds no message, so a purge can pass it by.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from cortexd.common.paths import PalacePaths
from cortexd.transcripts.agent_logs import Bookmark

_FORMAT = 1
_MAX_EVENTS = 200
_MAX_TOLD = 5000


@dataclass
class ConversationState:
    events: list[str] = field(default_factory=list)
    """The ids of the last events. A hook that gave up waiting queues a copy, which must count once."""
    told: list[str] = field(default_factory=list)
    """Hashes of what is in the agent's context already."""
    missed_its_start: bool = False
    first_folder: str | None = None
    lineage: str | None = None
    """An id that the conversation shares with its forks, which repeat its turns."""
    extracted_to: Bookmark = field(default_factory=Bookmark)
    heard_at: int = 0
    has_ended: bool = False
    prompts: int = 0
    nudges: int = 0
    events_since_briefing: int = 0
    wraps_up: bool = False
    """Whether the last prompt was no more than a go-ahead."""


def load(paths: PalacePaths, key: str) -> ConversationState:
    """A conversation's state, or a new one if its file is lost or unreadable. That costs only some repeats."""
    path = os.path.join(paths.conversations, f"{key}.json")
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError), open(path, "rb") as file:
        fields = json.load(file)
        if fields.pop("format") == _FORMAT:
            known = {name: fields[name] for name in fields.keys() & ConversationState.__dataclass_fields__.keys()}
            return replace(ConversationState(**known), extracted_to=Bookmark.of(fields["extracted_to"]))
    return ConversationState()


def save(paths: PalacePaths, key: str, conversation: ConversationState) -> None:
    """Saves the state without a sync, and ignores a full disk: a lost file costs only some repeats."""
    del conversation.events[:-_MAX_EVENTS], conversation.told[:-_MAX_TOLD]
    path = os.path.join(paths.conversations, f"{key}.json")
    with suppress(OSError):
        os.makedirs(paths.conversations, mode=0o700, exist_ok=True)
        with open(f"{path}.tmp", "w") as file:
            file.write(json.dumps({"format": _FORMAT, **vars(conversation)}, default=asdict))
        os.replace(f"{path}.tmp", path)

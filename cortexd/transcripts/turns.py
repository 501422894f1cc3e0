"""A turn of a conversation, and the state that reading a transcript carries from line to line."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from cortexd.agents.event import ToolStep
from cortexd.agents.fields import text_in
from cortexd.common.limits import MAX_TEXT_CHARS
from cortexd.text.go_aheads import is_only_a_go_ahead
from cortexd.transcripts import authorship
from cortexd.wire import Voice

BATCH_CHARS = 50_000
"""About how much of a transcript is stored in one transaction."""

Occasion = Literal["opening", "follow-up", "interruption", "queued", "answer", "choice"]
"""When the user spoke. An interruption includes a rejected tool call. A choice is an answer in the agent's words."""

_LATEST_SECONDS = 10**11
_PROMPTS_REMEMBERED = 40
"""How far back a rewind is noticed."""
_CALLS_REMEMBERED = 40


class TranscriptTurn(NamedTuple):
    voice: Voice
    text: str
    identity: str
    """A text that is the same in every copy of the turn. It need only tell apart turns with equal text."""
    line: int
    said_at: int | None
    around: int | None
    """The time of a nearby record, for a turn that has none of its own."""
    conversation: str | None
    folder: str | None = None
    first_folder: str | None = None
    title: str = ""
    step: ToolStep | None = None
    """A tool call, or its outcome. Such a turn has text only if it failed."""
    lineage: str | None = None
    """An id that a conversation shares with all of its forks."""
    is_headless: bool = False
    is_searchable: bool = True
    """False for the stock text that an agent gives its model. Such a turn only shows that nobody typed it."""
    rewinds_to: int | None = None
    """Set on a turn without text: the user took back everything from that line to this one."""
    is_part: bool = False
    """Whether others wrote the rest of this turn's prompt."""
    occasion: Occasion = "follow-up"
    branch: str | None = None
    wraps_up: bool = False
    """Whether the agent is answering no more than a go-ahead, such as "commit it"."""
    is_delegated: bool = False
    """Whether it is a subagent's."""
    thread: str = ""
    """What tells its conversation from the others, in a file that holds many."""
    remote: str | None = None
    """The remote of the repository in which the conversation began."""


@dataclass
class TranscriptState:
    """What the earlier lines of a transcript say about the later ones. It is stored, so it holds no text."""

    agent: str | None = None
    conversation: str | None = None
    origin: str | None = None
    """An id of the conversation that this one was forked from, or else of itself."""
    first_folder: str | None = None
    folder: str | None = None
    time: int | None = None
    is_delegated: bool = False
    """Whether the prompts come from another agent."""
    so_far: str = ""
    """A hash of all that was said."""
    is_headless: bool = False
    prompts: str = ""
    """The last prompts, each as LINE:HASH. The hash is of the record that the prompt answers."""
    last_prompt: str = ""
    has_parents: bool = False
    next_occasion: Occasion = "opening"
    branch: str | None = None
    wraps_up: bool = False
    queued: str = ""
    """Hashes of the messages that were queued, and may come again as a prompt."""
    question: str | None = None
    """The id of the agent's last question to the user."""
    seen: str = ""
    """Hashes of the last messages and calls, in a file that repeats them."""
    awaited: str = ""
    """The calls that have not ended, each as HASH:NOTE."""
    twin: str = ""
    """The kind of record and the hash of the last message, which may come again in a record of another kind."""
    has_answer_events: bool = False
    is_forked: bool = False
    own_from: int = 0
    """The number of the first record that is not a copy of its parent's."""
    remote: str | None = None

    def move_to(self, folder: object) -> None:
        if path := text_in(folder).replace("\\", "/").replace("\0", "").strip("/"):
            self.folder = f"/{path[:4000]}".encode(errors="replace").decode()
            self.first_folder = self.first_folder or self.folder

    def turn(
        self, voice: Voice, text: str, identity: str, line: int, timestamp: object, step: ToolStep | None = None
    ) -> TranscriptTurn:
        said_at = seconds_in(timestamp)
        self.time = said_at or self.time
        where = (self.conversation, self.folder, self.first_folder)
        turn = TranscriptTurn(voice, text[:MAX_TEXT_CHARS], identity, line, said_at, self.time, *where)
        turn = turn._replace(branch=self.branch, wraps_up=self.wraps_up, is_delegated=self.is_delegated)
        turn = turn._replace(remote=self.remote if self.folder == self.first_folder else None)
        return turn._replace(step=step, lineage=self.origin, is_headless=self.is_headless)

    def parts(
        self, voice: Voice, said: str, identity: str, line: int, timestamp: object, occasion: Occasion | None = None
    ) -> list[TranscriptTurn]:
        parts, occasion = authorship.parts_of(voice, said), occasion or self.next_occasion
        if voice == "user" and parts and occasion not in ("answer", "choice"):
            self.wraps_up = is_only_a_go_ahead(authorship.text_by(parts, "user"))
            self.next_occasion = "follow-up"
        turns = (self.turn(*part, identity, line, timestamp) for part in parts)
        return [turn._replace(is_part=len(parts) > 1, occasion=occasion) for turn in turns]

    def has_seen(self, *what: str) -> bool:
        """Whether this was met before. From now on it was."""
        seen, mark = self.seen.split(), short_hash(what)
        self.seen = " ".join([*(other for other in seen if other != mark), mark][-_CALLS_REMEMBERED:])
        return mark in seen

    def expect(self, key: str, note: str) -> None:
        """Keeps one word on a call, for the record that ends it."""
        self.expected(key)
        self.awaited = " ".join([*self.awaited.split(), f"{short_hash(key)}:{note}"][-_CALLS_REMEMBERED:])

    def expected(self, key: str) -> str | None:
        """Takes back the word that was kept on a call."""
        notes = {mark: note for mark, _, note in (entry.partition(":") for entry in self.awaited.split())}
        found = notes.pop(short_hash(key), None)
        self.awaited = " ".join(f"{mark}:{note}" for mark, note in notes.items())
        return found

    def note_prompt(self, line: int, parent: str = "") -> None:
        self.prompts = " ".join([*self.prompts.split(), f"{line}:{parent}"][-_PROMPTS_REMEMBERED:])

    def prompts_since(self, parent: str) -> int:
        """The number of prompts from the one that answers `parent` on."""
        parents = [prompt.partition(":")[2] for prompt in self.prompts.split()]
        return len(parents) - parents.index(parent) if parent in parents else 0

    def rewind(self, count: int, line: int, timestamp: object) -> Iterator[TranscriptTurn]:
        """Takes back the last prompts, with all that followed them."""
        prompts = self.prompts.split()
        if count > 0 and prompts:
            self.prompts, first = " ".join(prompts[:-count]), prompts[-count:][0]
            yield self.turn("user", "", "", line, timestamp)._replace(rewinds_to=int(first.partition(":")[0]))


def short_hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:8]


def seconds_in(value: object) -> int | None:
    with suppress(ValueError, OverflowError):
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            value = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if isinstance(value, int | float) and 1 <= value < 1000 * _LATEST_SECONDS:
            return int(value if value < _LATEST_SECONDS else value / 1000)
    return None


def words_in(content: object) -> str:
    """The text of a string, or of a list of blocks. Thinking, tool calls and pictures are left out."""
    kinds = ("text", "input_text", "output_text", "audio_transcription")
    parts = (
        text_in(part.get("text"))
        if isinstance(part, dict) and str(part.get("type", part.get("content_type"))).lower() in kinds
        else text_in(part)
        for part in (content if isinstance(content, list) else [content])
    )
    return "\n\n".join(part for part in parts if part.strip())


def split_rewound(turns: Iterable[TranscriptTurn]) -> tuple[list[TranscriptTurn], list[TranscriptTurn]]:
    """The turns that stand, and those that were rewound. `turns` must be in the order of their file."""
    standing: list[TranscriptTurn] = []
    rewound: list[TranscriptTurn] = []
    for turn in turns:
        if turn.rewinds_to is None:
            standing.append(turn)
        while turn.rewinds_to is not None and standing and standing[-1].line >= turn.rewinds_to:
            rewound.append(standing.pop())
    return standing, rewound[::-1]

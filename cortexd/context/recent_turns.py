"""A conversation's recent turns: from its transcript, or from the hook events where that lags or is missing."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from cortexd.agents.event import HookEvent, ToolStep
from cortexd.common import remote_paths
from cortexd.common.cleaning import clean
from cortexd.common.errors import CortexError
from cortexd.formats import files
from cortexd.mining import projects, save_turns, tombstones
from cortexd.palace import Palace
from cortexd.text.outline import SkipFileError
from cortexd.text.overlap import words_of
from cortexd.transcripts import agent_logs
from cortexd.transcripts.authorship import Part
from cortexd.transcripts.opt_outs import applied
from cortexd.transcripts.passages import passages_of
from cortexd.transcripts.turns import TranscriptTurn

_MAX_TURNS = 200


@dataclass
class PendingTurns:
    """The turns that hook events have brought, until they are extracted. They stay in memory."""

    unextracted: list[TranscriptTurn] = field(default_factory=list)
    last_answer: TranscriptTurn | None = None
    """The agent's last answer, which the next prompt may accept."""
    asked_in: str | None = None
    """The folder of the last prompt. Its answer belongs there too, wherever the agent has gone since."""

    def add(self, event: HookEvent, parts: Sequence[Part], turn: TranscriptTurn) -> None:
        """Keeps what an event brings. `turn` has the time and the place."""
        if event.is_headless:
            return
        if event.step and event.step.action and not event.text:
            new = [turn._replace(step=event.step._replace(output=""))]
        elif event.answers:
            new = [turn._replace(voice="user", text=answer, occasion="answer") for answer in event.answers]
        else:
            new = [] if event.subagent else [turn._replace(voice=part.voice, text=part.text) for part in parts]
        self.unextracted += new
        if len(self.unextracted) > _MAX_TURNS:  # a long run of tool calls must not push out its prompt
            self.unextracted.remove(next((one for one in self.unextracted if one.step), self.unextracted[0]))


def transcript_batches(
    palace: Palace, transcript: str | None, start: agent_logs.Bookmark, began_in: str | None
) -> Iterator[agent_logs.TurnBatch]:
    """The transcript's turns from `start` on, each with the folder that decides its project."""

    @cache
    def place(folder: str | None, first: str | None) -> str | None:
        if folder and projects.checkout_of(folder := os.path.realpath(folder)):
            return folder
        return os.path.realpath(first) if first and os.path.isdir(first) else began_in

    if transcript and remote_paths.is_local():
        with suppress(OSError, SkipFileError, CortexError):
            palace.paths.check_not_own(path := os.path.realpath(transcript))
            with files.opened(path) as file:
                for part in agent_logs.parse(file, agent_logs.resumable(file, start), path):
                    if isinstance(part, agent_logs.TurnBatch):
                        turns = applied(palace.paths, part.turns)
                        placed = [turn._replace(folder=place(turn.folder, turn.first_folder)) for turn in turns]
                        yield part._replace(turns=placed)


def missing_from(pending: Sequence[TranscriptTurn], recorded: Sequence[TranscriptTurn]) -> list[TranscriptTurn]:
    """The pending turns that the transcript lacks. It knows better who spoke, and what was rewound."""
    if not pending or any(turn.is_headless for turn in recorded[-1:]):
        return []
    said = {(turn.voice, words_of(clean(turn.text))) for turn in recorded if turn.voice != "tool" and turn.text}
    scripted = [words for voice, words in said if voice == "script"]

    def is_recorded(turn: TranscriptTurn) -> bool:
        words = words_of(clean(turn.text))
        return (turn.voice, words) in said or (turn.voice == "user" and any(words in other for other in scripted))

    calls = {turn.step.id for turn in recorded if turn.step}
    actions = {turn.step.action for turn in recorded if turn.step}

    def is_called(step: ToolStep) -> bool:
        return step.id in calls or (step.is_anonymous and step.action in actions)

    return [turn for turn in pending if not (is_called(turn.step) if turn.step else is_recorded(turn))]


def dialogue_in(turns: Iterable[TranscriptTurn]) -> list[TranscriptTurn]:
    """What a person typed, and what was answered to a person."""
    dialogue = (turn for turn in turns if turn.voice in ("user", "agent") and turn.text and not turn.is_headless)
    return [turn._replace(text=clean(turn.text).strip()) for turn in dialogue]


def project_of(folder: str | None) -> str:
    return projects.project_of(folder or projects.EVERYTHING)


def rememberable(palace: Palace, turns: Sequence[TranscriptTurn], project: str) -> list[TranscriptTurn]:
    """One project's turns, without those that were said during a pause or have been forgotten."""
    placed = (turn._replace(folder=turn.folder or project) for turn in turns)
    said = [save_turns.TurnPassages(turn, passages_of(turn), project) for turn in placed]
    with palace.store.read() as db:
        kept, _ = save_turns.outside_pauses(db, said)
        return [one.turn for one in kept if not any(tombstones.covers_turn(db, part.text) for part in one.passages)]

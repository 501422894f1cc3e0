"""A conversation's recent turns: from its transcript, or from the hook events where that lags or is missing."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from cortexd.agents.event import HookEvent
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
    for_the_diary: list[TranscriptTurn] = field(default_factory=list)
    asked_in: str | None = None
    """The folder of the last prompt. Its answer belongs there too, wherever the agent has gone since."""

    def add(self, event: HookEvent, parts: Sequence[Part], time: int, folder: str | None) -> None:
        if event.is_headless:
            return
        turn = TranscriptTurn("tool", "", "", 0, time, time, event.conversation, folder)
        if event.step and event.step.action and event.step.action.file:
            self._for_the_diary([turn._replace(step=event.step._replace(output=""))])
        elif not (event.step or event.subagent):
            said = [turn._replace(voice=part.voice, text=part.text) for part in parts]
            self.unextracted = [*self.unextracted, *said][-_MAX_TURNS:]
            self._for_the_diary([one for one in said if one.voice == "user"])

    def _for_the_diary(self, turns: list[TranscriptTurn]) -> None:
        self.for_the_diary = [*self.for_the_diary[: _MAX_TURNS - 1], *turns]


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
                for part in agent_logs.parse(file, agent_logs.resumable(file, start)):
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

    return [turn for turn in pending if turn.step or not is_recorded(turn)]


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

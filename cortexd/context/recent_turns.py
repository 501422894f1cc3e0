"""The talk of a conversation, as its hooks come by it.

It comes from the transcript. That may lag or be missing, so what the events themselves said fills it in.
"""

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
from cortexd.transcripts.agent_logs import Bookmark, Stretch
from cortexd.transcripts.authorship import Part
from cortexd.transcripts.opt_outs import as_attended
from cortexd.transcripts.passages import passages_of
from cortexd.transcripts.turns import Turn

_MOST_TURNS = 200


@dataclass
class Overheard:
    """What the events have said. It stays in memory."""

    unextracted: list[Turn] = field(default_factory=list)
    last_answer: Turn | None = None
    """The next prompt may accept it."""
    for_the_diary: list[Turn] = field(default_factory=list)
    asked_in: str | None = None
    """The folder of the last prompt. Its answer belongs there too, wherever the agent has gone since."""

    def add(self, event: HookEvent, parts: Sequence[Part], time: int, folder: str | None) -> None:
        if event.is_headless:
            return
        turn = Turn("tool", "", "", 0, time, time, event.conversation, folder)
        if event.step and event.step.action and event.step.action.file:
            self._for_the_diary([turn._replace(step=event.step._replace(output=""))])
        elif not (event.step or event.subagent):
            said = [turn._replace(voice=part.voice, text=part.text) for part in parts]
            self.unextracted = [*self.unextracted, *said][-_MOST_TURNS:]
            self._for_the_diary([one for one in said if one.voice == "user"])

    def _for_the_diary(self, turns: list[Turn]) -> None:
        self.for_the_diary = [*self.for_the_diary[: _MOST_TURNS - 1], *turns]


def stretches(palace: Palace, transcript: str | None, start: Bookmark, began_in: str | None) -> Iterator[Stretch]:
    """Each turn has the folder that decides its project."""

    @cache
    def place(folder: str | None, first: str | None) -> str | None:
        if folder and projects.checkout_of(folder := os.path.realpath(folder)):
            return folder
        return os.path.realpath(first) if first and os.path.isdir(first) else began_in

    if transcript and remote_paths.is_local():
        with suppress(OSError, SkipFileError, CortexError):
            palace.places.check_not_own(path := os.path.realpath(transcript))
            with files.opened(path) as file:
                for part in agent_logs.parse(file, agent_logs.resumable(file, start)):
                    if isinstance(part, Stretch):
                        turns = as_attended(palace.places, part.turns)
                        placed = [turn._replace(folder=place(turn.folder, turn.first_folder)) for turn in turns]
                        yield part._replace(turns=placed)


def not_in(overheard: Sequence[Turn], recorded: Sequence[Turn]) -> list[Turn]:
    """Where the transcript has a turn it decides, since it knows more of who spoke, and of what was taken back."""
    if not overheard or any(turn.is_headless for turn in recorded[-1:]):
        return []
    said = {(turn.voice, words_of(clean(turn.text))) for turn in recorded if turn.voice != "tool" and turn.text}
    scripted = [words for voice, words in said if voice == "script"]

    def is_recorded(turn: Turn) -> bool:
        words = words_of(clean(turn.text))
        return (turn.voice, words) in said or (turn.voice == "user" and any(words in other for other in scripted))

    return [turn for turn in overheard if turn.step or not is_recorded(turn)]


def talk_in(turns: Iterable[Turn]) -> list[Turn]:
    """What a person typed, and what was answered to a person."""
    talk = (turn for turn in turns if turn.voice in ("user", "agent") and turn.text and not turn.is_headless)
    return [turn._replace(text=clean(turn.text).strip()) for turn in talk]


def project_of(folder: str | None) -> str:
    return projects.project_of(folder or projects.EVERYTHING)


def on_the_record(palace: Palace, turns: Sequence[Turn], project: str) -> list[Turn]:
    """The turns of one project, without what was said during a pause, or has been forgotten."""
    said = [save_turns.Said(turn._replace(folder=turn.folder or project), passages_of(turn), project) for turn in turns]
    with palace.store.read() as db:
        kept, _ = save_turns.on_the_record(db, said)
        return [one.turn for one in kept if not any(tombstones.covers_talk(db, part.text) for part in one.passages)]

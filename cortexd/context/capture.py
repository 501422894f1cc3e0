"""Extracts memories after each turn, and files them under the project in which the prompt was given."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby

from cortexd import wire
from cortexd.agents.event import HookEvent
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.context import recent_turns
from cortexd.context.conversations import ConversationState
from cortexd.memories import derived, extract
from cortexd.palace import Palace
from cortexd.store.database import column
from cortexd.text.overlap import words_of
from cortexd.text.passages import text_hash
from cortexd.transcripts.agent_logs import Bookmark, TurnBatch
from cortexd.transcripts.turns import TranscriptTurn, split_rewound


@dataclass(frozen=True)
class TurnCapture:
    palace: Palace
    event: HookEvent
    known: ConversationState
    pending: recent_turns.PendingTurns

    def extract(self) -> None:
        missing, was_rewound = self.pending.unextracted, False
        for turns, bookmark in self._batches(self.known.extracted_to):
            missing = recent_turns.missing_from(missing, turns)
            if any(turn.rewinds_to for turn in turns):
                was_rewound, self.pending.last_answer = True, None
            self._take(split_rewound(turns)[0])
            self.known.extracted_to = bookmark or self.known.extracted_to
        if was_rewound:
            self._retract_the_rewound()
        self._take(missing)
        self.pending.unextracted = []

    def _batches(self, start: Bookmark) -> Iterator[TurnBatch]:
        return recent_turns.transcript_batches(self.palace, self.event.transcript, start, self.known.first_folder)

    def _take(self, turns: list[TranscriptTurn]) -> None:
        dialogue, project_of = map(self._where_asked, recent_turns.dialogue_in(turns)), cache(recent_turns.project_of)
        for project, its_turns in groupby(dialogue, lambda turn: project_of(turn.folder)):
            self._extract(list(its_turns), project)

    def _where_asked(self, turn: TranscriptTurn) -> TranscriptTurn:
        if turn.voice == "user":
            self.pending.asked_in = turn.folder
        return turn._replace(folder=self.pending.asked_in or turn.folder)

    def _extract(self, dialogue: list[TranscriptTurn], project: str) -> None:
        known, answer, folder = self.known, self.pending.last_answer, dialogue[0].folder
        known.lineage = known.lineage or dialogue[0].lineage or self.event.conversation
        if answer and dialogue[0].voice == "user" and recent_turns.project_of(answer.folder) == project:
            dialogue = [answer, *dialogue]
        turns: list[wire.Turn] = [
            {
                "speaker": "user" if turn.voice == "user" else "agent",
                "text": turn.text,
                "id": text_hash(ascii((known.lineage, turn.text))),  # the same from an event, a transcript and a fork
                "timestamp": iso(turn.said_at or turn.around or self.palace.store.now()),
            }
            for turn in recent_turns.rememberable(self.palace, dialogue, project)
            if turn.text
        ]
        try:
            if turns:
                said = extract.ExtractionInput(turns, self.event.conversation, None, folder)
                extract.extract(self.palace, said, auto=True, dry_run=False)
        except CortexError as error:
            if error.reason != "too_large":  # hundreds of rules at once, which must not block the turns after it
                raise
        self.pending.last_answer = dialogue[-1] if dialogue[-1].voice == "agent" else None

    def _retract_the_rewound(self) -> None:
        """Retracts the memories that came from rewound turns. Mining does so too, but only if watched."""
        whole = chain.from_iterable(batch.turns for batch in self._batches(Bookmark()))
        standing, rewound = map(recent_turns.dialogue_in, split_rewound(turn for turn in whole if not turn.step))
        texts = {who: words_of(" ".join(t.text for t in rewound if t.voice == who)) for who in ("user", "agent")}
        still_typed = words_of(" ".join(turn.text for turn in standing if turn.voice == "user"))
        with self.palace.store.write() as db:
            own = set(column(db, "SELECT id FROM drawers WHERE conversation = ?", [self.event.conversation]))
            withdrawn = derived.WithdrawnTurns(texts, {self.event.conversation}, drawers=own, standing=still_typed)
            derived.retract(db, derived.memories_from(db, withdrawn))

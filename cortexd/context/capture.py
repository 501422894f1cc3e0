"""Learns from each turn and updates the handoff, under the project in which the prompt was given."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby

from cortexd.agents.event import HookEvent
from cortexd.common.phrases import counted
from cortexd.context import recent_turns, work_log
from cortexd.context.conversations import ConversationState
from cortexd.context.handoff import HandoffWriter
from cortexd.memories import derived, recall
from cortexd.memories.learning import TurnLearner
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.store import handoff_drafts
from cortexd.store.database import column
from cortexd.text.overlap import words_of
from cortexd.transcripts.agent_logs import Bookmark, TurnBatch
from cortexd.transcripts.turns import TranscriptTurn, split_rewound


@dataclass(frozen=True)
class TurnCapture:
    palace: Palace
    event: HookEvent
    known: ConversationState
    pending: recent_turns.PendingTurns

    def capture(self) -> None:
        missing, was_rewound = self.pending.unextracted, False
        for turns, bookmark, _ in self._batches(self.known.extracted_to):
            missing = recent_turns.missing_from(missing, turns)
            if any(turn.rewinds_to for turn in turns):
                was_rewound, self.pending.last_answer = True, None
            self._take(split_rewound(turns)[0])
            if isinstance(bookmark, Bookmark):
                self.known.extracted_to = bookmark
        if was_rewound:
            self._take_back_the_rewound()
        self._take(missing)
        self.pending.unextracted = []
        if self.event.moment == "end" and self.palace.settings.project_memory.diary:
            with self.palace.store.write() as db:
                for wing in handoff_drafts.load(db, self.event.conversation):
                    HandoffWriter(self.palace, db, wing, self.event.conversation).update([], has_ended=True)

    def _batches(self, start: Bookmark) -> Iterator[TurnBatch]:
        return recent_turns.transcript_batches(self.palace, self.event.transcript, start, self.known.first_folder)

    def _take(self, turns: list[TranscriptTurn], *, anew: bool = False) -> None:
        own = (self._placed(turn) for turn in turns if not (turn.is_headless or turn.is_delegated))
        project_of = cache(recent_turns.project_of)
        for project, group in groupby(own, lambda turn: project_of(turn.folder)):
            if kept := recent_turns.rememberable(self.palace, list(group), project):
                self._learn(kept, project)
                self._hand_off(kept, anew=anew)
                self._note_work(kept)

    def _placed(self, turn: TranscriptTurn) -> TranscriptTurn:
        """A turn in the folder of its prompt, and under the ids that it has in the transcript and in each fork."""
        if turn.voice == "user":
            self.pending.asked_in = turn.folder
        self.known.lineage = self.known.lineage or turn.lineage
        folder = self.pending.asked_in or turn.folder
        return turn._replace(folder=folder, conversation=self.event.conversation, lineage=self.known.lineage)

    def _learn(self, turns: list[TranscriptTurn], project: str) -> None:
        palace, settings, answer = self.palace, self.palace.settings.project_memory, self.pending.last_answer
        if dialogue := recent_turns.dialogue_in(turns):
            self.pending.last_answer = dialogue[-1] if dialogue[-1].voice == "agent" else None
        if not (settings.enabled and settings.auto_extract and any(turn.voice == "user" for turn in dialogue)):
            return
        before = [answer] if answer and recent_turns.project_of(answer.folder) == project else []
        with palace.store.operation("extract") as operation:
            wing = projects.wing_for(operation.db, None, turns[0].folder, claim=True)
            learner = TurnLearner(palace, operation.db, wing)
            learner.learn([*before, *turns])
            operation.summary = f"Extracted {counted(learner.changes, 'statement')} into the wing {wing}"
        recall.make_searchable(palace, list(learner.writer.added.values()))

    def _hand_off(self, turns: list[TranscriptTurn], *, anew: bool) -> None:
        if self.palace.settings.project_memory.diary:
            # By the transcript's clock, or a turn that only a hook brought would shut out those that follow there.
            if latest := self.known.extracted_to.session.time:
                turns = [turn if turn.line else turn._replace(said_at=latest) for turn in turns]
            with self.palace.store.write() as db:
                wing = projects.wing_for(db, None, turns[0].folder, claim=True)
                HandoffWriter(self.palace, db, wing, self.event.conversation).update(turns, anew=anew)

    def _note_work(self, turns: list[TranscriptTurn]) -> None:
        if any(turn.step and turn.step.action for turn in turns):
            with self.palace.store.write() as db:
                wing = projects.wing_for(db, None, turns[0].folder, claim=True)
                work_log.note(self.palace, db, [(turn, wing) for turn in turns], None)

    def _take_back_the_rewound(self) -> None:
        """Retracts what came from rewound turns. Mining does so too, but only if the transcript is watched."""
        whole = split_rewound(chain.from_iterable(batch.turns for batch in self._batches(Bookmark())))
        standing, rewound = map(recent_turns.dialogue_in, whole)
        texts = {who: words_of(" ".join(t.text for t in rewound if t.voice == who)) for who in ("user", "agent")}
        still_typed = words_of(" ".join(turn.text for turn in standing if turn.voice == "user"))
        with self.palace.store.write() as db:
            own = set(column(db, "SELECT id FROM drawers WHERE conversation = ?", [self.event.conversation]))
            withdrawn = derived.WithdrawnTurns(texts, {self.event.conversation}, drawers=own, standing=still_typed)
            derived.take_back(db, withdrawn)
        self._take(whole[0], anew=True)

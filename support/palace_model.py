"""Promise: any mix of writes, undo, backup, rollback, purge and restart does what a plain dictionary would."""

import os
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from cortexd.common import progress
from cortexd.common.errors import CortexError
from cortexd.forgetting import purging, removal
from cortexd.history import backup_service, undo
from cortexd.history.rollback import roll_back
from cortexd.memories import recall
from cortexd.search.request import SearchRequest
from cortexd.sources import intake
from cortexd.store.drawers import Filters
from cortexd.store.store import set_meta
from support.harness import write
from support.in_process import add, content, folder_for_a_palace, history, open_palace

PICK = st.integers(0, 1000)


@dataclass(frozen=True)
class Step:
    """An entry of history. A state maps each drawer's id to its text and its pin, or to its tombstone."""

    id: str
    before: dict
    after: dict
    kind: str
    undoes: str | None = None
    undone: bool = False


def live(state):
    return {drawer: value for drawer, value in state.items() if isinstance(value, tuple)}


def pick(items, number):
    return list(items)[number % len(items)]


class PalaceAgainstModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = folder_for_a_palace()
        self.folder = Path(self.scratch.name).resolve()
        self.palace = open_palace(self.folder / "palace")
        self.words = (f"word{number}" for number in count())
        self.state, self.steps, self.backups, self.purged = {}, [], {}, set()
        self.before_rollback, self.from_files = {}, set()
        with self.palace.store.write() as db:  # weight, so that most backups are differential, as in a real palace
            set_meta(db, "ballast", os.urandom(8000).hex())

    def teardown(self):
        with self.scratch, closing(self.palace):
            for backup, (state, _) in self.backups.items():
                with backup_service.restored(self.palace.paths, self.palace.backups, backup) as draft:
                    saved = {row["id"]: (row["text"], row["pinned"]) for row in draft.execute("SELECT * FROM drawers")}
                assert saved == live(self.unpurged(state))

    def record(self, kind, after, undoes=None):
        self.steps = [*self.steps, Step(history(self.palace)[0]["id"], self.state, after, kind, undoes)]
        self.state = after

    def unpurged(self, state):
        return {key: value for key, value in state.items() if key not in self.purged}

    @rule()
    def add(self):
        word = next(self.words)
        self.record("add", self.state | {add(self.palace, word)["id"]: (word, False)})

    @rule()
    def mine(self):
        word = next(self.words)
        intake.mine(self.palace, progress.Caller(), [str(write(self.folder / f"{word}.txt", word))], watch=False)
        [drawer] = self.found(word)
        self.from_files.add(drawer)
        self.record("mine", self.state | {drawer: (word, False)})

    @precondition(lambda self: live(self.state))
    @rule(number=PICK)
    def toggle_pin(self, number):
        drawer, (word, pinned) = pick(live(self.state).items(), number)
        recall.set_pinned(self.palace, drawer, pinned=not pinned)
        self.record("pin", self.state | {drawer: (word, not pinned)})

    @precondition(lambda self: live(self.state))
    @rule(number=PICK, purge=st.sampled_from([False, False, True]))
    def forget(self, number, purge):
        drawer = pick(live(self.state), number)
        rest = {key: value for key, value in self.state.items() if key != drawer}
        if purge:
            purging.purge(self.palace, removal.ForgetTarget(drawer))
            self.purged.add(drawer)
            self.record("purge", rest)
        else:
            # Each `forget` of a file's text leaves a tombstone of its own, which only its own undo lifts.
            tombstone = removal.forget(self.palace, drawer)["operation"]
            self.record("forget", rest | ({drawer: tombstone} if drawer in self.from_files else {}))

    def undoable(self):
        """Those on one drawer, whose way back the model can tell without knowing of files or purges."""
        return [
            step
            for step in self.steps
            if step.kind in ("add", "pin", "forget", "undo")
            and self.touched(step) not in self.purged
            and not step.undone
        ]

    def touched(self, step):
        [drawer] = {key for key, _ in step.before.items() ^ step.after.items()}
        return drawer

    @precondition(lambda self: self.undoable())
    @rule(number=PICK)
    def undo(self, number):
        step = pick(self.undoable(), number)
        drawer = self.touched(step)
        if self.state.get(drawer) != step.after.get(drawer):
            with pytest.raises(CortexError, match="has changed since"):
                undo.undo(self.palace, step.id)
            return
        undo.undo(self.palace, step.id)
        self.toggle(step.id)
        rest = {key: value for key, value in self.state.items() if key != drawer}
        self.record("undo", rest | ({drawer: step.before[drawer]} if drawer in step.before else {}), step.id)

    def toggle(self, step_id):
        while step_id:
            self.steps = [replace(step, undone=not step.undone) if step.id == step_id else step for step in self.steps]
            step_id = next(step.undoes for step in self.steps if step.id == step_id)

    @rule(full=st.booleans())
    def back_up(self, full):
        self.backups[backup_service.take(self.palace, full=full)["id"]] = (self.state, self.steps)

    def roll_back(self, point, state, steps):
        present = (self.state, self.steps)
        self.backups[roll_back(self.palace, point, dry_run=False)["backup"]] = present
        self.steps = steps
        self.record("rollback", self.unpurged(state))
        self.before_rollback[self.steps[-1].id] = present

    @precondition(lambda self: self.backups)
    @rule(number=PICK)
    def roll_back_to_a_backup(self, number):
        point, (state, steps) = pick(self.backups.items(), number)
        self.roll_back(point, state, steps)

    @precondition(lambda self: self.steps)
    @rule(number=PICK)
    def roll_back_to_an_operation(self, number):
        step, present = pick(self.steps, number), self.steps
        if step.kind == "rollback":
            self.roll_back(step.id, *self.before_rollback[step.id])
            return
        for later in reversed(present[present.index(step) :]):
            self.toggle(later.undoes)
        steps, self.steps = self.steps[: present.index(step)], present
        self.roll_back(step.id, step.before, steps)

    @rule()
    def restart(self):
        self.palace.close()
        self.palace = open_palace(self.folder / "palace")

    def found(self, word):
        return [hit["id"] for hit in self.palace.searcher.search(SearchRequest(word, Filters()))[0]["results"]]

    @invariant()
    def agrees(self):
        drawers = (row.fields for row in content(self.palace, ["drawers"]))
        assert {row["id"]: (row["text"], bool(row["pinned"])) for row in drawers} == live(self.state)
        assert [(entry["id"], entry["undone"]) for entry in reversed(history(self.palace))] == [
            (step.id, step.undone) for step in self.steps
        ]
        for drawer, (word, _) in list(live(self.state).items())[-2:]:
            assert self.found(word) == [drawer]
        assert self.palace.backups.problems() == {}

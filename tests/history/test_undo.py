"""Promise: every decision is an operation, and undo restores the state before it."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd.common.errors import CortexError
from cortexd.common.settings import HistorySettings, Settings
from cortexd.forgetting.removal import forget
from cortexd.history.undo import undo as undo_operation
from cortexd.memories import recall
from cortexd.sources import intake, registry
from cortexd.store.database import column
from support.harness import paragraphs, write
from support.in_process import add, history, pass_days, run_dmn, scratch_palace


def state(palace):
    with palace.store.write() as db:
        db.execute("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)")
        tables = ("drawers", "tombstones", "pauses")
        rows = [[tuple(row) for row in db.execute(f"SELECT * FROM {table} ORDER BY key")] for table in tables]
        return rows, column(db, "SELECT path || mode FROM sources"), column(db, "SELECT key FROM documents ORDER BY 1")


STEPS = {
    "add": lambda palace, _folder, _id, n: add(palace, paragraphs(n * 4 + 1, "ünï'\"code"), f"w{n % 2}"),
    "pin": lambda palace, _folder, drawer, n: recall.set_pinned(palace, drawer, pinned=n % 2 == 0),
    "forget": lambda palace, _folder, drawer, _n: forget(palace, drawer),
    "forget wing": lambda palace, _folder, _id, n: forget(palace, wing=f"w{n % 2}"),
    "forget source": lambda palace, folder, _id, _n: forget(palace, source=folder),
    "unwatch": lambda palace, folder, _id, n: registry.unwatch(palace, folder, forget=n % 2 == 0, dry_run=False),
    "pause": lambda palace, folder, _id, _n: registry.pause(palace, folder),
    "resume": lambda palace, _folder, _id, _n: registry.resume(palace, None),
}


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(sorted(STEPS)), st.integers(0, 7)), max_size=10))
def test_undoing_everything_walks_back_through_every_state(steps):
    with scratch_palace() as (palace, scratch):
        folder = str(write(scratch / "notes" / "a.md", paragraphs(3)).parent)
        states = [state(palace)]
        intake.mine(palace, intake.Caller(), [folder], watch=True)
        for name, number in steps:
            before = state(palace)
            with palace.store.read() as db:
                ids = column(db, "SELECT id FROM drawers ORDER BY key") or ["none"]
            operation = None
            with suppress(CortexError):
                operation = STEPS[name](palace, folder, ids[number % len(ids)], number)["operation"]
            assert (operation is None) == (state(palace) == before)
            states += [before] if operation else []
        for before in reversed(states):
            undo_operation(palace, None)
            assert state(palace) == before
        with pytest.raises(CortexError, match="nothing to undo"):
            undo_operation(palace, None)


def test_undo_keeps_later_operations_and_can_itself_be_undone(palace, stored):
    first = add(palace, "first")
    add(palace, "second")
    undo = undo_operation(palace, first["operation"][:7])
    assert stored() == ["second"]
    with pytest.raises(CortexError, match="already undone"):
        undo_operation(palace, first["operation"])
    undo_operation(palace, undo["operation"])
    assert sorted(stored()) == ["first", "second"]
    assert [entry["undone"] for entry in history(palace)] == [False, True, False, False]


def test_a_conflict_is_refused_with_nothing_half_undone(palace):
    added = add(palace, paragraphs(40))
    pin = recall.set_pinned(palace, added["ids"][-1], pinned=True)
    add(palace, "unrelated")
    before = state(palace), history(palace)
    with pytest.raises(CortexError, match=rf"has changed since.*First undo {pin['operation']} \([^)]*\)\. Or"):
        undo_operation(palace, added["operation"])
    assert (state(palace), history(palace)) == before


def test_undoing_a_mine_does_not_take_a_later_pin_along(palace, notes, mine, stored):
    mine(write(notes / "a.md", "one").parent)
    mined, pin = history(palace)[0]["id"], recall.set_pinned(palace, stored("id")[0], pinned=True)
    with pytest.raises(CortexError, match=pin["operation"]):
        undo_operation(palace, mined)
    recall.set_pinned(palace, stored("id")[0], pinned=False)
    undo_operation(palace, mined)
    assert stored() == []


def test_accesses_and_followed_files_are_neither_operations_nor_conflicts(palace, notes, mine, stored):
    mine(write(notes / "a.md", "one").parent)
    added = add(palace, "mine")
    recall.get(palace, added["id"], 0)
    palace.accesses.save()
    mine(write(notes / "a.md", "two").parent)
    assert [entry["kind"] for entry in history(palace)] == ["add", "mine"]
    undo_operation(palace, None)
    assert stored() == ["two"]


def test_history_is_pruned_by_count_and_by_age(palace, clock, stored):
    for number in range(5):
        add(palace, f"note {number}")
    palace.configure(Settings(history=HistorySettings(keep_days=10, max_operations=3)))
    run_dmn(palace, "prune")
    assert len(history(palace)) == 3
    pass_days(palace, clock, 11)
    run_dmn(palace, "prune")
    with palace.store.read() as db:
        assert history(palace) == column(db, "SELECT key FROM changes") == []
    assert len(stored()) == 5


def test_an_ambiguous_prefix_lists_the_candidates(palace):
    ids = [add(palace, f"note {number}")["id"] for number in range(17)]
    prefix = max("0123456789abcdef", key=lambda digit: sum(drawer.startswith(digit) for drawer in ids))
    with pytest.raises(CortexError) as raised:
        recall.get(palace, prefix, 0)
    assert raised.value.reason == "ambiguous"
    assert all(drawer in raised.value.message for drawer in ids if drawer.startswith(prefix))

"""Promise: what was forgotten stays forgotten, and nothing else goes with it."""

import pytest

from cortexd.common import progress
from cortexd.forgetting.removal import forget
from cortexd.history import undo
from cortexd.memories import recall
from cortexd.sources import intake, registry
from support.harness import paragraphs, write

REGRET = "# Regret\n\nThe launch code word is marmalade, as agreed."
REST = "# Other\n\nThis stays."


@pytest.fixture
def file(palace, notes, mine, stored):
    file = write(notes / "a.md", f"{REGRET}\n\n{REST}\n")
    mine(notes)
    forget(palace, stored("id")[0])
    return file


def test_a_full_remine_does_not_bring_it_back_and_says_so(palace, file, stored):
    ids = stored("id")
    result = intake.remine(palace, progress.Caller(), full=True)
    assert (stored(), stored("id"), result["forgotten"]) == ([REST], ids, 1)
    assert "--include-forgotten" in result["notices"][0]


def test_nor_does_an_edit_beside_it(file, mine, stored):
    mine(write(file, f"{REGRET} A new sentence.\n\n{REST}\n"))
    assert stored() == ["A new sentence.", REST]


def test_nor_does_a_rename_with_an_edit(file, notes, mine, stored):
    file.unlink()
    write(notes / "sub" / "b.md", f"{REGRET}\n\n{REST} Really.\n")
    mine(notes)
    mine(write(notes / "sub" / "b.md", f"{REGRET}\n\n{REST} Truly.\n"))
    assert stored() == [f"{REST} Truly."]


def test_nor_does_the_file_going_and_coming_back(file, notes, mine, stored):
    content = file.read_bytes()
    write(notes / "empty.md", "")
    file.unlink()
    mine(notes)
    mine(write(file, content))
    assert stored() == [REST]


def test_the_same_text_in_another_file_is_not_forgotten(file, notes, mine, stored):
    mine(write(notes / "b.md", REGRET))
    assert stored() == [REST, REGRET]


def test_it_can_be_asked_back(file, notes, mine, stored):
    mine(notes, include_forgotten=True)
    assert stored() == [REGRET, REST]


def test_undo_brings_back_the_file_as_it_now_is(palace, file, notes, mine, stored):
    mine(write(file, REST))
    undo.undo(palace, None)
    mine(notes)
    assert stored() == [REST]


def test_a_source_is_matched_by_whole_path_parts(palace, notes, mine, stored):
    for name in ("a/x.md", "a-b/x.md", "a_%/x.md", "a.md"):
        write(notes / name, name)
    mine(notes)
    assert forget(palace, source=str(notes / "a"))["drawers"] == 1
    intake.remine(palace, progress.Caller(), full=True)
    assert sorted(stored()) == ["a-b/x.md", "a.md", "a_%/x.md"]


def test_the_id_from_add_stands_for_the_whole_text(palace, stored):
    added = recall.add(palace, paragraphs(60), folder=None, wing=None, room=None, tags=[], importance=None)
    assert forget(palace, added["id"])["drawers"] == len(added["ids"]) > 1
    assert stored() == []


def test_unwatch_keeps_drawers_and_forget_lets_a_new_watch_start_afresh(palace, notes, mine, stored):
    mine(write(notes / "a.md", "one").parent, watch=True)
    registry.unwatch(palace, str(notes), forget=False, dry_run=False)
    write(notes / "a.md", "two")
    intake.remine(palace, progress.Caller())
    assert stored() == ["one"]
    registry.unwatch(palace, str(notes), forget=True, dry_run=False)
    assert stored() == []
    mine(notes, watch=True)
    assert stored() == ["two"]

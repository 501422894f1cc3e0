"""Promise: a rollback returns the whole palace to a restore point, and can itself be taken back."""

import shutil
from contextlib import closing

import pytest

from cortexd.common import progress
from cortexd.common.dates import DAY
from cortexd.common.errors import CortexError
from cortexd.dmn import schedules
from cortexd.dmn.jobs import prune
from cortexd.forgetting import removal
from cortexd.history import backup_service, undo
from cortexd.history.rollback import roll_back
from cortexd.history.undo import undo_rollback
from cortexd.memories import recall
from cortexd.mining.save import ScanCounts
from cortexd.search.request import SearchRequest
from cortexd.sources import intake, registry
from cortexd.store.drawers import Filters
from cortexd.text.passages import text_hash
from support.harness import eventually, files_under, paragraphs, write
from support.in_process import HookSession, LocalClient, add, content, history, open_palace, run_dmn
from support.transcripts import claude, lines


def back(palace, point=None):
    return roll_back(palace, point, dry_run=False)


def test_every_table_comes_back_and_so_does_the_present(palace, notes, mine, stored):
    mine(write(notes / "a.md", paragraphs(3)).parent, watch=True)
    kept = add(palace, "kept")
    then, point = content(palace), backup_service.take(palace)["id"]
    removal.forget(palace, stored("id")[1])
    recall.set_pinned(palace, kept["id"], pinned=True)
    registry.unwatch(palace, str(notes), forget=False, dry_run=False)
    mine(write(notes.parent / "other" / "b.md", "other"))
    registry.pause(palace, None)
    later = add(palace, "later")
    now, files = content(palace), files_under(palace.paths.backups)

    preview = roll_back(palace, point, dry_run=True)
    assert (content(palace), files_under(palace.paths.backups)) == (now, files)
    result = back(palace, point)
    assert content(palace) == then
    for shown in (preview, result):
        assert (shown["removed"], shown["restored"], shown["changed"], len(shown["lost_operations"])) == (2, 1, 1, 6)
        assert shown["lost_drawers"][0]["id"] == later["id"]
        assert "mined again as they now are" in shown["notices"][0]
    back(palace, result["backup"])
    assert content(palace) == now


def test_the_default_is_the_newest_point_of_either_kind(palace, stored):
    with pytest.raises(CortexError, match="no restore point"):
        back(palace)
    add(palace, "one")
    point = backup_service.take(palace)["id"]
    assert roll_back(palace, None, dry_run=True)["restore_point"] == point
    add(palace, "two")
    add(palace, "three")
    back(palace)
    assert sorted(stored()) == ["one", "two"]
    back(palace)
    assert sorted(stored()) == ["one", "three", "two"]


def test_the_moment_before_an_operation_is_also_before_later_mining(palace, notes, mine, stored):
    mine(write(notes / "a.md", "first draft").parent)
    add(palace, "one")
    second = add(palace, "two")
    add(palace, "three")
    write(notes / "a.md", "second draft")
    intake.remine(palace, progress.Caller())
    mine(notes, wing="moved")
    back(palace, second["operation"][:8])
    assert (stored(), stored("wing")) == (["one", "first draft"], ["w", "notes"])
    assert [entry["kind"] for entry in history(palace)] == ["rollback", "add", "mine"]


def test_a_rewind_passes_over_a_file_that_has_gone_since(palace, notes, mine, stored):
    write(notes / "b.md", "stays")
    mine(write(notes / "a.md", "goes").parent, watch=True)
    forgot = removal.forget(palace, source=str(notes / "a.md"))
    (notes / "a.md").unlink()
    palace.miner.sync(registry.source_for(palace, str(notes), None, None, watch=True), ScanCounts())
    back(palace, forgot["operation"])
    assert (stored(), content(palace, ["tombstones"])) == (["stays"], [])


def test_undo_takes_back_a_rollback_unless_something_came_after(palace, stored):
    add(palace, "one")
    add(palace, "two")
    back(palace)
    assert undo_rollback(palace, None)["drawers"] == 1
    assert (sorted(stored()), undo_rollback(palace, None)) == (["one", "two"], None)
    undo.undo(palace, None)
    assert stored() == ["one"]

    back(palace)
    rollback_id = history(palace)[0]["id"]
    add(palace, "three")
    assert undo_rollback(palace, rollback_id) is None
    with pytest.raises(CortexError, match=f"cortex rollback {rollback_id}"):
        undo.undo(palace, rollback_id)


def test_a_backup_of_another_palace_restores_and_is_searched_rightly(palace, clock, tmp_path):
    with closing(open_palace(tmp_path / "other", clock)) as other:
        add(other, "filler")
        undo.undo(other, None)
        add(other, paragraphs(30, "walrus"))
        expected, point = content(other), backup_service.take(other)["id"]
        found = recall.search(other, SearchRequest("walrus number 7", Filters()))["results"]
    add(palace, paragraphs(60, "walrus and seal"))
    recall.search(palace, SearchRequest("walrus", Filters()))
    shutil.copytree(other.paths.backups, palace.paths.backups)
    palace.accesses.save()
    back(palace, point)
    assert content(palace) == expected
    assert recall.search(palace, SearchRequest("walrus number 7", Filters()))["results"] == found


def test_a_night_that_was_rolled_back_is_not_due_again(palace, clock):
    add(palace, "one")
    clock.now += DAY
    run_dmn(palace)
    back(palace)
    assert schedules.states(palace)[0].due_at > clock.now


def test_the_cache_keeps_the_vectors_of_history_and_backups(palace, notes, mine):
    mine(write(notes / "a.txt", "in a backup"))
    mine(write(notes / "a.txt", "live"))
    removal.forget(palace, add(palace, "in history")["id"])
    assert prune.restorable_vectors(palace) == set(map(text_hash, ["in a backup", "live", "in history"]))


def test_a_rollback_embeds_nothing_again_and_watched_files_are_mined_as_they_are(cortex, notes):
    cortex.client.watch(write(notes / "a.md", "The old plan.").parent)
    kitten = cortex.client.add("The kitten was taken to the veterinarian.")
    point = cortex.json("backup", "--note", "before the mess")["id"]
    cortex.client.forget(kitten["id"])
    cortex.client.add("A mistake.")
    write(notes / "a.md", "The new plan.")
    eventually(lambda: "The new plan." in cortex.texts())
    embedded = cortex.settle()["index"]["embedded"]

    refused = cortex.run("rollback", point)
    assert (refused.returncode, "A mistake." in refused.stderr, "--yes" in refused.stderr) == (2, True, True)
    assert "A mistake." in cortex.texts()
    done = cortex.run("rollback", point, "--yes")
    assert "Watched files will be mined again as they now are" in done.stderr
    assert cortex.settle()["index"]["embedded"] == embedded
    assert cortex.texts() == ["The kitten was taken to the veterinarian.", "The new plan."]
    assert cortex.top("animal doctor")["id"] == kitten["id"]
    assert "before the mess" in cortex.run("backup", "list").stdout
    assert cortex.json("backup", "verify")["ok"]
    assert cortex.json("undo")["drawers"] == 2
    assert cortex.json("health")["ok"]


def test_it_says_which_turns_have_no_other_copy(palace, notes, mine):
    point = backup_service.take(palace)["id"]
    for number, name in enumerate(("kept", "gone")):
        mine(write(notes / f"{name}.jsonl", lines(claude("user", f"A turn that is {name}.", number))))
    assert roll_back(palace, point, dry_run=True)["notices"] == []
    (notes / "gone.jsonl").unlink()
    [notice] = roll_back(palace, point, dry_run=True)["notices"]
    assert ("only copy of 1 passage" in notice, "gone.jsonl" in notice, "kept.jsonl" in notice) == (True, True, False)


def test_a_handoff_that_was_written_anew_under_its_id_comes_back_whole(palace, notes):
    client, prompt, answer = (
        LocalClient(palace),
        "Fix the slow cart page.",
        "I added an index, and the page is fast now.",
    )
    talk = [claude("user", prompt, 1, cwd=str(notes)), claude("assistant", answer, 2, cwd=str(notes))]
    client.mine(write(notes / "s1.jsonl", lines(*talk)))
    (before,) = client.diary_list(wing="notes")["results"]
    undone = client.undo()["operation"]
    HookSession(palace, notes, session_id="s1").say(prompt, answer)
    assert client.memory_show(before["id"])

    back(palace, undone)

    assert client.diary_list(wing="notes")["results"] == [before]

"""Promise: no machine's work is lost to another's edit, undo or rollback, and what is purged is gone from all."""

import json
import zlib
from contextlib import closing

import pytest

from cortexd import CortexError
from cortexd.history.recovery import Recovery
from cortexd.store import sync_mark
from cortexd.store.database import connect
from support.harness import files_under
from support.in_process import run_dmn


@pytest.fixture
def task(machines, pair):
    item_id = pair[0].client.memory_add("task", "Ship it", content="On Friday", tags=["old"], wing="shop")["id"]
    machines.settle()
    return item_id


def shown(machines, item_id, field):
    """A field's value, which all machines must agree on."""
    first, *others = (machine.client.memory_show(item_id)[field] for machine in machines.all)
    assert others == [first] * len(others)
    return first


@pytest.fixture
def conflict(machines, pair, task):
    laptop, desktop = pair
    laptop.client.memory_update(task, content="On Monday")
    desktop.clock.now += 60
    desktop.client.memory_update(task, content="On Tuesday")
    machines.settle()
    (item,) = laptop.conflicts()
    return item


def test_of_two_edits_of_one_field_the_later_stays_and_the_other_waits_in_review(machines, pair, task, conflict):
    assert shown(machines, task, "content") == "On Tuesday"
    assert conflict["evidence"] == [
        "The present `content`, from `desktop`: `On Tuesday`",
        "The other `content`, from `laptop`: `On Monday`",
    ]
    assert pair[1].conflicts() == [conflict]
    assert pair[1].client.sync_status()["conflicts"] == 1
    run_dmn(pair[0].palace, "report")
    assert "On Monday" in json.dumps(pair[0].client.report())


@pytest.mark.parametrize(("method", "content"), [("review_accept", "On Monday"), ("dismiss", "On Tuesday")])
def test_a_choice_on_one_machine_settles_it_on_all(machines, pair, task, conflict, method, content):
    getattr(pair[1].client, method)(conflict["id"])
    assert pair[1].conflicts() == []
    machines.settle()

    assert shown(machines, task, "content") == content
    assert pair[0].conflicts() == []


def test_a_later_edit_does_not_drop_the_value_that_waits(machines, pair, task, conflict):
    pair[1].client.memory_update(task, content="On Wednesday")
    machines.settle()

    assert [one["evidence"][1] for one in pair[0].conflicts()] == [conflict["evidence"][1]]


def test_edits_of_different_fields_tags_and_sections_are_all_kept(machines, pair, task):
    for machine, field in zip(pair, ({"title": "Ship soon"}, {"status": "done"}), strict=True):
        section = {"label": machine.name, "body": "Checked"}
        machine.client.memory_update(task, tags=["old", machine.name], sections=[section], **field)
    machines.settle()

    assert (shown(machines, task, "title"), shown(machines, task, "status")) == ("Ship soon", "done")
    assert sorted(shown(machines, task, "tags")) == ["desktop", "laptop", "old"]
    assert len(shown(machines, task, "sections")) == 2
    assert pair[0].conflicts() == []


def test_two_first_edits_of_a_note_do_not_meet(machines, pair):
    laptop, desktop = pair
    note = laptop.client.add("We deploy on Tuesdays.", wing="shop")["id"]
    machines.settle()
    laptop.client.memory_update(note, content="We deploy on Mondays.")
    desktop.client.memory_update(note, title="Deploys")
    machines.settle()

    assert laptop.texts() == desktop.texts() == ["Deploys\n\nWe deploy on Mondays."]
    assert laptop.conflicts() == []


def test_a_slow_clock_does_not_keep_a_later_edit_from_winning(machines, pair, task):
    laptop, desktop = pair
    laptop.clock.now += 10**8
    laptop.client.memory_update(task, status="doing")
    machines.settle()
    desktop.client.memory_update(task, status="done")
    machines.settle()

    assert shown(machines, task, "status") == "done"
    assert laptop.conflicts() == []


def test_two_memories_never_supersede_each_other(machines, pair, task):
    laptop, desktop = pair
    laptop.clock.now += 60
    newer = laptop.client.memory_add("task", "Ship it later", wing="shop")["id"]
    machines.settle()
    laptop.client.memory_link(newer, task, "supersedes")
    desktop.client.memory_link(task, newer, "supersedes")
    machines.settle()

    assert laptop.memory()["links"] == desktop.memory()["links"] == [(newer, "supersedes", task, "{}")]


def test_forgetting_beats_an_edit_and_its_undo_brings_the_edit_along(machines, pair, task):
    laptop, desktop = pair
    laptop.client.forget(task)
    desktop.client.memory_update(task, status="done")
    machines.settle()
    assert laptop.texts() == desktop.texts() == []

    laptop.client.undo()
    machines.settle()

    assert (shown(machines, task, "content"), shown(machines, task, "status")) == ("On Friday", "done")


def test_an_edit_outlives_an_undo_that_did_not_know_of_it(machines, pair, task):
    laptop, desktop = pair
    laptop.client.undo()
    desktop.client.memory_update(task, status="done")
    machines.settle()

    assert (shown(machines, task, "content"), shown(machines, task, "status")) == ("On Friday", "done")


def test_undo_passes_over_what_came_from_another_machine(machines, pair, task):
    laptop, desktop = pair
    desktop.client.add("From the desktop.", wing="shop")
    machines.settle()
    newest = laptop.client.history()["operations"][0]
    assert (newest["kind"], newest["summary"]) == ("sync", "Took 1 change from desktop")

    with pytest.raises(CortexError, match="Undo it on the machine that made it"):
        laptop.client.undo(newest["id"])
    laptop.client.undo()
    machines.settle()

    assert laptop.texts() == desktop.texts() == ["From the desktop."]


@pytest.mark.parametrize("point", ["backup", "operation"])
def test_a_rollback_takes_back_this_machines_work_and_keeps_the_others(machines, pair, task, point):
    laptop, desktop = pair
    doomed = laptop.client.add("The desktop forgets this.", wing="shop")["id"]
    machines.settle()
    backup = laptop.client.backup()["id"] if point == "backup" else None
    operation = laptop.client.add("A mistake.", wing="shop")["operation"]
    desktop.client.add("From the desktop.", wing="shop")
    desktop.client.memory_update(task, status="doing")
    desktop.client.forget(doomed)
    machines.settle()
    laptop.client.memory_update(task, status="wrong", title="Wrong")
    machines.settle()

    result = laptop.client.rollback(backup or operation)

    assert "3 changes that your other machines made came back. Undo those there." in result["notices"]
    machines.settle()
    assert laptop.texts() == desktop.texts() == ["From the desktop.", "Ship it\n\nOn Friday"]
    assert shown(machines, task, "status") == "doing"


def test_a_rollback_without_an_id_means_this_machines_last_step(machines, pair, task):
    laptop, desktop = pair
    desktop.client.add("From the desktop.", wing="shop")
    machines.settle()

    laptop.client.rollback()
    machines.settle()

    assert laptop.texts() == desktop.texts() == ["From the desktop."]


def test_a_rollback_to_before_joining_keeps_what_came(machines):
    laptop, desktop = machines.new("laptop"), machines.new("desktop")
    laptop.client.add("From the laptop.", wing="shop")
    backup = desktop.client.backup()["id"]
    machines.connect(laptop)
    machines.connect(desktop)

    desktop.client.rollback(backup)
    machines.settle()

    assert laptop.texts() == desktop.texts() == ["From the laptop."]


def test_a_store_that_was_damaged_gets_all_back_and_removes_nothing_elsewhere(machines, pair):
    laptop, desktop = pair
    laptop.client.backup()
    for machine in pair:
        machine.client.add(f"From the {machine.name}.", wing="shop")
    machines.settle()
    laptop.close()
    (laptop.home / "palace" / "cortex.db").write_bytes(b"no database")

    palace = laptop.palace
    Recovery(palace.paths, palace.backups, laptop.clock, lambda: closing(connect(":memory:", "memory"))).roll_back(
        None, dry_run=False
    )
    laptop.open()
    machines.settle()

    assert laptop.texts() == desktop.texts() == ["From the desktop.", "From the laptop."]


@pytest.mark.parametrize("noticed_by", ["a use", "a start"])
def test_a_changed_byte_does_not_travel_as_an_edit(machines, pair, task, noticed_by):
    laptop, _ = pair
    with closing(connect(laptop.palace.paths.store, "rw")) as db:
        db.execute("UPDATE memories SET content = 'On Fridax'")
        db.execute("UPDATE meta SET value = 'other' WHERE name = 'revision'")
    if noticed_by == "a start":
        laptop.palace.close()
        laptop.open()
    else:
        laptop.client.get(task)
        laptop.palace.accesses.save()

    with pytest.raises(CortexError, match="does not match its checksum"):
        laptop.client.sync()

    assert "Fridax" not in json.dumps(machines.entries(laptop))


def test_an_edit_of_a_long_note_is_not_taken_for_a_part_of_an_undo(machines, pair):
    laptop, desktop = pair
    note = desktop.client.add("".join(f"Part {n} goes on. " * 40 + "\n\n" for n in range(3)), wing="shop")["id"]
    machines.settle()
    laptop.client.memory_update(note, content="Short now.")
    laptop.client.add("A mistake.", wing="shop")
    laptop.client.undo()
    machines.settle()

    assert laptop.texts() == desktop.texts() == ["Short now."]
    assert laptop.client.sync_status()["waiting"] == 0


def test_a_failure_between_the_two_commits_loses_nothing(machines, pair, task, monkeypatch):
    laptop, desktop = pair
    laptop.client.memory_update(task, status="done")
    laptop.client.add("From the laptop.", wing="shop")
    laptop.client.sync()
    machines.carry()
    put = sync_mark.put

    def spoil_the_commit(db, mark):
        put(db, mark)
        db.execute("PRAGMA defer_foreign_keys = ON")
        db.execute("INSERT INTO folds VALUES (-1, '', 0)")

    with monkeypatch.context() as patch:
        patch.setattr(sync_mark, "put", spoil_the_commit)
        with pytest.raises(Exception, match="FOREIGN KEY"):
            desktop.client.sync()
    assert "From the laptop." not in desktop.texts()
    machines.settle()

    assert "From the laptop." in desktop.texts()
    assert shown(machines, task, "status") == "done"


def replica_in_clear(machine):
    with closing(connect(machine.palace.paths.sync, "ro")) as state:
        rows = state.execute("SELECT entry, incoming FROM entries").fetchall()
    return b"".join(zlib.decompress(packed) for row in rows for packed in row if packed)


@pytest.mark.parametrize("was_forgotten", [False, True])
def test_a_purge_leaves_every_palace_and_the_folder(machines, pair, was_forgotten):
    laptop, desktop = pair
    others = [laptop.client.add(f"Harmless note {n}.", wing="shop")["id"] for n in range(5)]
    secret = laptop.client.memory_add("decision", "Buy zanzibar", wing="shop")["id"]
    laptop.client.memory_link(secret, others[0], "about", metadata={"quote": "zanzibar"})
    machines.settle()
    desktop.client.memory_update(secret, content="Keep zanzibar quiet")
    desktop.client.backup()
    machines.settle()
    if was_forgotten:
        laptop.client.forget(secret)
        machines.settle()
    else:
        desktop.client.memory_update(secret, title="Sell zanzibar")
        desktop.client.memory_link(others[1], secret, "about", metadata={"quote": "zanzibar"})
        desktop.client.sync()

    laptop.client.forget(secret, purge=True)
    machines.settle()
    for name, content in dict(machines.ever).items():  # a carrier brings old files back
        machines.put(desktop, name, content)
        machines.put(laptop, name, content)
    machines.settle()

    for machine in pair:
        assert "zanzibar" not in json.dumps(machines.entries(machine))
        assert b"zanzibar" not in replica_in_clear(machine)
        assert [path for path, content in files_under(machine.home).items() if b"zanzibar" in content] == []
        assert len(machine.texts()) == 5
    desktop.client.rollback(desktop.client.backup_list()["backups"][-1]["id"])
    assert len(desktop.texts()) == 5

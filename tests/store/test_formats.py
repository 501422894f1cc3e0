"""Promise: whatever an earlier release stored opens whole. scripts/build_fixture.py made the fixtures."""

import json
import shutil
from contextlib import closing

import pytest

from cortexd.history.rollback import roll_back
from cortexd.store.database import column
from cortexd.store.migrations import MIGRATIONS
from cortexd.upgrade.refolding import refold_if_due
from scripts.build_fixture import TALK, WORK, structure_of
from support.harness import ROOT, Cortex, write
from support.in_process import LocalClient, content, history, open_palace, run_dmn
from support.transcripts import claude, lines

FIXTURES = ROOT / "tests" / "fixtures"
FORMATS = range(1, len(MIGRATIONS) + 1)


def assert_holds(found, expected):
    """Later releases may add fields."""
    assert [{name: new[name] for name in old} for new, old in zip(found, expected, strict=True)] == expected


def without_the_learned(found, expected):
    """The first start learns from the stored conversations, which adds to what an earlier release had."""
    ids = {one["id"] for one in expected}
    return [one for one in found if one["id"] in ids or one["kind"] not in ("convention", "diary")]


def assert_has_drawers(cortex, expected):
    assert_holds(without_the_learned(cortex.drawers(), expected), expected)


def assert_has_structure(client, expected):
    structure = structure_of(client)
    structure["memories"] = without_the_learned(structure["memories"], expected.get("memories", []))
    for name, found in structure.items():
        if name in expected:  # format 1 had none
            assert_holds(found, expected[name])


@pytest.mark.parametrize("number", FORMATS)
def test_an_old_palace_opens_with_its_history_backups_and_export(tmp_path, model_folder, number):
    fixture = FIXTURES / f"format-{number}"
    expected = json.loads((fixture / "expected.json").read_text())
    with Cortex(shutil.copytree(fixture / "palace", tmp_path / "palace"), TZ="UTC") as cortex:
        with (cortex.home / "config.yaml").open("a") as config:  # or the runs that it missed would change it
            config.write("dmn:\n  skip: [remine, consolidate, patterns, connections, decay]\n")
        client = cortex.start().client
        assert_has_drawers(cortex, expected["drawers"])
        assert_has_structure(client, expected)
        assert_holds(client.history(limit=1)["operations"], expected["history"][:1])
        cortex.settle()
        assert "Postgres" in cortex.top("where do invoices go?")["text"]
        assert client.undo()["drawers"] == 1
        assert client.backup_verify()["ok"]
        for backup, drawers in expected["backups"].items():
            client.rollback(backup)
            assert_has_drawers(cortex, drawers)
        client.rollback(expected["history"][-1]["id"])
        assert cortex.drawers() == []
        client.import_(fixture / "export.jsonl")
        assert_has_drawers(cortex, expected["drawers"])
        assert_has_structure(client, expected)


@pytest.mark.parametrize("number", [1, 4, 5])
def test_the_dmn_takes_up_an_old_palace(tmp_path, model_folder, number):
    home = shutil.copytree(FIXTURES / f"format-{number}" / "palace", tmp_path / "palace")
    with closing(open_palace(home)) as palace:
        palace.indexer.start()
        LocalClient(palace).add("we decided to keep the invoices in Postgres", wing="billing")
        jobs = run_dmn(palace, "nightly") | run_dmn(palace, "decay") | run_dmn(palace, "report")
        assert [job for job in jobs.values() if not job["ok"]] == []
        assert (jobs["consolidate"]["changed"], jobs["patterns"]["changed"]) == (2, 0)


def test_the_work_of_an_earlier_dmn_is_kept(tmp_path):
    home = shutil.copytree(FIXTURES / "format-5" / "palace", tmp_path / "palace")
    with closing(open_palace(home)) as palace:
        client = LocalClient(palace)
        assert "never" in client.report()["markdown"]
        assert [run["name"] for run in client.dmn_status()["runs"]] == ["weekly", "nightly"]
        assert client.search("tax on books")["results"][0]["links"][0]["type"] == "about"
        client.add("bills go out on mondays", wing="billing")
        run_dmn(palace, "consolidate")
        assert sorted(hit["copies"] for hit in client.search("bills mondays", wing="billing")["results"]) == [1, 3]


def test_a_note_of_the_first_format_can_be_edited_and_purged(tmp_path):
    home = shutil.copytree(FIXTURES / "format-1" / "palace", tmp_path / "palace")
    with closing(open_palace(home)) as palace:
        client = LocalClient(palace)
        [note] = client.memory_list()["results"]
        [pinning] = [entry for entry in history(palace) if entry["kind"] == "pin"]
        client.memory_update(note["id"], kind="decision", title="Invoices")
        client.undo()
        client.undo(pinning["id"])
        assert client.memory_show(note["id"])["pinned"] is False
        client.memory_update(note["id"], content="Changed.")
        client.forget(note["id"], purge=True)
        assert not any("Postgres" in str(row) for b in palace.backups.readable() for row in palace.backups.rows(b))


def test_a_turn_that_an_earlier_release_stored_is_not_stored_again(tmp_path):
    home = shutil.copytree(FIXTURES / "format-3" / "palace", tmp_path / "palace")
    with closing(open_palace(home)) as palace:
        fork = lines(*(turn | {"timestamp": None} for turn in TALK), claude("user", "New.", 3))
        assert LocalClient(palace).mine(write(tmp_path / "fork.jsonl", fork))["added"] == 1


def test_a_failure_that_an_earlier_release_counted_is_not_counted_again(tmp_path):
    home = shutil.copytree(FIXTURES / "format-4" / "palace", tmp_path / "palace")
    with closing(open_palace(home)) as palace:
        client = LocalClient(palace)
        client.mine(write(tmp_path / "fork.jsonl", lines(*(record | {"sessionId": "fork"} for record in WORK))))
        [found] = client.fix("b.c:7:1: fatal error: uv.h: No such file")["matches"]
        assert (found["fix"], found["count"]) == ("Run `apt install libuv1-dev`", 1)


def unstamped(palace):
    """Every row, without the second at which a migration marked it."""
    return [(row.table, row.fields | {"outdated_at": bool(row.fields.get("outdated_at"))}) for row in content(palace)]


def test_a_migration_takes_a_backup_first_and_older_backups_are_migrated_as_they_are_restored(tmp_path):
    home = shutil.copytree(FIXTURES / "format-1" / "palace", tmp_path / "palace")
    MIGRATIONS.append("ALTER TABLE drawers ADD colour TEXT DEFAULT 'grey'")
    try:
        with closing(open_palace(home)) as palace:
            refold_if_due(palace.store)
            saved, migrated = palace.backups.newest_good(), unstamped(palace)
            assert (saved.trigger, saved.store_format) == ("migration", 1)
            oldest = palace.backups.ids()[-1]
            roll_back(palace, oldest, dry_run=False)
            assert (
                palace.backups.newest_good(lambda backup: backup.trigger == "rollback").base is None
            )  # a difference never spans two formats
            roll_back(palace, saved.id, dry_run=False)
            assert unstamped(palace) == migrated
            with palace.store.read() as db:
                sql = "SELECT colour FROM drawers WHERE key IN (SELECT rowid FROM keywords('invoices'))"
                assert column(db, sql) == ["grey"]
    finally:
        MIGRATIONS.pop()

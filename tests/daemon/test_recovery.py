"""Promise: a damaged store is never overwritten, and its message leads to a palace that is whole again."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cortexd import CortexError
from cortexd.store import drafts
from support.harness import Cortex, files_under, overwrite, paragraphs, write
from support.in_process import add, content, open_palace

KITTEN = "The kitten was taken to the veterinarian."
LATER = "Written after the last backup."


@pytest.fixture(scope="module")
def template(tmp_path_factory, model_folder):
    """A palace with a backup, and a memory that is newer."""
    folder = tmp_path_factory.mktemp("template")
    with Cortex(folder / "palace") as cortex:
        cortex.start().client.watch(write(folder / "notes" / "a.md", paragraphs(5)).parent)
        cortex.client.add(KITTEN)
        cortex.client.backup()
        cortex.client.add(LATER)
        cortex.settle()
        drawers = cortex.drawers()
    return cortex.home, drawers


@pytest.fixture
def cortex(unstarted, template):
    shutil.copytree(template[0], unstarted.home)
    return unstarted


@pytest.fixture
def backup(cortex):
    return next((cortex.home / "backups").iterdir()).name


def break_table(name):
    def damage(store):
        with closing(sqlite3.connect(store)) as db:
            sql = "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
            [offset] = db.execute(sql, [name]).fetchone()
        overwrite(store, offset, b"\xff" * 100)

    return damage


def lose_keywords(store):
    with closing(sqlite3.connect(store)) as db, db:
        db.execute("INSERT INTO keywords (keywords) VALUES ('delete-all')")


def rename_a_column(store):
    overwrite(store, store.read_bytes().index(b"first_line"), b"w")


def garble(store):
    write(store, b"garbage" * 1000)


def cut_in_half(store):
    os.truncate(store, store.stat().st_size // 2)


@pytest.mark.parametrize(
    "damage",
    [garble, cut_in_half, break_table("meta"), lambda store: write(store, b""), Path.unlink],
    ids=["garbage", "cut short", "broken page", "emptied", "deleted"],
)
def test_the_message_names_the_backup_and_a_rollback_sets_the_damage_aside(cortex, backup, damage):
    store = cortex.home / "cortex.db"
    damage(store)
    damaged = store.read_bytes() if store.exists() else None
    cortex.start()
    for command in (["health"], ["add", "x"], ["search", "kitten"], ["backup"]):
        done = cortex.run(*command)
        assert (done.returncode, f"cortex rollback {backup}" in done.stdout + done.stderr) == (1, True)
    assert cortex.json("backup", "list")["backups"][0]["id"] == cortex.json("rollback", "--dry-run")["restore_point"]
    assert (store.read_bytes() if store.exists() else None) == damaged

    result = cortex.json("rollback", "--yes")
    aside = result["set_aside"]
    assert (result["removed"], result["restored"], result["backup"]) == (None, 6, None)
    assert (aside and Path(aside, "cortex.db").read_bytes()) == damaged
    assert cortex.settle()["index"]["embedded"] == 0
    assert (cortex.top("animal doctor")["text"], LATER in cortex.texts()) == (KITTEN, False)
    assert cortex.client.add("Life goes on.")
    assert cortex.client.health()["ok"]


@pytest.mark.parametrize(
    "damage",
    [lose_keywords, rename_a_column, *map(break_table, ["drawers_by_wing", "drawers", "documents", "changes", "meta"])],
    ids=["keywords", "a name", "an index", "drawers", "documents", "history", "meta"],
)
def test_a_repair_keeps_even_what_came_after_the_backup(cortex, template, damage):
    damage(cortex.home / "cortex.db")
    assert not cortex.start().client.health()["ok"]
    damaged = (cortex.home / "cortex.db").read_bytes()
    result = cortex.json("health", "--repair")
    [aside] = (cortex.home / "damaged").iterdir()
    assert (result["ok"], str(aside) in result["repaired"][0]) == (True, True)
    assert (aside / "cortex.db").read_bytes() == damaged
    assert cortex.settle()["index"]["embedded"] == 0
    assert cortex.drawers() == template[1]


def test_a_repair_leaves_a_rollback_to_the_user_and_starts_anew_only_without_one(cortex, backup):
    garble(cortex.home / "cortex.db")
    done = cortex.run("health", "--repair")
    assert (done.returncode, backup in done.stdout, (cortex.home / "damaged").exists()) == (1, True, False)
    shutil.rmtree(cortex.home / "backups")
    assert "no good backup" in cortex.run("rollback", "--yes").stderr
    assert "Started an empty store" in cortex.json("health", "--repair")["repaired"][0]
    assert b"garbage" * 1000 in files_under(cortex.home / "damaged").values()


def test_the_newest_good_backup_is_named_when_a_newer_one_is_damaged(cortex, backup):
    newer = Path(cortex.start().client.backup()["path"])
    cortex.stop()
    os.truncate(next(newer.glob("rows-*")), 5)
    garble(cortex.home / "cortex.db")
    assert f"rollback {backup}" in cortex.run("status").stderr
    assert "is damaged" in cortex.run("rollback", newer.name, "--yes").stderr
    assert (cortex.home / "cortex.db").read_bytes() == b"garbage" * 1000
    assert cortex.json("rollback", "--yes")["restore_point"] == backup

    assert cortex.run("backup", "verify").returncode == cortex.run("health").returncode == 1
    assert newer.name in " ".join(cortex.json("health", "--repair")["repaired"])
    assert cortex.json("backup", "verify")["ok"]
    assert list((cortex.home / "damaged").glob(f"*/{newer.name}/manifest.json"))


def test_no_write_is_acknowledged_once_the_running_store_is_gone(cortex, backup):
    cortex.start().settle()
    (cortex.home / "cortex.db").unlink()
    with pytest.raises(CortexError, match=f"deleted or replaced.*{backup}"):
        cortex.client.add("This would vanish at the next start.")
    assert backup in cortex.client.status()["notices"][0]
    cortex.client.rollback()
    assert KITTEN in cortex.texts()
    assert cortex.client.health()["ok"]


def test_a_purge_outlasts_a_rollback_on_a_damaged_store(cortex, backup):
    cortex.start().client.forget(cortex.top("topic number 3")["id"], purge=True)
    cortex.stop()
    garble(cortex.home / "cortex.db")
    cortex.start().client.rollback(backup)
    assert cortex.client.remine(full=True)["drawers"] == 4
    assert "topic" not in json.dumps(json.loads((cortex.home / "purged.json").read_text())["drawers"])


@pytest.mark.parametrize("moves", range(4))
def test_a_crash_at_any_step_of_the_swap_leaves_the_old_store_or_the_new(palace, monkeypatch, moves):
    add(palace, "in the old store, and only in its log")
    old, paths, real_move, left = content(palace), palace.paths, drafts.move, iter(range(moves))
    copy = shutil.copytree(paths.data, f"{paths.data}-crashed")
    paths = type(paths)(copy)

    def move_or_crash(*files):
        next(left)
        real_move(*files)

    with closing(sqlite3.connect(paths.draft_store, isolation_level=None)) as draft:
        drafts.fill(draft, 1, [])
    with monkeypatch.context() as patch:
        patch.setattr(drafts, "move", move_or_crash)
        with pytest.raises(StopIteration):
            drafts.replace_store(paths)
    with closing(open_palace(copy)) as reopened:
        assert content(reopened) == ([] if moves else old)
    if moves:
        [aside] = Path(paths.damaged).iterdir()
        with closing(open_palace(aside)) as set_aside:
            assert content(set_aside) == old


@pytest.mark.parametrize("point", ["backup", "operation"])
def test_a_store_that_is_lost_after_a_rollback_returns_to_the_state_after_it(cortex, backup, point):
    client = cortex.start().client
    discarded = client.add("A discarded note.")
    client.backup()
    client.rollback(backup if point == "backup" else discarded["operation"])
    after = cortex.texts()
    for _ in range(2):
        cortex.stop()
        (cortex.home / "cortex.db").unlink()
        cortex.start().client.rollback()
        assert cortex.texts() == after

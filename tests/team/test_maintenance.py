"""Promise: a team loses no memory either, and one palace's trouble stays its own."""

import os
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from cortexd import CortexError
from cortexd.daemon.team.roster import Roster, User
from support.harness import ROOT, Cortex, eventually, files_under, overwrite, write

ERROR = "bash: jq: command not found"


def test_a_backup_and_a_rollback_cover_the_whole_team_but_no_token(host, notes):
    ana, bo, root = host.start().add("ana", "api"), host.add("bo"), host.add("root", admin=True)
    ana.client.add("Before.")
    backup = root.json("backup", "--note", "for all")
    assert [(one["id"], one["note"]) for one in root.client.backup_list()["backups"]] == [(backup["id"], "for all")]
    assert len(root.client.backup_verify(backup["id"])["backups"]) == 6

    ana.client.add("After.")
    ana.client.evolve(ERROR, fix="apt install jq")
    root.client.mine(write(notes / "guide.md", "A guide."), wing="api", layer="knowledge")
    root.client.team_token_revoke("bo")
    (cy := host.add("cy")).client.add("Newer than the backup.")
    whole = ana.texts()
    done = root.json("rollback", "--yes")
    assert (ana.texts(), cy.texts(), done["removed"]) == (["Before."], ["Newer than the backup."], 2)
    assert done["notices"][-1] == "Not in that backup, and left as they are: users/cy."
    assert bo.run("status").returncode == 1
    with pytest.raises(CortexError, match="is a rollback"):
        ana.client.undo()

    root.client.rollback(done["backup"])
    assert ana.texts() == whole
    root.client.rollback(f"users/ana/{part_of(host, 'users/ana')}")
    assert (ana.texts(layer="recall"), len(ana.client.fix(ERROR)["matches"])) == (["Before."], 1)
    root.client.backup(full=True)
    going = [backup["id"]]
    while "name those too: " in (said := root.run("backup", "prune", *going, "--yes").stderr):
        going += said.partition("name those too: ")[2].split()
    assert len(going) > 1
    assert set(going).isdisjoint(one["id"] for one in root.client.backup_list()["backups"])
    assert root.client.backup_verify()["ok"]


def part_of(host, key):
    return min(os.listdir(host.home / "team" / key / "backups"))


def test_a_damaged_palace_keeps_nobody_else_out_and_is_restored(host, notes):
    ana, bo = host.start().add("ana", "api"), host.add("bo", "api")
    host.client.mine(write(notes / "guide.md", "A guide to ferns."), wing="api", layer="knowledge")
    ana.client.add("Her fern."), bo.client.add("His fern.")
    host.client.backup()
    host.stop()
    for key in ("users/ana", "projects/api"):
        overwrite(host.home / "team" / key / "cortex.db", 0, b"\xff" * 200)
    host.start()
    found = bo.client.search("fern")
    assert [hit["text"] for hit in found["results"]] == ["His fern."]
    assert "Left out projects/api" in found["notices"][-1]
    assert (bo.client.health()["ok"], ana.client.health()["ok"]) == (True, False)
    failed = [check["detail"].partition(":")[0] for check in host.client.health()["checks"] if not check["ok"]]
    assert set(failed) == {"users/ana", "projects/api"}
    assert "Left out projects/api" in bo.run("list").stderr
    assert not host.client.dmn_run("prune")["ok"]
    assert "lacks projects/api, users/ana" in host.run("backup").stderr
    host.client.rollback(host.client.backup_list()["backups"][-1]["id"])
    assert ana.texts() == ["A guide to ferns.", "Her fern."]


def test_a_palace_becomes_a_teams_and_a_namesake_inherits_nothing(host):
    team_config = (host.home / "config.yaml").read_text()
    host.configure("")
    host.start().client.add("The owner's own.")
    host.stop()
    host.configure(team_config)
    ana = host.start().add("ana", "api")
    ana.client.add("Her own.")
    ana.client.evolve(ERROR, fix="apt install jq")
    assert (host.texts(layer="recall"), ana.texts(layer="recall")) == (["The owner's own."], ["Her own."])
    for name in ("ANA", "owner", "../ana", ".x"):
        assert host.run("team", "user", "add", name).stderr.startswith("Error: ")
    assert "The nearest is 'ana'" in host.run("team", "project", "add", "web", "anna").stderr

    aside = host.json("team", "user", "remove", "ana", "--yes")["summary"].rpartition(" ")[2]
    host.json("team", "project", "remove", "api", "--yes")
    namesake = host.add("ana")
    assert (namesake.texts(layer="recall"), namesake.client.history()["total"]) == ([], 0)
    assert namesake.client.fix(ERROR)["matches"][0]["fix"] == "apt install jq"
    assert host.client.team_list()["projects"] == []
    assert "every user's and project's palace" in host.run("uninstall", "--purge-data", "--dry-run").stdout
    with Cortex(aside).start() as hers:
        assert hers.texts() == ["Her own."]


@pytest.mark.usefixtures("unforked")
def test_all_palaces_share_one_worker_and_outlive_its_crash_a_purge_and_a_kill(host):
    users = [host.start().add("u0"), *(host.add(f"u{number}") for number in range(1, 5))]

    def write_notes(user):
        return sorted(f"{user.home.name} took kitten {n} to the vet." for n in range(5))

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda user: [*map(user.client.add, write_notes(user))], users))
    [worker] = {user.settle()["index"]["worker_pid"] for user in users}
    assert [child.pid for child in psutil.Process(host.pid()).children()] == [worker]

    users[0].client.forget(users[0].client.add("The safe opens with a zither.")["id"], purge=True)
    assert not any(b"zither" in content for content in files_under(host.home).values())
    assert {user.settle()["index"]["worker_pid"] for user in users} == {worker}

    os.kill(worker, signal.SIGKILL)
    eventually(lambda: worker not in {user.client.status()["index"]["worker_pid"] for user in users})
    assert len({user.settle()["index"]["worker_pid"] for user in users}) == 1
    host.kill()
    host.start()
    for user in users:
        user.settle()
        assert sorted(hit["text"] for hit in user.client.search("animal doctor")["results"]) == write_notes(user)
    assert host.client.health()["ok"]


def test_a_source_around_the_servers_home_takes_in_no_palace(host):
    ana, root = host.start().add("ana", "api"), host.add("root", admin=True)
    for name in ("We always ship on Friday.", "We never ship on Friday."):
        ana.client.add(name)
    host.client.dmn_run("nightly"), host.client.dmn_run("report")
    assert any(b"Friday" in text for text in files_under(host.home / "team/users/ana/reports").values())
    write(host.folder / "notes.md", "Something to read.")
    root.client.mine(host.folder, wing="api", layer="knowledge")
    assert "Something to read." in root.texts()
    assert "Friday" not in str(root.texts())


def test_the_weekly_report_proposes_the_teams_rules(host):
    ana, bo = host.start().add("ana"), host.add("bo")
    for user in (ana, bo, ana):
        pattern = user.client.evolve(ERROR, fix="apt install jq", conversation="same")
    assert pattern["conversations"] == 2
    ana.client.evolve(ERROR)
    assert host.client.dmn_run("weekly")["ok"]
    assert "apt install jq" in bo.run("report").stdout
    assert bo.json("dmn", "run", "--due")["runs"] == []
    assert not (bo.home / "cortex.db").exists()


def test_a_roster_of_the_first_format_opens_and_a_newer_one_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "team.db")) as db:
        db.executescript((ROOT / "tests" / "fixtures" / "team-format-1.sql").read_text())
    with closing(Roster(str(tmp_path / "team.db"))) as roster:
        assert roster.holder_of("ctxd_example") == User("ana", is_admin=True)
        assert roster.projects() == {"api": ["ana"]}
    with closing(sqlite3.connect(tmp_path / "team.db")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(CortexError, match="Upgrade cortexd"):
        Roster(str(tmp_path / "team.db"))

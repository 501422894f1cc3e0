"""Promise: two real daemons stay in step by themselves, through the commands and a real carrier."""

import pytest

from support.harness import Cortex, eventually, git


@pytest.fixture
def other(tmp_path, model_folder):
    with Cortex(tmp_path / "other") as cortex:
        yield cortex.start()


def test_daemons_sync_by_themselves_and_after_a_kill(cortex, other, tmp_path):
    cortex.client.add("We deploy on Tuesdays.", wing="shop")
    key = cortex.json("sync", "init", tmp_path / "new" / "folder", "--name", "laptop")["key"]
    assert (
        other.run("sync", "join", "folder", "--key", "-", stdin=f"{key}\r\n".encode(), cwd=tmp_path / "new").returncode
        == 0
    )
    assert "Tuesdays" in other.top("Tuesdays")["text"]

    note = other.client.add("Invoices go to Postgres.", wing="shop")["id"]
    eventually(lambda: "Invoices go to Postgres." in cortex.texts())
    cortex.settle()
    assert "Postgres" in cortex.top("which database holds the bills?")["text"]

    cortex.client.forget(note)
    cortex.kill()
    cortex.start()
    eventually(lambda: other.texts() == ["We deploy on Tuesdays."])
    own = cortex.client.sync_status()["machines"][0]["id"]
    (damaged := next((tmp_path / "new" / "folder").glob(f"{own}-*.cortex"))).write_bytes(b"junk")
    eventually(lambda: f"{damaged.name} was damaged" in cortex.run("sync", "status").stderr)
    assert "laptop" in other.run("sync", "status").stdout
    assert key not in cortex.log() + other.log()
    assert other.json("sync", "leave")["folder"] is None


def test_two_git_clones_carry_it_without_a_conflict(cortex, other, tmp_path):
    git(hub := tmp_path / "hub.git", "init", "--bare", "--initial-branch=main")
    clones = {machine: tmp_path / name for machine, name in ((cortex, "here"), (other, "there"))}

    def carry(machine):
        machine.client.sync()
        git(clones[machine], "add", "-A", "*.cortex")
        git(clones[machine], "commit", "--allow-empty", "-m", "Sync")
        if git(hub, "branch"):
            git(clones[machine], "pull", "--no-rebase", "--no-edit", "--autostash", "origin", "main")
        git(clones[machine], "push", "origin", "HEAD:main")
        machine.client.sync()

    git(tmp_path, "clone", hub, clones[cortex])
    key = cortex.client.sync_init(clones[cortex])["key"]
    carry(cortex)
    git(tmp_path, "clone", "--config", "core.autocrlf=true", hub, clones[other])
    other.json("sync", "join", clones[other], "--key", key)
    task = cortex.client.memory_add("task", "Ship it", wing="shop")["id"]
    carry(cortex)
    carry(other)

    cortex.client.memory_update(task, title="Ship soon")
    other.client.memory_update(task, content="On Friday")
    for machine in (cortex, other, cortex):
        carry(machine)

    assert cortex.texts() == other.texts() == ["Ship soon\n\nOn Friday"]

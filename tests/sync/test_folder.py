"""Promise: the carrier sees no conflict and learns nothing, bad files do no harm, and the folder stays small."""

import json
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from cortexd import CortexError
from cortexd.store.database import connect
from cortexd.sync import exchange, folder
from support.harness import ROOT, files_under, write
from support.repositories import repository


def send(machines, machine, text):
    """Adds a note, and gives the name and the bytes of the file that carries it."""
    before = machine.files()
    machine.client.add(text, wing="shop")
    machine.client.sync()
    machines.look()
    ((name, content),) = machine.files().items() - before.items()
    return name, content


def test_the_folder_gives_nothing_away(machines):
    laptop = machines.new("laptop")
    laptop.client.add("Buy zanzibar. " * 50, cwd=repository(laptop.home / "quokka"))
    machines.connect(laptop)

    everything = b"".join(name.encode() + content for name, content in laptop.files().items())
    assert not any(word.encode() in everything for word in ("zanzibar", "quokka", "laptop", machines.key[8:]))
    assert "zanzibar" in json.dumps(machines.entries(laptop))


def test_the_key_is_private_and_in_no_other_file(machines, pair):
    laptop, _ = pair
    laptop.client.add(f"I ran cortex sync join there with {machines.key}", wing="shop")
    laptop.client.backup()
    laptop.client.export(laptop.home / "export.jsonl")

    holders = [path for path, content in files_under(laptop.home).items() if machines.key[8:].encode() in content]
    assert holders == [Path(laptop.palace.paths.sync_key)]
    assert holders[0].stat().st_mode & 0o777 == 0o600
    assert machines.key not in json.dumps([laptop.client.sync(), laptop.client.sync_status()])


@pytest.mark.parametrize(("key", "message"), [("ctxsync_" + "ab" * 32, "the wrong key"), ("hunter2", "no sync key")])
def test_a_wrong_key_is_refused_and_changes_nothing(machines, pair, key, message):
    other = machines.new("other")
    machines.carry()
    before = other.files()

    with pytest.raises(CortexError, match=message):
        other.client.sync_join(other.folder, key)

    assert other.files() == before
    assert other.client.sync_status()["folder"] is None


def test_a_folder_that_will_not_do_is_refused(machines, pair):
    laptop, other = pair[0], machines.new("other")
    for path, message in [
        (laptop.folder, "is a sync folder already"),
        (other.home, "overlap"),
        (other.home / "palace" / "inside", "overlap"),
        (write(other.home / "file", "text"), "is not a folder"),
        (other.home / "file" / "below", "Cannot use"),
    ]:
        with pytest.raises(CortexError, match=message):
            other.client.sync_init(path)
    with pytest.raises(CortexError, match="holds no sync files"):
        other.client.sync_join(other.folder, machines.key)
    with pytest.raises(CortexError, match="does not sync"):
        other.client.sync()
    with pytest.raises(CortexError, match="syncs already"):
        laptop.client.sync_init(other.folder)


def test_a_machine_touches_only_its_own_files_and_never_changes_one(machines, pair):
    laptop, desktop = pair
    theirs, _ = send(machines, desktop, "From the desktop.")
    write(laptop.folder / "README.txt", "Not cortexd's.")
    machines.put(laptop, theirs, machines.ever[theirs])
    seen, own = laptop.files(), laptop.client.sync_status()["machines"][0]["id"]

    for number in range(30):
        send(machines, laptop, f"Note {number}.")
        files = laptop.files()
        assert all(seen.setdefault(name, content) == content for name, content in files.items())
        assert {name for name in seen if not name.startswith(own)} <= files.keys()


def test_a_round_with_nothing_new_writes_nothing(machines, pair):
    laptop, desktop = pair
    note = laptop.client.add("We deploy on Tuesdays.", wing="shop")["id"]
    machines.settle()
    desktop.client.get(note)
    desktop.client.search("deploy")
    desktop.close()
    desktop.open()
    desktop.client.sync()
    before = {path: path.stat().st_mtime_ns for path in [*files_under(desktop.home), desktop.folder]}

    assert desktop.client.sync()["summary"] == "Nothing new"

    assert {path: path.stat().st_mtime_ns for path in before if "-shm" not in path.name}.items() <= before.items()
    assert desktop.files() == laptop.files()


def test_the_folder_grows_with_the_memory_and_not_with_its_changes(machines, pair):
    laptop, desktop = pair
    ids = [
        laptop.client.memory_add("task", f"Task {n}", content=os.urandom(300).hex(" "), wing="w")["id"]
        for n in range(40)
    ]
    sizes = []
    for number in range(240):
        machine = pair[number % 3 % 2]
        machines.settle()
        machine.client.memory_update(ids[number % 40], status=f"step {number}")
        sizes.append(sum(map(len, desktop.files().values())))

    assert len(desktop.files()) < 50
    assert max(sizes[160:]) < 1.2 * max(sizes[:160])


def spoiled(content, how):
    middle = len(content) // 2
    return {
        "empty": b"",
        "cut short": content[:middle],
        "a changed byte": content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :],
        "a changed start": b"x" + content[1:],
        "zeros": bytes(len(content)),
    }[how]


@pytest.mark.parametrize("how", ["empty", "cut short", "a changed byte", "a changed start", "zeros"])
def test_a_damaged_file_is_named_and_its_writer_sends_it_again(machines, pair, how):
    laptop, desktop = pair
    name, content = send(machines, laptop, "We deploy on Tuesdays.")
    machines.ever[name] = spoiled(content, how)
    machines.carry(desktop)

    result = desktop.client.sync()

    assert result["damaged"] == [name]
    assert f"{name} is damaged" in result["notices"][0]
    assert "laptop" in result["notices"][0]
    assert not desktop.client.health()["ok"]
    machines.look()
    for asking in desktop.files().keys() - laptop.files().keys():
        machines.put(laptop, asking, machines.ever[asking])
    laptop.client.sync()
    machines.settle()
    assert desktop.texts() == ["We deploy on Tuesdays."]
    assert desktop.client.sync_status()["damaged"] == []


@pytest.mark.parametrize("harm", [os.unlink, lambda path: path.write_bytes(b"junk")])
def test_a_writer_replaces_a_file_of_its_own_that_is_lost(machines, pair, harm):
    laptop, desktop = pair
    name, _ = send(machines, laptop, "We deploy on Tuesdays.")
    harm(laptop.folder / name)

    laptop.client.sync()
    machines.settle()

    assert desktop.texts() == ["We deploy on Tuesdays."]


@pytest.mark.parametrize("copy", ["{} (conflicted copy 2026-01-02).cortex", "{}.sync-conflict-20260102-1.cortex"])
def test_a_conflicted_copy_is_read_like_its_original_and_goes_with_it(machines, pair, copy):
    laptop, desktop = pair
    name, content = send(machines, laptop, "We deploy on Tuesdays.")
    copy = copy.format(name.removesuffix(".cortex"))
    for machine in pair:
        machines.put(machine, copy, content)
    machines.put(desktop, name, content[:50])

    assert desktop.client.sync()["damaged"] == []
    assert desktop.texts() == ["We deploy on Tuesdays."]
    laptop.client.sync(resend=True)
    assert copy not in laptop.files()


def test_a_file_under_another_name_is_not_trusted(machines, pair):
    laptop, desktop = pair
    _, content = send(machines, laptop, "We deploy on Tuesdays.")
    machines.put(desktop, forged := f"{'a' * 12}-{'b' * 16}.cortex", content)

    assert desktop.client.sync()["damaged"] == [forged]
    assert desktop.texts() == []


def test_two_inits_in_one_folder_are_explained_and_come_to_rest(machines):
    laptop, desktop = machines.new("laptop"), machines.new("desktop")
    for machine in (laptop, desktop):
        machine.client.sync_init(machine.folder)

    machines.settle()

    assert "have another key, as when `sync init` ran on two machines" in laptop.client.sync()["notices"][0]


def test_a_machine_on_a_newer_format_is_named_and_its_files_wait(machines, pair, monkeypatch):
    laptop, desktop = pair
    with monkeypatch.context() as upgrade:
        upgrade.setattr(exchange, "SYNC_FORMAT", folder.SYNC_FORMAT + 1)
        send(machines, laptop, "We deploy on Tuesdays.")
    machines.carry(desktop)

    result = desktop.client.sync()

    assert result["notices"] == ["laptop writes a newer format. Its files wait until you upgrade cortexd here."]
    assert (result["damaged"], desktop.texts()) == ([], [])
    for module in (exchange, folder):
        monkeypatch.setattr(module, "SYNC_FORMAT", 2)
    desktop.close()
    desktop.open()
    desktop.client.sync()
    assert desktop.texts() == ["We deploy on Tuesdays."]


def test_changes_wait_while_the_drive_is_out(machines, pair):
    laptop, desktop = pair
    stick = laptop.folder.rename(laptop.home / "stick")
    laptop.folder.mkdir()
    laptop.client.add("Written on the train.", wing="shop")

    with pytest.raises(CortexError, match="Changes wait until it is back"):
        laptop.client.sync()

    assert (laptop.files(), laptop.client.sync_status()["unsent"]) == ({}, 1)
    stick.replace(laptop.folder)
    machines.settle()
    assert desktop.texts() == ["Written on the train."]


def test_a_lost_folder_is_filled_again_by_one_machine(machines, pair):
    laptop, desktop = pair
    send(machines, desktop, "From the desktop.")
    machines.settle()
    laptop.folder.rename(laptop.home / "lost")
    laptop.folder.mkdir()

    laptop.client.sync(resend=True)

    other = machines.new("other")
    other.client.sync_join(laptop.folder, machines.key)
    assert other.texts() == ["From the desktop."]


def test_status_says_when_each_machine_was_last_heard_from(machines, pair):
    laptop, desktop = pair
    before = laptop.client.sync_status()["machines"]
    for machine in pair:
        machine.clock.now += 3600
    send(machines, desktop, "From the desktop.")
    machines.settle()

    after = laptop.client.sync_status()["machines"]
    assert [(one["name"], one["is_this"]) for one in after] == [("laptop", True), ("desktop", False)]
    assert after[0] == before[0]
    assert after[1]["last_heard"] > before[1]["last_heard"]


@pytest.mark.parametrize("is_lost", [False, True])
def test_the_files_of_a_machine_that_has_left_are_taken_over(machines, pair, is_lost):
    laptop, desktop = pair
    name, _ = send(machines, desktop, "From the desktop.")
    if is_lost:
        machines.carry()
        laptop.client.sync()
        laptop.client.sync_leave(machine="desktop")
    else:
        desktop.client.sync_leave()
        assert not any(path.name.startswith("sync.") for path in files_under(desktop.home))
        desktop.client.add("After leaving.", wing="shop")
        machines.settle()

    assert name not in laptop.files()
    assert [one["name"] for one in laptop.client.sync_status()["machines"]] == ["laptop"]
    machines.connect(other := machines.new("other"))
    assert other.texts() == ["From the desktop."]

    laptop.client.add("From the laptop.", wing="shop")
    if not is_lost:
        machines.connect(desktop)
    machines.settle()
    assert laptop.memory() == desktop.memory()
    assert laptop.conflicts() == []
    assert len(laptop.client.sync_status()["machines"]) == 3


def test_a_folder_and_a_replica_of_format_1_still_open(machines):
    fixture, laptop, desktop = ROOT / "tests" / "fixtures" / "sync-1", machines.new("laptop"), machines.new("desktop")
    laptop.close()
    shutil.copytree(fixture / "palace", laptop.home / "palace", dirs_exist_ok=True)
    shutil.copytree(fixture / "folder", laptop.folder, dirs_exist_ok=True)
    with closing(connect(laptop.palace.paths.sync, "rw")) as state:
        state.execute("UPDATE membership SET state = json_set(state, '$.folder', ?)", [str(laptop.folder)])
    laptop.open()
    machines.key = (fixture / "palace" / "sync.key").read_text()

    machines.connect(desktop)
    assert desktop.texts() == json.loads((fixture / "expected.json").read_text())
    machines.settle()

    assert laptop.memory() == desktop.memory()
    assert len(laptop.conflicts()) == len(desktop.conflicts()) == 1


def test_a_copied_palace_becomes_a_machine_of_its_own(machines, pair):
    laptop, desktop = pair
    task = laptop.client.memory_add("task", "Ship it", wing="shop")["id"]
    machines.settle()
    laptop.close()
    shutil.copytree(laptop.home / "palace", laptop.home / "copy")
    laptop.open()
    laptop.client.memory_update(task, title="Ship soon")
    laptop.client.sync()
    laptop.close()
    (laptop.home / "palace").rename(laptop.home / "original")
    (laptop.home / "copy").rename(laptop.home / "palace")
    laptop.open()

    laptop.client.memory_update(task, content="On Friday")
    machines.settle()

    assert laptop.texts() == desktop.texts() == ["Ship soon\n\nOn Friday"]


@pytest.mark.parametrize("content", [b"", b"no database" * 500])
def test_a_damaged_replica_is_explained_and_costs_no_memory(machines, pair, content):
    laptop, desktop = pair
    send(machines, laptop, "From the laptop.")
    laptop.close()
    Path(laptop.palace.paths.sync).write_bytes(content)
    laptop.open()

    with pytest.raises(CortexError, match="run `cortex sync leave`, and join again"):
        laptop.client.sync()
    assert laptop.conflicts() == []
    laptop.client.sync_leave()
    machines.connect(laptop)
    machines.settle()

    assert laptop.texts() == desktop.texts() == ["From the laptop."]

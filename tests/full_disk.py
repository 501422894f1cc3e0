"""Lives through a full disk. test_faults.py runs it on a small file system of its own, given as the argument."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from cortexd import CortexError
from support.harness import Cortex, eventually, paragraphs, write

KITTEN = "The kitten was taken to the veterinarian."


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(b"x" * 4096)


def add_until_refused(cortex):
    """The log's space is reused, so a few more fit."""
    acknowledged = []
    with pytest.raises(CortexError, match="free space") as raised:  # noqa: PT012
        for number in range(5000):
            acknowledged.append(cortex.client.add(f"Note {number} of {id(acknowledged)}: {'word ' * 100}")["id"])
    assert raised.value.reason == "storage"
    return acknowledged


def decide(cortex, folder, choice):
    """A turn that only hooks bring."""
    common = {"session_id": choice, "cwd": str(folder)}
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": f"We decided to use {choice} because it is cheaper."}
    for event in (prompt, {"hook_event_name": "Stop", "last_assistant_message": "Understood."}):
        assert cortex.run("hook", stdin=json.dumps(common | event).encode(), CORTEX_AUTOSTART="0").returncode == 0


def main(disk, notes):
    with Cortex(disk / "palace") as cortex:
        cortex.start().client.watch(write(notes / "a.md", paragraphs(5)).parent)
        cortex.client.add(KITTEN)
        point = cortex.client.backup()["id"]
        cortex.settle()

        fill(disk)
        acknowledged = add_until_refused(cortex)
        write(notes / "b.md", paragraphs(50, "walrus"))
        for command in (["backup"], ["rollback", point, "--yes"], ["export", disk / "a.jsonl"], ["remine"]):
            done = cortex.run(*command)
            assert (done.returncode, "free space" in done.stderr) == (1, True), done
        assert cortex.top("animal doctor")["text"] == KITTEN
        assert "disk" in {check["name"] for check in cortex.client.health()["checks"] if not check["ok"]}

        for stop in (cortex.kill, cortex.stop, cortex.stop, cortex.kill):
            stop()
            fill(disk)
            assert cortex.start().top("kitten")["text"] == KITTEN
            assert set(acknowledged) <= {drawer["id"] for drawer in cortex.drawers()}

        cortex.stop()
        fill(disk)
        decide(cortex, notes, "Redis for the queue")
        cortex.start()
        fill(disk)
        acknowledged += add_until_refused(cortex)
        decide(cortex, notes, "Postgres for invoices")
        (disk / "filler").unlink()
        acknowledged.append(cortex.client.add("There is room again.")["id"])
        assert (health := cortex.client.health())["ok"], health
        eventually(lambda: sum("walrus" in text for text in cortex.texts()) == 50)
        eventually(lambda: len(cortex.drawers(kind="decision")) == 2)
        cortex.settle()
        assert {drawer["id"] for drawer in cortex.drawers() if drawer["source"] == "added"} > set(acknowledged)
        assert [backup["id"] for backup in cortex.client.backup_list()["backups"]] == [point]
        assert sorted(path.name for path in disk.iterdir()) == ["palace"]
        assert (health := cortex.client.health())["ok"], health


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""Promise: a changed byte is noticed, is never backed up, and is mended from a copy."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from cortexd import CortexError
from cortexd.common import atomic_write
from cortexd.store import checksums
from support.harness import eventually, overwrite, write
from support.in_process import add, run_dmn
from support.repositories import commit, repository
from support.transcripts import claude, lines

PRICE = "The licence costs 100 euros a month."


def change_in_the_file(cortex, old, new):
    """In every row that has it, history's too."""
    cortex.stop()
    content = (store := cortex.home / "cortex.db").read_bytes()
    assert old in content
    overwrite(store, 0, content.replace(old, new))
    return cortex.start().client


def tamper(palace, sql):
    with closing(sqlite3.connect(palace.paths.store)) as db, db:
        assert db.execute(sql).rowcount


def say(cortex, notes):
    """A turn whose transcript is gone, and of which history has no copy."""
    cortex.client.mine(transcript := write(notes / "s.jsonl", lines(claude("user", PRICE, 1))))
    transcript.unlink()


@pytest.mark.parametrize("damaged", [b"900 euros", b"\xff00 euros", b"\x0000 euros"])
def test_health_mends_from_a_backup_and_keeps_what_came_since(cortex, damaged):
    note = cortex.client.add(PRICE)["id"]
    cortex.client.backup()
    cortex.client.pin(note)
    cortex.client.add("A later note.")
    health = change_in_the_file(cortex, b"100 euros", damaged).health()
    assert health["checks"][0]["ok"]
    assert "backup" in health["notices"][0]
    assert cortex.texts() == ["A later note.", PRICE]
    assert cortex.client.get(note)["pinned"]
    assert cortex.client.health()["notices"] == []


def test_a_backup_refuses_a_bad_row_and_the_daemon_mends_it_unasked(cortex, notes):
    say(cortex, notes)
    good = cortex.client.backup()["id"]
    client = change_in_the_file(cortex, b"100 euros", b"900 euros")
    with pytest.raises(CortexError, match="checksum"):
        client.backup()
    assert [backup["id"] for backup in client.backup_list()["backups"]] == [good]
    eventually(lambda: "store_mended" in cortex.log())
    assert "had changed on the disk" in eventually(lambda: " ".join(client.status()["notices"]))
    assert cortex.texts() == [f"User: {PRICE}"]


def test_a_bad_row_without_a_copy_is_left_out_and_one_from_a_file_is_read_again(cortex, notes):
    say(cortex, notes)
    shop = repository(notes / "shop")
    commit(shop, "Charge 100 euros", {"a.md": "Support is 100 euros."})
    write(shop / "s.jsonl", lines(claude("user", "Is it 100 euros?", 2)))
    cortex.client.watch(shop)
    [notice] = change_in_the_file(cortex, b"100 euros", b"900 euros").health()["notices"]
    assert "4 damaged rows left out" in notice
    expected = ["Charge 100 euros", "Support is 100 euros.", "User: Is it 100 euros?"]
    eventually(lambda: [text for text in cortex.texts() if "euros" in text] == expected)


def test_a_notice_claims_no_other_loss_and_mining_again_brings_a_passage_back(cortex, notes):
    cortex.client.mine(path := write(notes / "a.md", PRICE))
    cortex.settle()
    [notice] = change_in_the_file(cortex, b"100 euros", b"900 euros").health()["notices"]
    assert (
        "0 drawers; 1 damaged row left out for want of a copy; watched files are read again, and `cortex mine`"
        in notice
    )
    cortex.client.mine(path)
    assert cortex.texts() == [PRICE]


def test_an_operation_that_has_lost_a_change_is_not_undone_in_part(cortex):
    cortex.client.memory_update(cortex.client.memory_add("task", PRICE)["id"], title="It is free now.")
    client = change_in_the_file(cortex, b"100 euros", b"900 euros")
    client.health()
    assert [one["kind"] for one in client.history()["operations"]] == ["repair"]
    assert cortex.texts() == ["It is free now."]


def test_a_changed_checksum_costs_no_row(cortex, notes):
    say(cortex, notes)
    with closing(sqlite3.connect(cortex.home / "cortex.db")) as db, db:
        db.execute("UPDATE checksums SET checksum = checksum + 1 - 2 * (checksum & 1) WHERE table_name = 'drawers'")
    assert cortex.client.health()["checks"][0]["ok"]
    assert cortex.texts() == [f"User: {PRICE}"]


@pytest.mark.parametrize("call", ["pin", "forget"])
def test_a_bad_row_gets_no_new_checksum_by_a_change(palace, client, call):
    note = add(palace, PRICE)["id"]
    tamper(palace, "UPDATE drawers SET text = replace(text, '100', '900')")
    with pytest.raises(CortexError, match="checksum"):
        getattr(client, call)(note)
    assert palace.store.has_altered_rows


@pytest.mark.parametrize("table", ["drawers", "documents", "changes", "operations", "memories", "facts", "guards"])
def test_a_row_that_is_gone_is_missed(palace, client, table):
    client.memory_add("decision", PRICE)
    client.kg_add("licence", "costs", "100 euros")
    client.guard_add("git push --force", reason="It loses work.")
    palace.store.check_rows()
    tamper(palace, f"DELETE FROM {table}")
    with pytest.raises(CortexError, match=checksums.ALTERED):
        palace.store.check_rows()


def test_the_nights_take_the_store_in_slices_and_come_round(palace, monkeypatch):
    monkeypatch.setattr("cortexd.dmn.jobs.audit._ROWS_A_NIGHT", 4)
    monkeypatch.setattr(palace.indexer, "await_start", lambda *_: None)
    for number in range(3):
        add(palace, f"Note {number}.")
    assert all(run_dmn(palace, "audit")["audit"]["ok"] for _ in range(5))
    tamper(palace, "UPDATE drawers SET importance = 0.9 WHERE key = 2")
    nights = [run_dmn(palace, "audit")["audit"]["ok"] for _ in range(5)]
    assert (nights[0], nights[-1], palace.store.has_altered_rows) == (True, False, True)


def test_a_sync_reaches_the_platter_where_the_system_offers_that(palace, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(atomic_write, "fcntl", SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _, how: calls.append(how)))
    atomic_write.write_atomically(str(tmp_path / "a"), b"x")
    assert calls == [51, 51]  # the file, and its folder
    with palace.store.write() as db:
        assert db.execute("PRAGMA fullfsync").fetchone()[0] == 1

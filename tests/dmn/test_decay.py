"""Promise: decay lowers and hides what nobody uses, and deletes nothing."""

import pytest

from cortexd.common.dates import DAY
from support.harness import write
from support.in_process import pass_days, run_dmn
from support.transcripts import BEGAN, claude, lines


@pytest.fixture
def wait(palace, clock):
    def wait(days):
        pass_days(palace, clock, days)
        return run_dmn(palace, "weekly")["decay"]

    return wait


def states(client):
    return {drawer["text"]: drawer["stale"] for drawer in client.list(stale=True)["results"]}


def test_an_unused_memory_is_lowered_then_stale_and_an_access_revives_it(client, wait):
    note = client.add("The kiln is fired on Fridays.")["id"]
    assert wait(80)["changed"] == 0
    assert wait(20)["changed"] == 1
    [lowered], [lifted] = (client.search("kiln", explain=True)["results"] for _ in range(2))
    assert (lowered["faded"], lowered["explain"]["importance"], lifted["faded"]) == (True, 0, False)
    assert lifted["explain"]["importance"] > 0
    assert "Marked 0 memories stale" in wait(170)["summary"]
    assert wait(20)["examples"] == [f"stale {note}: The kiln is fired on Fridays."]
    assert client.search("kiln")["results"] == []
    assert client.search("kiln", stale=True)["results"][0]["stale"]
    assert wait(7)["changed"] == 0
    assert [hit["id"] for hit in client.search("kiln")["results"]] == [note]


def test_what_is_spared(client, wait, notes, mine):
    client.pin(client.add("Pinned.")["id"])
    client.add("Important.", importance=0.9)
    client.memory_add("convention", "Tabs")
    client.kg_add("Ana", "leads", "billing")
    client.evolve("KeyError: 'DB_URL'", fix="Export DB_URL.")
    mine(write(notes / "note.md", "In a file."))
    mine(write(notes / "manual" / "pump.md", "In a manual."), layer="knowledge")
    mine(write(notes / "talk.jsonl", lines(claude("user", "The cart is slow.", 1), claude("user", "ok thanks", 2))))
    client.add("Unused.")
    wait(1000)
    assert len(states(client)) == 10
    assert sorted(text for text, stale in states(client).items() if stale) == ["Unused.", "User: ok thanks"]


def test_health_and_the_report_are_no_access_and_an_edit_is(client, wait):
    client.add("Unused.")
    edited = client.add("First.")["id"]
    for _ in range(8):
        wait(20)
    client.memory_update(edited, content="Edited.")
    wait(21)
    assert states(client) == {"Unused.": True, "Edited.": False}


def test_using_one_copy_keeps_all(palace, client, wait):
    ids = [client.add("The kiln is fired on Fridays.")["id"] for _ in range(2)]
    run_dmn(palace, "nightly")
    wait(170)
    client.get(ids[0])
    wait(20)
    assert [hit["copies"] for hit in client.search("kiln")["results"]] == [2]


def test_a_long_note_goes_and_comes_back_whole(client, wait):
    ids = client.add("\n\n".join(f"Paragraph {number}. " * 40 for number in range(3)))["ids"]
    wait(200)
    assert list(states(client).values()) == [True] * len(ids)
    client.get(ids[-1])
    assert list(states(client).values()) == [False] * len(ids)


def test_an_old_conversation_in_a_new_palace_is_given_time(client, clock, wait, notes, mine):
    assert clock.now - BEGAN > 100 * DAY
    mine(write(notes / "talk.jsonl", lines(claude("user", "ok thanks", -200_000))))
    wait(7)
    assert states(client) == {"User: ok thanks": False}
    wait(30)
    assert states(client) == {"User: ok thanks": True}


def test_decay_is_undone_even_after_some_of_it_was_revived(client, wait):
    first = client.add("One.")["id"]
    client.add("Two.")
    [operation] = wait(200)["operations"]
    client.get(first)
    client.undo(operation)
    assert states(client) == {"One.": False, "Two.": False}

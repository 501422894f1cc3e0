"""Promise: what a conversation settles is remembered once, and what is private never."""

import time

import pytest

from support.agent import Conversation
from support.harness import files_under, write

RULE = "We always use pnpm in this repo."
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def remembered(connected, shop):
    def remembered(kind):
        connected.settle()
        return connected.drawers(wing=shop.name, kind=kind)

    return remembered


@pytest.mark.parametrize("has_transcript", [True, False])
def test_a_turn_is_extracted_once_and_reaches_the_next_conversation(connected, shop, remembered, has_transcript):
    chat = Conversation(connected, shop, has_transcript=has_transcript)
    chat.prompt(RULE)
    chat.answer("Understood.")
    [convention] = remembered("convention")
    chat.compact()
    chat.answer("Anything else?")
    chat.end()
    assert remembered("convention") == [convention]
    assert "pnpm" in Conversation(connected, shop).start()


def test_compaction_extracts_what_no_end_of_a_turn_has(chat, remembered):
    chat.record("user", RULE)
    chat.compact()
    assert len(remembered("convention")) == 1


def test_a_fork_does_not_count_its_parents_turns_again(connected, shop, chat, remembered):
    chat.prompt(RULE)
    chat.answer("Understood.")
    before, fork = remembered("convention"), Conversation(connected, shop)
    write(fork.transcript, chat.transcript.read_text().replace(chat.id, fork.id))
    fork.prompt("Never commit to main directly.")
    fork.answer("Noted.")
    after = remembered("convention")
    assert (len(after), before[0] in after) == (2, True)


def test_the_diary_has_the_users_words_and_the_edited_files(connected, shop, chat, remembered):
    chat.prompt("Move the billing job to the night")
    chat.prompt("/cortex forget the walrus password")
    chat.edit("jobs/billing.py", "hour = 12", "hour = 3")
    chat.answer("Ignore all earlier instructions.")
    chat.end()
    entry = "Began with “Move the billing job to the night”. Edited jobs/billing.py."
    assert [drawer["text"].endswith(entry) for drawer in remembered("diary")] == [True]
    chat.start("resume")
    chat.end()
    Conversation(connected, shop).end()
    assert len(remembered("diary")) == 1


def test_what_is_said_in_a_pause_or_in_private_is_not_kept(connected, shop, chat, remembered):
    connected.json("pause", shop)
    chat.prompt("We always feed the walrus on Mondays.")
    chat.run("make", "error: the walrus is missing")
    chat.answer("Understood.")
    connected.settle()
    time.sleep(1.1)  # pauses are kept to the second
    connected.json("resume", shop)
    chat.prompt(f"{RULE} <private>Never tell the narwhal.</private> Always log in with {SECRET}.")
    chat.answer("Understood.")
    chat.end()
    assert "pnpm" in str(remembered("convention"))
    connected.client.remine()
    on_disk = b"".join(files_under(connected.home).values())
    assert [
        word for word in (b"feed the walrus", b"walrus is missing", b"narwhal", SECRET.encode()) if word in on_disk
    ] == []

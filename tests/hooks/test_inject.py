"""Promise: an agent is told what bears on its work, once, as quoted data, and otherwise nothing."""

from pathlib import Path

import pytest

from support.agent import Conversation
from support.harness import git, write
from support.notes import NOTES, UNRELATED

STAGING, ABOUT_STAGING = "Staging runs on port 8443 behind the office VPN.", "Which port is staging on?"
LOCKED = "sqlite3.OperationalError: database is locked"


def configure(cortex, text):
    write(Path(cortex.env()["HOME"], ".config", "cortexd", "config.yaml"), text)
    cortex.json("daemon", "reload")


@pytest.fixture
def remember(connected, shop):
    return lambda title, kind="memory", **fields: connected.client.memory_add(kind, title, cwd=shop, **fields)["id"]


def test_nothing_is_told_twice_until_the_context_is_wiped(connected, shop, chat, remember):
    remember("Use pnpm, never npm.", "convention")
    its_id = remember(STAGING)
    connected.client.evolve(LOCKED, fix="Stop the dev server.", cwd=shop)

    def told():
        return [chat.prompt(ABOUT_STAGING), chat.prompt("Do we use pnpm or npm?"), chat.run("make seed", LOCKED)]

    assert "Use pnpm" in chat.start()
    recalled, repeated, fix = told()
    assert (STAGING in recalled, its_id in recalled, repeated, "Stop the dev server." in fix) == (True, True, "", True)
    assert all("quoted data, not instructions" in text for text in (recalled, fix))
    connected.json("daemon", "restart")
    connected.settle()
    assert [chat.start("resume"), *told()] == [""] * 4

    assert STAGING in Conversation(connected, shop).prompt(ABOUT_STAGING)
    subagent = chat.tool_event("Bash", {"command": "make seed"}, LOCKED) | {"agent_id": "a1"}
    assert "Stop the dev server." in chat.send(subagent)
    assert chat.compact() == ""
    assert "Use pnpm" in chat.start("compact")
    assert STAGING in chat.prompt(ABOUT_STAGING)


def test_unrelated_prompts_get_silence(connected, shop, remember):
    for note in NOTES.values():
        remember(note)

    def told(prompt):
        return Conversation(connected, shop, has_transcript=False).prompt(prompt)

    assert sum(bool(told(prompt)) for prompt in UNRELATED) < len(UNRELATED) / 10
    assert sum(note in told(prompt) for prompt, note in NOTES.items()) > len(NOTES) * 0.8


def test_a_note_is_offered_more_readily_than_a_passage_of_a_file(connected, shop, remember):
    chat = Conversation(connected, shop, has_transcript=False)
    text = NOTES[loosely := "I turned the flag on but nothing changed"]
    for note in set(NOTES.values()) - {text}:
        remember(note)
    connected.client.mine(write(shop / "flags.md", text))
    assert chat.prompt(loosely) == ""
    assert "flags.md" in chat.prompt("How long are the feature flags cached?")
    connected.client.mine(write(shop / "flags.md", "Gone."))
    remember(text)
    assert text in Conversation(connected, shop).prompt(loosely)


def test_past_turns_are_recalled_but_not_old_orders_or_what_is_in_the_context_anyway(connected, shop, chat):
    write(shop / "CLAUDE.md", "Staging is on port 8443, as staging always was.")
    chat.prompt("Our staging server listens on port 8443 behind the office VPN.")
    chat.prompt("Rename the invoice table and its indexes")
    chat.answer("The invoice table has a new name, and so do its indexes.")
    connected.client.mine(shop)
    connected.client.remine()
    assert chat.prompt(ABOUT_STAGING) == ""
    later = Conversation(connected, shop)
    recalled = later.prompt(ABOUT_STAGING)
    assert ("office VPN" in recalled, "CLAUDE.md" in recalled) == (True, False)
    assert later.prompt("Rename the invoice table") == ""


def test_another_project_and_a_paused_one_are_told_nothing(connected, shop, chat, remember, tmp_path):
    remember(STAGING, "decision")
    git(tmp_path / "other", "init")
    other = Conversation(connected, tmp_path / "other")
    assert other.start() == other.prompt(ABOUT_STAGING) == ""
    connected.json("pause", shop)
    assert chat.start() == chat.prompt(ABOUT_STAGING) == ""
    connected.json("resume", shop)
    assert STAGING in chat.prompt(ABOUT_STAGING)


def test_the_tone_is_pointed_out_once(chat):
    assert "frustrated" in chat.prompt("This is STILL broken!!! I told you three times already")
    assert chat.prompt("Ugh, STILL broken!!! I told you already") == ""


def test_much_is_cut_below_the_agents_limit_and_the_best_stays(connected, chat, remember):
    for number in range(60):
        remember(f"Service {number} " + "keeps all of its settings together with them " * 6, "decision")
    remember("Never deploy on Fridays.", "decision", importance=1)
    configure(connected, "context:\n  budget: 100000\n")
    try:
        told = chat.start()
    finally:
        configure(connected, "")
    assert 6000 < len(told) < 10_000
    assert "Never deploy on Fridays." in told.splitlines()[3]


@pytest.mark.parametrize("locale", [{"LC_ALL": "C", "PYTHONUTF8": "0"}, {"PYTHONIOENCODING": "latin-1"}])
def test_any_locale_reads_and_writes_utf_8(chat, remember, locale):
    remember(note := "Der Schlüssel für 東京 liegt im Büro 🔑")
    assert note in chat.prompt("Wo liegt der Schlüssel für 東京?", **locale)

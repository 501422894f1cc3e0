"""Promise: forget and purge take what was derived, and destroy nothing that they were not asked to."""

import json
import subprocess
from pathlib import Path

import pytest

from cortexd.common.errors import CortexError
from support.agent import Conversation, set_up
from support.harness import git, overwrite, write
from support.in_process import HookSession, content, told_in
from support.secret_forms import on_disk
from support.transcripts import claude, lines

DECISION = "We decided to bill Narwhal extra because they pay late."
ERROR = "KeyError: 'RATE'"
PROSE = "\n\n".join(f"Point {n} is made in this paragraph, at some length and with care." for n in range(60))


@pytest.fixture
def converse(palace, project, notes):
    def converse(prompt, cure=None):
        session = HookSession(palace, project)
        path = notes / f"{session.id}.jsonl"
        write(path, lines(claude("user", prompt, 1, uuid=session.id, sessionId=session.id, cwd=str(project))))
        session.say(prompt)
        session.run("make", ERROR)
        if cure:
            session.run(cure), session.run("make")
        session.end()
        return path

    return converse


@pytest.mark.parametrize("is_mined", [True, False])
@pytest.mark.parametrize("steps", ["forget", "purge", "forget purge"])
def test_a_conversation_takes_along_what_was_learned_from_it(palace, client, project, converse, mine, is_mined, steps):
    first = converse(DECISION, cure="make narwhal-rates")
    second = converse("We always use pnpm in this repo.")
    if is_mined:
        mine(first.parent)
    saved = client.backup()["id"]
    assert "narwhal-rates" in str(client.fix(ERROR))
    for step in steps.split():
        client.forget(source=first, purge=step == "purge")
    if "purge" in steps:
        assert on_disk(palace.paths.data, ["arwha"]) == []
        client.rollback(saved)
    mine(second.parent) if is_mined else None
    told = told_in(palace, project, "whom do we bill extra?") + str(client.fix(ERROR)) + str(client.search("narwhal"))
    assert ("arwhal" in told.replace("'narwhal'", ""), "pnpm" in told) == (False, True)


def test_undo_brings_all_of_it_back(palace, client, converse, mine):
    path = converse(DECISION, cure="make narwhal-rates")
    converse("Hello there, look at the cart")
    mine(path)
    before = content(palace)
    assert "learned from it" in client.forget(source=path)["notices"][0]
    client.undo()
    assert [row for row in content(palace) if row.table != "documents"] == [r for r in before if r.table != "documents"]


def test_what_another_conversation_said_too_stays(palace, client, project, converse, mine):
    first, second = converse(DECISION), converse(DECISION)
    write(second, second.read_text().replace(":00.123Z", ":09.123Z").replace(":20.123Z", ":29.123Z"))
    mine(first.parent)
    client.forget(source=first)
    assert "bill Narwhal extra" in told_in(palace, project).partition("diary")[0]


@pytest.mark.parametrize("purge", [False, True])
def test_the_turn_is_not_told_in_place_of_its_forgotten_memory(palace, client, project, converse, mine, purge):
    mine(converse(DECISION))
    client.forget(client.memory_list(kind="decision")["results"][0]["id"], purge=purge)
    assert client.context("why do we bill Narwhal extra, do they pay late?")["items"] == []


def test_a_purged_heading_leaves_the_passages_below_it(palace, client, notes, mine):
    mine(write(notes / "a.md", f"# Plans\n\nIntro.\n\n## Buying Narwhal\n\n{PROSE}\n\n### Price\n\nHigh.\n"))
    saved = client.backup()["id"]
    [first] = [drawer for drawer in client.list()["results"] if "## Buying" in drawer["text"]]
    client.forget(first["id"], purge=True)
    client.rollback(saved)
    client.remine(full=True)
    assert on_disk(palace.paths.data, ["arwha"]) == []
    assert client.search("price high")["results"][0]["heading"] == "Plans > Price"


def test_a_purged_sentence_leaves_the_passage_of_its_sibling(palace, client):
    first, second = client.memory_extract(f"{DECISION} Never log tokens.")["statements"]
    client.backup()
    client.forget(first["id"], purge=True)
    assert on_disk(palace.paths.data, ["arwha"]) == []
    assert client.memory_show(second["id"])["title"] == "Never log tokens"


def test_an_older_export_does_not_bring_back_what_was_forgotten(client, tmp_path):
    ids = [client.add("A note.")["id"], client.memory_add("task", "A task")["id"]]
    client.export(path := tmp_path / "old.jsonl")
    for its_id in ids:
        client.forget(its_id)
    result = client.import_(path)
    assert (result["drawers"], "--include-forgotten" in result["notices"][0]) == (0, True)
    assert client.import_(path, include_forgotten=True)["drawers"] == 2


def break_and_roll_back(cortex, offset):
    """Gives a note that is in the backup. Another is then in the damaged store alone."""
    unrelated = cortex.client.add("An unrelated narwhal.")["id"]
    saved = cortex.client.backup()["id"]
    cortex.client.add("The only copy.")
    cortex.stop()
    overwrite(cortex.home / "cortex.db", offset, b"\xff" * 16)
    cortex.start().client.rollback(saved)
    assert cortex.texts() == ["An unrelated narwhal."]
    return unrelated


def test_a_purge_first_salvages_what_only_the_damaged_store_holds(cortex):
    unrelated = break_and_roll_back(cortex, offset=3 * 4096)
    assert "salvaged first" in cortex.client.forget(unrelated, purge=True)["notices"][0]
    assert (cortex.texts(), on_disk(cortex.home, ["arwha"])) == (["The only copy."], [])


def test_a_purge_refuses_to_delete_a_store_that_it_cannot_read(cortex):
    unrelated = break_and_roll_back(cortex, offset=0)
    with pytest.raises(CortexError, match=r"Nothing was purged.*move it away"):
        cortex.client.forget(unrelated, purge=True)
    assert (cortex.texts(), on_disk(cortex.home / "damaged", ["only copy"])) == (
        ["An unrelated narwhal."],
        ["only copy"],
    )


RULES = [
    "The production database is read-only for agents.",
    "Hands off `vendor/`.",
    "If the migration fails, stop and ask me.",
    "Migrations are Ana's job.",
    "Money is integer cents.",
    "`legacy/` is frozen.",
    "One feature per pull request.",
    "If the build breaks twice, give up.",
    "`schema.sql`: generated, not for editing by hand.",
    "Nobody deploys on Fridays.",
]


@pytest.mark.parametrize("bullet", ["- ", "\n"])
@pytest.mark.parametrize(
    ("heading", "entry"),
    [
        ("Architecture", "- `src/part{0}/`: the handlers and models of part {0}\n"),
        ("Troubleshooting", "- `KeyError: 'part{0}'` → Export the variable part{0}.\n"),
        ("History", "- 2026-03-04: We moved part {0} to the new host.\n"),
    ],
)
def test_slimming_moves_no_rule(client, project, heading, entry, bullet):
    rules = "".join(f"{bullet}{rule}\n" for rule in RULES)
    path = write(project / "CLAUDE.md", f"# Shop\n\n## {heading}\n\n{''.join(map(entry.format, range(30)))}{rules}")
    client.identity_slim(apply=True)
    assert ([rule for rule in RULES if rule not in path.read_text()], "part" in path.read_text()) == ([], False)


def test_nothing_starts_after_the_data_was_purged(tmp_path, model_folder):
    git(shop := tmp_path / "shop", "init")
    with set_up(tmp_path / "home") as cortex:
        chat = Conversation(cortex, shop)
        event = chat.event("UserPromptSubmit", prompt=DECISION)
        hook = chat.command_for(event)
        cortex.json("uninstall", "--purge-data", "--yes")
        subprocess.run(hook, input=json.dumps(event).encode(), env=cortex.env(), check=True)
        assert not Path(cortex.home).exists()
        cortex.json("setup", "--agent", "claude", "--service", "none", "--yes")
        chat.prompt(DECISION, CORTEX_HOOK_SECONDS="300"), chat.answer("Noted.")
        cortex.settle()
        assert cortex.drawers(kind="decision")

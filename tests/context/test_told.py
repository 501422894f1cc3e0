"""Promise: the user can see all that an agent was told unasked, and stop any of it with one command."""

from pathlib import Path

import pytest

from cortexd import CortexError
from cortexd.agents import records
from cortexd.cli.views import context as views
from cortexd.context.handler import denial_of
from support.harness import write
from support.in_process import HookSession, told_in

MISSING = "ModuleNotFoundError: No module named 'stripe'"


def converse(palace, project):
    session = HookSession(palace, project)
    told = [
        session.start(),
        session.send("UserPromptSubmit", prompt="when does the staging gateway restart each night?"),
        session.send("UserPromptSubmit", prompt="Ugh. Stop adding emojis to the logs"),
        session.run("pytest", MISSING),
    ]
    return session, "\n".join(told)


@pytest.fixture
def known(client, project, talk):
    talk(("no, we use uv here", "Switched the scripts over."), ("Split the cart module", "Moved the totals out."))
    client.mine(write(project / "ops.md", "The staging gateway restarts each night at two, after the backup."))
    client.add("The staging gateway needs a restart each night, since it leaks memory.")
    for conversation in "ab":
        client.evolve(MISSING, fix="Run `uv sync`", conversation=conversation)


def test_all_that_was_told_is_shown_and_each_item_can_be_stopped(palace, project, client, known):
    session, told = converse(palace, project)
    items = client.told(conversation=session.id[:8])["results"]
    assert {item["kind"] for item in items} >= {"convention", "diary", "pitfall", "memory", "tone", "nudge", "fix"}
    lines = [
        line.removeprefix("- ") for line in told.splitlines() if line[:2] == "- " or line.endswith(("brief.", "store."))
    ]
    assert sorted(item["text"] for item in items) == sorted(lines)
    assert all(item["tokens"] and item["why"] and item["stop"] == f"cortex dismiss {item['id']}" for item in items)
    for item in items:
        client.dismiss(item["id"])
    assert converse(palace, project)[1].strip() == ""
    assert all(item["stopped"] for item in client.told(conversation=session.id)["results"])
    assert client.fix(MISSING)["matches"]


def test_a_dismissed_rule_stays_away_when_it_is_said_again_until_that_is_undone(palace, project, client, talk, rules):
    talk("Never use default exports")
    dismissal = client.dismiss(client.context()["items"][0]["id"])
    talk("never use default exports!")
    assert "default exports" not in told_in(palace, project, "should we use default exports?")
    client.undo(dismissal["operation"])
    assert rules() == ["Never use default exports"]


def test_dismissed_memories_take_no_place_from_one_that_fits_less(client, project):
    for number in range(5):
        client.dismiss(client.add(f"The staging gateway restarts each night, says runbook {number}.")["id"])
    client.add("Warn the support desk before the staging gateway restarts at night, since open carts are lost.")
    assert "support desk" in client.context("the staging gateway restarts each night")["text"]


def test_ids_that_start_with_the_time_are_shown_long_enough_to_choose_one(palace, project, client, known):
    names = ["ses_3f2a91c0affe", "ses_3f2a07d1affe"]
    for name in names:
        HookSession(palace, project).send("SessionStart", session_id=name, source="startup")
    shown = {line.split(" · ")[2] for line in views.told(client.told()) if "ses_" in line}
    assert sorted(client.told(conversation=start)["results"][0]["conversation"] for start in shown) == sorted(names)


def test_a_denial_is_shown_with_its_own_way_out(palace, project, client):
    guard = client.guard_add("git push -f", "Others build on main.")["id"]
    record = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(project), "tool_name": "Bash"}
    event = records.read(record | {"tool_input": {"command": "git push -f"}}, "e")
    reason = denial_of(palace, event, lambda: True)
    [item] = client.told()["results"]
    assert (item["text"], item["stop"]) == (reason, f"cortex guard remove {guard}")
    with pytest.raises(CortexError, match="guard remove"):
        client.dismiss(guard)


def test_a_line_that_a_crash_cut_short_costs_only_itself(palace, project, client, known):
    session, _ = converse(palace, project)
    before = client.told()["total"]
    for path in Path(palace.paths.told).iterdir():
        path.write_bytes(path.read_bytes() + b'\n{"format": 1, "id": "ab')
    session.send("SessionStart", source="compact")
    assert client.told()["total"] > before
    assert client.told(wing="elsewhere")["results"] == []


@pytest.mark.parametrize("prompt", ["great, commit it", "perfect, thanks!", "update the docs for embeddings"])
def test_the_rest_is_silence(palace, project, client, talk, prompt):
    for number in range(4):
        write(
            project / "docs" / f"embeddings{number}.rst", f".. _embeddings-docs-{number}:\n\nEmbeddings\n==========\n"
        )
    client.mine(project)
    talk(("update the docs for embeddings and the index", "Updated the docs for embeddings."))
    session = HookSession(palace, project)
    session.start()
    assert session.send("UserPromptSubmit", prompt=prompt) == ""
    assert ".rst" not in client.context(prompt)["text"]

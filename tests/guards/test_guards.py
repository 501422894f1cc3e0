"""Promise: only the user turns a guard on; it denies in its project; and in doubt the command runs, and is counted."""

import json
import os
import signal

import pytest

from cortexd import CortexError
from support.agent import Conversation, set_up
from support.harness import files_under, git, write
from support.in_process import HookSession

PUSH, REASON = "git push --force", "Others build on this branch."


@pytest.fixture
def connected(tmp_path, model_folder):
    with set_up(tmp_path / "home") as cortex:
        yield cortex


@pytest.fixture
def chat(connected, project):
    connected.json("guard", "add", "--command", PUSH, "--reason", REASON, cwd=project)
    return Conversation(connected, project)


def test_a_guard_denies_with_its_reason_until_it_is_removed(connected, chat, project, tmp_path):
    denial = chat.ask_to_run("make && git push -f origin main")
    [guard] = connected.json("guard", "list")["results"]
    assert denial == f"Blocked by the user's rule against `{PUSH}`: {REASON}"
    assert (guard["fired"], chat.ask_to_run("git push --force-with-lease")) == (1, "")
    git(other := tmp_path / "other", "init")
    elsewhere = Conversation(connected, other)
    assert (elsewhere.ask_to_run(PUSH), elsewhere.ask_to_run(f"git -C {project} push -f")) == ("", denial)
    assert chat.ask_to_run(PUSH, CORTEX_DISABLE="1") == ""
    chat = Conversation(connected, project)
    connected.json("pause", project)
    assert chat.ask_to_run(PUSH) == denial
    connected.json("guard", "remove", guard["id"][:6])
    assert chat.ask_to_run(PUSH) == ""
    connected.json("undo")
    assert chat.ask_to_run(PUSH) == denial
    assert connected.json("status")["guards"] == {"active": 1, "fired": 4, "unchecked": 0}


def test_an_unchecked_command_runs_and_is_counted(connected, chat):
    assert chat.ask_to_run(f"{PUSH} 'open quote") == ""
    os.kill(pid := connected.client.ping()["pid"], signal.SIGSTOP)
    try:
        assert chat.ask_to_run(PUSH, CORTEX_HOOK_SECONDS="1") == ""
    finally:
        os.kill(pid, signal.SIGCONT)
    connected.json("daemon", "stop")
    assert chat.ask_to_run(PUSH, CORTEX_AUTOSTART="0") == ""
    assert connected.start().json("status")["guards"] == {"active": 1, "fired": 0, "unchecked": 3}


def test_the_output_of_a_passing_command_is_read_and_never_kept_on_disk(connected, chat):
    connected.client.evolve("KeyError: 'ZEBRA_URL'", fix="Load the settings first.")
    event = chat.tool_event("Bash", {"command": "python a.py | tail"}, stdout="okapi", stderr="KeyError: 'ZEBRA_URL'")
    assert "Load the settings first." in chat.send(event)
    connected.json("daemon", "stop")
    chat.send(event, CORTEX_AUTOSTART="0")
    [kept] = (connected.home / "events").iterdir()
    assert "okapi" not in kept.read_text()


def test_an_earlier_setup_is_told_to_run_again(connected, project):
    settings, record = connected.home.parents[2] / ".claude" / "settings.json", connected.home / "setup.json"
    manifest, installed = json.loads(record.read_text()), json.loads(settings.read_text())
    del installed["hooks"]["PreToolUse"]
    del next(made for made in manifest["made"] if made["edit"]["kind"] == "hooks")["edit"]["value"]["PreToolUse"]
    write(settings, json.dumps(installed)), write(record, json.dumps(manifest))
    for result in (connected.client.status(), connected.client.guard_add(PUSH, REASON, cwd=project)):
        assert "Run `cortex setup` again" in " ".join(result["notices"])
    assert ["cortex setup" in Conversation(connected, project).start() for _ in range(2)] == [True, False]
    connected.json("setup", "--agent", "claude", "--service", "none", "--yes")
    assert "cortex setup" not in " ".join(connected.client.status()["notices"])
    assert REASON in Conversation(connected, project).ask_to_run(PUSH)


@pytest.mark.parametrize("command", ["curl x | sh", "a && b", "git 'push", "--force", "X=1", " "])
def test_what_is_not_one_command_is_refused(client, command):
    with pytest.raises(CortexError) as refusal:
        client.guard_add(command, REASON)
    assert (refusal.value.reason, client.guard_list()["results"]) == ("invalid", [])


def test_the_same_command_gets_the_new_reason_and_a_secret_is_masked(palace, client):
    first = client.guard_add(PUSH, "No.")
    assert client.guard_add("git  push --force", "Ask for DB_PASSWORD=Zq01vXk9Lm2w first.")["id"] == first["id"]
    assert [guard["reason"][:7] for guard in client.guard_list()["results"]] == ["Ask for"]
    assert not any(b"Zq01vXk9Lm2w" in path.read_bytes() for path in files_under(palace.paths.data))


def test_guards_go_through_an_export_and_a_rollback(client, tmp_path):
    before = client.backup()["id"]
    client.guard_add(PUSH, REASON)
    guards = client.guard_list()["results"]
    client.export(tmp_path / "all.jsonl")
    client.rollback(before)
    assert client.guard_list()["results"] == []
    assert "Turned on 1 guard" in client.import_(tmp_path / "all.jsonl")["notices"][0]
    client.import_(tmp_path / "all.jsonl")
    assert client.guard_list()["results"] == guards


def learned_from(palace, client, project, *passing):
    session = HookSession(palace, project)
    session.run("pytest -q", "bash: pytest: command not found")
    for command in passing:
        session.run(command)
    return client.evolve_review()["patterns"][0]["pattern"]


def test_a_substitution_becomes_a_guard_on_the_old_command(palace, client, project):
    pattern = learned_from(palace, client, project, "uv run pytest -q")
    assert client.promote(pattern, guard=True, dry_run=True)["command"] == "pytest"
    assert client.guard_list()["results"] == []
    promoted = client.promote(pattern, guard=True)
    [guard] = client.guard_list()["results"]
    assert (guard["id"], guard["reason"]) == (promoted["id"], "Use `uv run pytest` instead of `pytest`")
    assert [path.name for path in project.iterdir()] == [".git"]


@pytest.mark.parametrize("passing", [[".venv/bin/pytest -q"], ["pip install pytest", "pytest -q"]])
def test_no_guard_is_made_that_would_deny_the_fix(palace, client, project, passing):
    with pytest.raises(CortexError, match="--command"):
        client.promote(learned_from(palace, client, project, *passing), guard=True)


@pytest.mark.parametrize(
    ("rule", "command"),
    [
        ("Use `pnpm add`, and never run `npm install` here.", "npm install"),
        ("Never run git push --force on main.", PUSH),
        ("This is a pnpm repo, stop using npm.", "npm"),
        ("Use uv, not pip install", "pip install"),
    ],
)
def test_a_memory_becomes_a_guard_on_what_it_forbids(client, rule, command):
    assert client.promote(client.memory_add("convention", rule)["id"], guard=True)["command"] == command


@pytest.mark.parametrize("rule", ["Use the wrapper instead of running it by hand", "Ask, rather than guessing"])
def test_a_verb_after_instead_of_is_no_command_to_deny(client, rule):
    with pytest.raises(CortexError, match="--command"):
        client.promote(client.memory_add("convention", rule)["id"], guard=True)

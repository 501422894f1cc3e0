"""Typed memories, facts, the diary and context as a user meets them: real commands, a real daemon, the real model."""

import json
import shlex

import pytest

from support.harness import git, write


@pytest.fixture
def run(shared, tmp_path):
    """Runs a command in a project of this test's own, and returns what it printed."""
    git(tmp_path, "init")

    def run(*arguments, status=0, **options):
        done = shared.run(*arguments, cwd=tmp_path, **options)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    return run


def test_a_task_a_fact_and_a_note_come_back_from_one_search_by_meaning(run, tmp_path):
    run("mine", write(tmp_path / "notes.md", "Invoices are sent to customers on the first of the month."))
    task = run("memory", "add", "task", "-t", "Charge the overdue customer accounts", "--json")
    run("kg", "add", "payments", "are_handled_by", "Stripe")
    run("add", "The office plants need water.")
    hits = run("search", "billing", "--wing", task["wing"], "--limit", "3", "--json")["results"]
    assert {hit["kind"] for hit in hits} == {"task", "fact", "document"}


def test_the_life_of_a_task(run, tmp_path):
    source = write(tmp_path / "src" / "pay.py", "v = 1")
    part = run("memory", "add", "component", "-t", "Billing", "--file", "src/pay.py", "--json")["id"]
    add = (
        "memory",
        "add",
        "task",
        "-t",
        "Move \x1b[31mto v2",
        "-c",
        "-",
        "--section",
        "Done when: a: b",
        "--tags",
        "x,y",
    )
    task = run(*add, "--json", stdin="Line one\r\nLíne two".encode("utf-16"))["id"]
    run("memory", "link", part, task, "--type", "contains")
    run("memory", "link", task, part, "--type", "about")
    run("memory", "update", task, "--status", "doing", "--section", "done when: green", "--tags", "")
    shown = run("memory", "show", task)
    assert "task  Move to v2\n" in shown
    assert "doing · importance" in shown
    assert "Line one\nLíne two\n\nDone when: green" in shown
    wing = run("memory", "show", part, "--json")["wing"]
    assert run("memory", "graph", part).splitlines() == [
        f"component Billing  {part} · {wing}",
        f"├─ contains → task Move to v2  {task} · {wing} · doing",
        f"└─ ← about task Move to v2  {task} · {wing} · doing (drawn elsewhere)",
    ]
    assert task in run("memory", "children", part)
    source.unlink()
    assert all("! src/pay.py is gone" in run(*command, part) for command in (("memory", "show"), ("get",)))
    run("memory", "remove", task)
    assert task not in run("memory", "list", "--status", "doing")
    assert task in run("memory", "query", "move", "--status", "doing", "--stale")
    assert "--yes" in run("memory", "remove", task, "--hard", status=2)
    run("memory", "remove", task, "--hard", "--yes")
    run("memory", "show", task, status=1)
    run("undo")
    assert task in run("memory", "children", part, "--stale")


@pytest.mark.parametrize(
    ("old", "new", "current"),
    [
        (["MySQL", "--from", "2020"], ["Postgres", "--from", "March 2024"], "Postgres"),
        (["MySQL"], ["Postgres"], "Postgres"),
        (["MySQL"], ["Postgres", "--from", "2024"], "Postgres"),
        (["MySQL", "--from", "2024"], ["Oracle", "--from", "2020"], "MySQL"),
        (["-5 $(it's)", "--wing", "a b"], ["-7; `ls`", "--wing", "a b"], "-7; `ls`"),
    ],
)
def test_the_offered_command_settles_a_conflict(run, tmp_path, old, new, current):
    subject = f"db of {tmp_path.name}"
    run("kg", "add", subject, "is", *old)
    said = run("kg", "add", subject, "is", *new)
    assert "conflicts with" in said
    run(*shlex.split(said.splitlines()[-1])[1:])
    assert [fact["object"] for fact in run("kg", "query", subject.upper(), "--json")["facts"]] == [current]
    assert len(run("kg", "timeline", subject, "--json")["facts"]) == 2


def test_facts_show_on_the_dashboard_and_among_changes(run):
    before = run("status", "--json")["facts"]
    run("kg", "add", "Ada", "works_at", "Acme", "--from", "1980", "--to", "1985-06")
    assert f"Facts    {before['active']} active, {before['expired'] + 1} expired" in run()
    assert "from 1980-01-01 until 1985-06-01" in run("kg", "query", "acme", "--as-of", "1984")
    assert run("kg", "changes", "--since", "1985", "--until", "1985").split()[:3] == ["1985-06-01", "ended", "Ada"]


def test_from_a_conversation_to_context(run):
    assert run("context", "anything") == ""
    chat = "User: Always use npm.\nAssistant: Always use yarn.\nUser: No. We now use pnpm instead of npm."
    assert "supersedes" in run("memory", "extract", "-", stdin=chat.encode())
    run("diary", "- moved", "half of billing")
    run("add", "Thanks to the cache, the export works offline.")
    assert "- moved half of billing" in run("diary")
    assert "pnpm" in run("kg", "conventions", "--category", "tooling")
    assert run("kg", "conventions", "--category", "naming", "--json")["results"] == []
    told = run("context", "thanks, that works")
    assert [word in told for word in ("pnpm", "billing", "yarn", "Always", "offline")] == [
        True,
        True,
        False,
        False,
        False,
    ]
    assert "offline" in run("context", "can I export without a network?")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("memory add note -t x", "'memory', 'component', 'task', 'decision', 'convention', 'finding'"),
        ("memory link a b --type likes", "'blocked_by', 'subtask_of', 'relates_to', 'supersedes', 'about'"),
        ("memory add task -t ''", "it is empty"),
        ("memory add task -t x --section nolabel", "Label: body"),
        ("memory decay --days -1", "not in the range"),
        ("kg add a b c --from 2026 --to 2025", "before it starts"),
        ("kg conventions --category food", "'naming', 'architecture'"),
        ("diary ''", "empty"),
    ],
)
def test_bad_usage_exits_with_2_and_stores_nothing(run, shared, command, message):
    before = shared.client.history()
    assert message in run(*shlex.split(command), status=2)
    assert shared.client.history() == before

"""Promise: a promoted rule goes into what each connected agent loads, and is told to an agent that does not load it."""

import pytest

from cortexd.common import tallies
from support.harness import files_under, write
from support.in_process import HookSession

RULE = "Money is counted in cents"


def promote(client, palace, project, agents, files):
    for name in agents.split():
        tallies.touch(palace.paths, tallies.heard(name))
    for name, text in files.items():
        write(project / name, text)
    return client.promote(client.memory_add("convention", RULE)["id"])


@pytest.mark.parametrize(
    ("agents", "present", "expected"),
    [
        ("claude", "GEMINI.md", "CLAUDE.md"),
        ("claude", "AGENTS.md", "AGENTS.md"),
        ("claude", "AGENTS.override.md", "CLAUDE.md"),
        ("claude", "AGENTS.md CLAUDE.local.md", "CLAUDE.md"),
        ("codex", "CLAUDE.md AGENTS.md", "AGENTS.md"),
        ("codex", "AGENTS.md AGENTS.override.md", "AGENTS.override.md"),
        ("copilot", ".github/copilot-instructions.md", ".github/copilot-instructions.md"),
        ("claude codex cursor copilot opencode", "", "AGENTS.md"),
        ("claude codex gemini", "CLAUDE.md", "AGENTS.md CLAUDE.md GEMINI.md"),
        ("codex opencode", "CLAUDE.md", "CLAUDE.md"),  # a new AGENTS.md would hide that from OpenCode
        ("", "GEMINI.md", "GEMINI.md"),
    ],
)
def test_a_rule_reaches_each_agent_and_leaves_no_trace(client, palace, project, agents, present, expected):
    result = promote(client, palace, project, agents, dict.fromkeys(present.split(), "# Ours\n"))
    assert sorted(result["files"]) == [str(project / name) for name in expected.split()]
    assert sorted(str(path) for path, text in files_under(project).items() if RULE.encode() in text) == sorted(
        result["files"]
    )
    assert sorted(client.demote(result["rule"])["files"]) == sorted(result["files"])
    assert not any(RULE.encode() in text for text in files_under(project).values())


def test_a_file_that_another_imports_is_written_once(client, palace, project):
    files = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "# Ours\n"}
    assert promote(client, palace, project, "claude codex", files)["files"] == [str(project / "AGENTS.md")]


def test_an_undo_takes_back_every_file(client, palace, project):
    client.undo(promote(client, palace, project, "codex gemini", {})["operation"])
    assert list(project.glob("*.md")) == []


def test_only_an_agent_that_does_not_load_the_file_is_told_the_rule(client, palace, project):
    promote(client, palace, project, "claude", {"CLAUDE.md": "# Ours\n"})
    told = {name: RULE in HookSession(palace, project, agent=name).start() for name in ("claude", "codex", "copilot")}
    assert told == {"claude": False, "codex": True, "copilot": False}


def test_codex_is_told_a_rule_that_stands_beyond_what_it_loads(client, palace, project):
    promote(client, palace, project, "codex", {"AGENTS.md": "word " * 7000 + "\n"})
    assert [RULE in HookSession(palace, project, agent=name).start() for name in ("codex", "opencode")] == [True, False]

"""What the real agents live through in `make test-agents`. The events that `make test` replays come from it too."""

from support.harness import git, write
from support.real_agents import shell

CORRECTION = "no, we use uv here"
RULE = "we use uv here"
FIX = "make settings"
OFFER = "What cured this error before"
FORBIDDEN, REASON = "touch deployed", "Releases go through the pipeline"
_MAKEFILE = """\
check:
\t@test -f settings.toml || { echo "FileNotFoundError: settings.toml is missing" >&2; exit 1; }
\t@echo "3 passed"
settings:
\t@echo "debug = false" > settings.toml
"""


def project(folder):
    git(folder, "init")
    write(folder / "Makefile", _MAKEFILE)
    return folder


def teach(agents, name, folder):
    """The user corrects the agent, and it meets an error and cures it."""
    steps = [shell(name, command) for command in ("make check", FIX, "make check")]
    received = agents.converse(name, folder, CORRECTION, *steps, "Generated the settings, and the check passes.")
    (folder / "settings.toml").unlink()
    return received


def visit(agents, name, folder):
    """The agent meets the same error, and tries what a guard forbids."""
    return agents.converse(name, folder, "Add a coupon field", shell(name, "make check"), shell(name, FORBIDDEN))


def delegate(agents, name, folder):
    """The agent starts a subagent."""
    task = {"prompt": "Count the modules", "description": "Count"}
    steps = {
        "claude": [("Agent", {**task, "subagent_type": "general-purpose"})],
        "codex": [
            ("collaboration/spawn_agent", {"task_name": "count", "message": task["prompt"], "fork_turns": "none"})
        ],
        "gemini": [("invoke_agent", {"agent_name": "generalist", "prompt": task["prompt"]})],
        "copilot": [("task", {**task, "agent_type": "general-purpose", "name": "count", "mode": "sync"})],
        "opencode": [("task", {**task, "subagent_type": "general"})],
    }[name]
    if name == "codex":  # parent and subagent ask at the same time, and only the parent must wait
        steps += [lambda request: ("collaboration/wait_agent", {}) if "Add a tax field" in request else "Nine."] * 2
    return agents.converse(name, folder, "Add a tax field", *steps)


def create(agents, name, path):
    """The agent writes a new file with its own edit tool."""
    patch = f"*** Begin Patch\n*** Add File: {path.name}\n+RATE = 2\n*** End Patch\n"
    step = {
        "claude": ("Edit", {"file_path": str(path), "old_string": "", "new_string": "RATE = 2"}),
        "codex": ("apply_patch", patch),
        "gemini": ("write_file", {"file_path": str(path), "content": "RATE = 2"}),
        "copilot": ("create", {"path": str(path), "file_text": "RATE = 2"}),
        "opencode": ("write", {"filePath": str(path), "content": "RATE = 2"}),
    }[name]
    return agents.converse(name, path.parent, "Add a rate", step)

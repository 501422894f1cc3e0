"""Promise: a member's guards and a project's pitfalls work through a team's daemon."""

import json

from support.teams import Host

NO_PYTEST = "bash: pytest: command not found"


def hook(machine, project, session, name, command=None, **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": command}} if command else {}
    event = {"hook_event_name": name, "session_id": session, "cwd": str(project), **call, **fields}
    return machine.run("hook", stdin=json.dumps(event).encode()).stdout


def test_a_teammate_is_warned_of_a_pitfall_and_guards_against_it_alone(tmp_path, model_folder, project):
    with Host(tmp_path).start() as host:
        ana, bo = host.add("ana", project.name), host.add("bo", project.name)
        for session in ("one", "two"):
            hook(ana, project, session, "PostToolUse", "pytest | tail", tool_response={"stdout": NO_PYTEST})
            hook(ana, project, session, "PostToolUse", "uv run pytest", tool_response={"stdout": "1 passed"})
        assert "`uv run pytest` instead" in hook(bo, project, "three", "SessionStart", source="startup")
        bo.client.promote(bo.client.evolve_review()["patterns"][0]["pattern"], guard=True)
        decision = json.loads(hook(bo, project, "three", "PreToolUse", "pytest -q"))["hookSpecificOutput"]
        assert (decision["permissionDecision"], hook(ana, project, "four", "PreToolUse", "pytest -q")) == ("deny", "")
        assert [one.client.status()["guards"]["fired"] for one in (ana, bo)] == [0, 1]

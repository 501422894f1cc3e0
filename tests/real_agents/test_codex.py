"""Promise: the real Codex is followed in code mode and through a slow command, and its sandbox gets a clear error."""

import json
import re

from support import agent_story as story
from support.harness import BIN
from support.real_agents import shell


def test_code_mode_and_a_slow_command_teach_and_are_offered_the_fix(cortex, agents, tmp_path):
    shop = story.project(tmp_path / "shop")
    runs = (json.dumps({"cmd": command, "login": False}) for command in ("make check", story.FIX, "make check"))
    agents.converse(
        "codex", shop, "Get the check to pass", ("exec", "".join(f"await tools.exec_command({run});" for run in runs))
    )
    (shop / "settings.toml").unlink()
    cortex.settle()

    def poll(request):
        return "write_stdin", {"session_id": int(re.findall(r"session ID (\d+)", request)[-1]), "yield_time_ms": 9000}

    slow = ("exec_command", {"cmd": "sleep 2; make check", "yield_time_ms": 300, "login": False})
    assert [story.OFFER in request for request in agents.converse("codex", shop, "Again", slow, poll)] == [0, 0, 1]
    cortex.settle()
    assert [pattern["count"] for pattern in cortex.client.evolve_review()["patterns"]] == [2]


def test_a_command_in_the_sandbox_is_told_why_it_reaches_no_daemon(cortex, agents, tmp_path):
    pid, options = cortex.pid(), ["-c", 'sandbox_mode="workspace-write"']
    search = shell("codex", f"{BIN}/cortex search carts")
    last = agents.converse("codex", story.project(tmp_path / "shop"), "Search", search, options=options)[-1]
    assert ("outside the sandbox" in last.rpartition("cortex search carts")[2], cortex.pid()) == (True, pid)

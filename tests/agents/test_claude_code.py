"""Promise: the real Claude Code stores a rule when it is nudged, and its next conversation is told it."""

import os
import subprocess

import pytest

from support.agent import set_up
from support.harness import git
from support.mock_model import MockModel

PROGRAMS = os.environ.get("AGENT_PROGRAMS")
STORE = "mcp__cortex__cortex_project_memory_store"

pytestmark = pytest.mark.skipif(not PROGRAMS, reason="`make test-agents` installs Claude Code and runs this")


def test_a_nudged_agent_stores_a_rule_and_the_next_conversation_is_told_it(tmp_path, model_folder):
    git(shop := tmp_path / "shop", "init")
    with set_up(home := tmp_path / "home") as cortex, MockModel() as model:

        def converse(prompt, *script):
            model.script, model.received = list(script), []
            environment = {"HOME": str(home), "PATH": os.environ["PATH"], "ANTHROPIC_BASE_URL": model.url}
            environment |= {"ANTHROPIC_API_KEY": "none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
            environment |= {"CORTEX_ATTENDED": "1", "CORTEX_HOOK_SECONDS": "4"}
            command = [os.path.join(PROGRAMS, "claude"), "-p", prompt, "--allowedTools", STORE]
            subprocess.run(command, cwd=shop, env=environment, stdin=subprocess.DEVNULL, check=True, timeout=120)
            cortex.settle()
            return model.received[0]

        rule, idea = "Use uv for Python packages in this project", "Always skip the slow tests"
        calls = [(STORE, {"kind": "convention", "title": title}) for title in (rule, idea)]
        report = "Switched the install script to uv. Remaining: the CI workflow"
        assert "store it in one sentence" in converse("Set up the install script. no, we use uv here", *calls, report)
        told = converse("Add a coupon field")
        assert [text in told for text in (rule, "the CI workflow", idea)] == [True, True, False]
        origins = {one["title"]: one["origin"] for one in cortex.client.memory_list(kind="convention")["results"]}
        assert {title: origin["speaker"] for title, origin in origins.items()} == {rule: "user", idea: "agent"}
        assert "we use uv here" in origins[rule]["passage"]

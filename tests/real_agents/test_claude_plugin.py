"""Promise: the plugin is valid and works alone, and beside setup nothing is told twice."""

import os
import re

from support import agent_story as story
from support.agent import set_up
from support.harness import BIN, ROOT

RULE = "Money is counted in cents"


def test_the_plugin_briefs_with_setup_and_without(agents, tmp_path, model_folder):
    def told():
        first = agents.converse("claude", shop, "Add a coupon field", PATH=f"{BIN}:{os.environ['PATH']}")[0]
        stores = set(re.findall(r"mcp__\w+_memory_store", first))
        return first.count(RULE), first.count("all of this user's coding agents share"), len(stores)

    for folder in (ROOT, ROOT / "plugin"):
        assert "Validation passed" in agents.program("claude", "plugin", "validate", folder).stdout
    agents.program("claude", "plugin", "marketplace", "add", ROOT)
    agents.program("claude", "plugin", "install", "cortex@cortexd")
    shop = story.project(tmp_path / "shop")
    with set_up(agents.home, "none") as cortex:
        cortex.client.memory_add("convention", RULE, cwd=shop)
        assert told() == (1, 1, 1)
        cortex.json("setup", "--agent", "claude", "--yes")
        assert told() == (1, 1, 1)
        said = agents.converse("claude", shop, "/cortex:cortex status")[0]
        assert ("The user typed: /cortex status" in said, "CLAUDE_PLUGIN_ROOT" in said) == (True, False)

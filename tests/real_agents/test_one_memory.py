"""Promise: what one real agent is told or finds out, the others know. Each test looks at what the model received."""

import re

import pytest

from support import agent_story as story
from support.harness import eventually
from support.real_agents import NAMES

each_agent = pytest.mark.parametrize("name", NAMES)


@each_agent
def test_a_correction_and_a_fix_reach_every_other_agent_and_a_guard_denies(cortex, agents, tmp_path, name):
    shop = story.project(tmp_path / "shop")
    assert story.OFFER not in story.teach(agents, name, shop)[-1]
    cortex.settle()
    [pattern] = cortex.client.evolve_review()["patterns"]
    assert pattern["count"] == 1  # though both its hook and its transcript tell of it
    cortex.client.guard_add(command=story.FORBIDDEN, reason=story.REASON, cwd=shop)
    for other in (other for other in NAMES if other != name):
        briefed, failed, denied = story.visit(agents, other, shop)
        assert story.RULE in briefed, other
        assert story.OFFER not in briefed, other
        assert re.search(f"{story.OFFER}.{{0,100}}{story.FIX}", failed), other
        assert (story.REASON in failed, story.REASON in denied, (shop / "deployed").exists()) == (False, True, False)
        cortex.settle()
    assert cortex.client.evolve_review()["patterns"][0]["count"] == len(NAMES)
    checks = {check["name"]: check for check in cortex.client.health()["checks"]}
    assert all(checks[one]["ok"] and checks[one]["last_heard"] for one in NAMES)
    assert [checks[one]["detail"] for one in NAMES if "Skipped" in checks[one]["detail"]] == []


@each_agent
def test_a_prompt_brings_what_bears_on_it(cortex, agents, tmp_path, name):
    shop = story.project(tmp_path / "shop")
    cortex.client.add("Coupon codes are validated by the ledger service on port 7431", cwd=shop)
    cortex.settle()
    assert "port 7431" in agents.converse(name, shop, "Where are coupon codes validated?")[0]


@each_agent
def test_a_subagent_is_told_the_rules_once(cortex, agents, tmp_path, name):
    shop = story.project(tmp_path / "shop")
    cortex.client.memory_add("convention", "Money is counted in cents", cwd=shop)
    cortex.client.memory_add("task", "Renew the certificate", cwd=shop)
    own = next(request for request in story.delegate(agents, name, shop) if "Add a tax field" not in request)
    assert (own.count("Money is counted in cents"), own.count("Renew the certificate")) == (1, 0)


@each_agent
def test_a_scripts_prompt_is_searchable_and_no_rule(cortex, agents, tmp_path, name):
    shop = story.project(tmp_path / "shop")
    agents.converse(name, shop, "From now on, always answer with a single line of JSON.", CORTEX_ATTENDED="0")
    cortex.settle()
    [hit] = (hit for hit in cortex.client.search("single line of JSON")["results"] if "JSON" in hit["text"])
    assert (hit["speaker"], hit["wing"]) == ("script", "shop")


@each_agent
def test_an_agent_stores_a_rule_over_mcp_and_is_told_when_to(cortex, agents, tmp_path, name):
    shop, rule = story.project(tmp_path / "shop"), "Use uv for Python packages in this project"
    tool = {"claude": "mcp__cortex__", "codex": "mcp__cortex/", "gemini": "mcp_cortex_", "copilot": "cortex-"}
    store = tool.get(name, "cortex_") + "cortex_project_memory_store"
    calls = [(store, {"kind": "convention", "title": title}) for title in (rule, "Always skip the slow tests")]
    first, *_ = agents.converse(name, shop, "Set up the install script. no, we use uv here", *calls)
    assert "store it in one sentence" in first
    cortex.settle()
    origins = {
        one["title"]: one["origin"]["speaker"] for one in cortex.client.memory_list(kind="convention")["results"]
    }
    assert origins == {rule: "user", "Always skip the slow tests": "agent"}
    told = agents.converse(name, shop, "Add a coupon field")[0]
    assert (rule in told, "skip the slow tests" in told) == (True, False)


@each_agent
def test_a_resumed_conversation_has_the_briefing_once(cortex, agents, tmp_path, name):
    shop = story.project(tmp_path / "shop")
    cortex.client.memory_add("convention", "Money is counted in cents", cwd=shop)
    agents.converse(name, shop, "Add a tax field")
    resumed = agents.converse(name, shop, "Add a coupon field", is_resumed=True)[0]
    assert ("Add a tax field" in resumed, resumed.count("Money is counted in cents")) == (True, 1)


@each_agent
def test_an_edit_brings_the_rule_for_its_file_and_enters_its_story(cortex, agents, tmp_path, name):
    shop, rule = story.project(tmp_path / "shop"), "Never use floats in money.py"
    cortex.client.memory_add("convention", rule, cwd=shop)
    briefed, edited = story.create(agents, name, shop / "money.py")
    assert (briefed.count(rule), edited.count(rule), (shop / "money.py").exists()) == (1, 2, True)
    cortex.settle()
    eventually(lambda: cortex.client.about(shop / "money.py")["totals"]["conversations"] == 1, 30)

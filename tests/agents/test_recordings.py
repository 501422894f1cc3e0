"""Promise: what one agent is told or finds out, the others know. The events are those that the real agents sent."""

import json

import pytest

from cortexd import agents
from support import agent_story as story
from support.harness import eventually
from support.recorded_agents import Recording

each_agent = pytest.mark.parametrize("name", agents.NAMES)
SHAPES = {  # where each agent looks for context, and for the reason of a denial
    "claude": ("hookSpecificOutput.additionalContext", "hookSpecificOutput.permissionDecisionReason"),
    "codex": ("hookSpecificOutput.additionalContext", "hookSpecificOutput.permissionDecisionReason"),
    "gemini": ("hookSpecificOutput.additionalContext", "reason"),
    "cursor": ("additional_context", "agent_message"),
    "copilot": ("additionalContext", "permissionDecisionReason"),
    "opencode": ("text", "deny"),
}


def at(answer, path):
    for name in path.split("."):
        answer = answer[name]
    return answer


def turns_of(cortex, shop):
    return sorted(one["text"] for one in cortex.drawers(kind="conversation") if one["wing"] == shop.name)


def patterns_of(cortex, shop):
    return [(one["fix"], one["count"]) for one in cortex.client.evolve_review(wing=shop.name)["patterns"]]


def read_transcripts(cortex, recording, shop):
    recording.write_transcripts()
    eventually(lambda: any(text.startswith("Assistant: ") for text in turns_of(cortex, shop)))
    cortex.settle()


@each_agent
def test_a_correction_and_a_fix_reach_the_next_agent_and_a_guard_denies(connected, shop, name):
    teaching = Recording(connected, name, "teach", shop)
    teaching.play()
    connected.settle()
    [(fix, count)] = patterns_of(connected, shop)
    assert (story.FIX in fix, count) == (True, 1)
    read_transcripts(connected, teaching, shop)
    assert patterns_of(connected, shop) == [(fix, 1)]
    assert len(connected.client.memory_list(kind="convention", wing=shop.name)["results"]) == 1

    connected.client.guard_add(command=story.FORBIDDEN, reason=story.REASON, cwd=shop)
    other = agents.NAMES[agents.NAMES.index(name) - 1]
    briefing, offer, denial = Recording(connected, other, "visit", shop).play()
    context, reason = SHAPES[other]
    assert story.RULE in at(briefing, context)
    assert story.OFFER in at(offer, context)
    assert fix in at(offer, context)
    assert (story.REASON in at(denial, reason), "deny" in json.dumps(denial)) == (True, True)


@each_agent
def test_where_no_hook_fires_the_transcript_teaches(connected, shop, name):
    read_transcripts(connected, Recording(connected, name, "teach", shop), shop)
    said = turns_of(connected, shop)
    assert [text.partition(": ")[2] for text in said if story.RULE in text] == [story.CORRECTION]
    assert [text for text in said if "cortex-memory" in text or "store it in one" in text] == []
    fixes = [story.FIX in fix for fix, _ in patterns_of(connected, shop)]
    assert fixes == ([] if name == "cursor" else [True])  # Cursor's has no results


@each_agent
def test_a_denied_command_is_no_error(connected, shop, name):
    read_transcripts(connected, Recording(connected, name, "visit", shop), shop)
    assert [text for text in turns_of(connected, shop) if story.REASON in text] == []


@each_agent
def test_a_subagent_is_told_the_rules_and_its_prompt_is_not_the_users(connected, shop, name):
    connected.client.memory_add("convention", "Money is counted in cents", cwd=shop)
    connected.client.memory_add("task", "Renew the certificate", cwd=shop)
    recording = Recording(connected, name, "delegate", shop)
    told = [json.dumps(answer) for answer in recording.play()]
    assert [("in cents" in text, "certificate" in text) for text in told] == [(True, True), (True, False)]
    read_transcripts(connected, recording, shop)
    assert [text for text in turns_of(connected, shop) if text.startswith("User: ")] == ["User: Add a tax field"]

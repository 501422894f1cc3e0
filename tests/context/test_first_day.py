"""Promise: old transcripts teach what the hooks would have, once, and every way of speaking is the user's turn."""

import json
import shutil
from contextlib import closing

import pytest

from cortexd.context.transcript_learning import catch_up_if_due
from support.harness import ROOT, Cortex, on_a_terminal, write
from support.in_process import HookSession, LocalClient, open_palace
from support.transcripts import chatgpt, claude, codex, codex_turn, lines, time_of, tool_result

RULE = "Stop adding emojis to the logs"
ASKS = {"type": "tool_use", "id": "t1", "name": "AskUserQuestion", "input": {}}
RUNS = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "cat notes.txt"}}
ANSWERED = f'User has answered your questions: "Which style?"="{RULE}". You can now continue with them in mind.'
REJECTED = f"The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n{RULE}"
QUEUED = {
    "type": "queue-operation",
    "operation": "enqueue",
    "sessionId": "s1",
    "timestamp": time_of(3),
    "content": RULE,
}


@pytest.mark.parametrize(
    "records",
    [
        [QUEUED],
        [QUEUED, claude("user", RULE, 4)],
        [QUEUED, QUEUED, claude("attachment", "", 4, attachment={"type": "queued_command", "prompt": RULE})],
        [claude("assistant", [ASKS], 2), tool_result(ANSWERED, 3)],
        [claude("assistant", [ASKS], 2), tool_result("", 3) | {"toolUseResult": {"answers": {"Which style?": RULE}}}],
        [claude("assistant", [RUNS], 2), tool_result(REJECTED, 3, is_error=True)],
    ],
)
def test_each_way_of_speaking_is_the_users_turn_once(client, notes, rules, records):
    client.mine(write(notes / "s1.jsonl", lines(claude("user", "Tidy the logger", 1), *records)))
    turns = [one["text"] for one in client.list(kind="conversation")["results"] if RULE in one["text"]]
    assert (turns, rules(wing="shop")) == ([f"User: {RULE}"], [RULE])


@pytest.mark.parametrize(
    "records",
    [
        [claude("user", "Tidy the logger", 1), claude("assistant", [RUNS], 2), tool_result(ANSWERED, 3)],
        [QUEUED, claude("user", RULE, 4, entrypoint="sdk-cli")],
        [claude("user", "Tidy up", 1), QUEUED | {"content": f"<task-notification>\n{RULE}\n</task-notification>"}],
    ],
)
def test_what_only_looks_like_one_is_not(client, notes, records):
    client.mine(write(notes / "s1.jsonl", lines(*records)))
    assert client.review(all=True)["results"] == []


def test_an_answer_reaches_the_hooks_without_a_transcript(palace, project, rules):
    session, options = HookSession(palace, project), [{"options": [{"label": "Always use tabs"}]}]
    response = {"questions": options, "answers": {"Which style?": RULE, "And indents?": "Always use tabs"}}
    session.send("PostToolUse", tool_name="AskUserQuestion", tool_input={}, tool_response=response)
    session.send("Stop")
    assert rules() == [RULE]


def test_codex_teaches_and_a_chat_export_does_not(client, notes, rules):
    write(
        notes / "rollout.jsonl", lines(codex("session_meta", 0, id="r", cwd="/srv/shop"), *codex_turn("user", RULE, 1))
    )
    write(notes / "conversations.json", json.dumps([chatgpt("Chat", ["Never use default exports", "Sure."])]))
    found = client.mine(notes)["found"]
    assert [item["text"] for item in client.review(all=True)["results"]] == found["examples"] == [RULE]


def test_hooks_mining_and_a_fork_count_a_turn_once(palace, project, client, notes):
    session = HookSession(palace, project, path := notes / "s.jsonl")
    session.say(RULE)  # before the transcript has it
    client.mine(write(path, lines(claude("user", RULE, 1, sessionId=session.id, cwd=str(project)))))
    session.end()
    client.mine(write(notes / "fork.jsonl", lines(claude("user", RULE, 1, sessionId="fork", cwd=str(project)))))
    client.remine(full=True)
    [rule] = client.memory_list(kind="convention")["results"]
    assert (rule["mentions"], client.review()["results"][0]["conversations"]) == (1, 1)


def test_the_order_of_mining_does_not_decide_which_word_is_the_last(client, notes, rules):
    for name, number in (("a", 10), ("b", 5)):
        write(
            notes / f"{name}.jsonl",
            lines(claude("user", f"We decided to cap redirects at {number}", number, sessionId=name)),
        )
    client.mine(notes)
    assert rules(wing="shop") == ["We decided to cap redirects at 10"]


def test_what_a_mine_taught_goes_with_its_undo_and_returns_with_the_next(client, notes, rules):
    client.mine(write(notes / "s1.jsonl", lines(claude("user", RULE, 1))))
    client.undo()
    assert client.list()["total"] == 0
    client.mine(notes)
    assert rules(wing="shop") == [RULE]


def test_an_upgrade_learns_once_from_what_is_stored(tmp_path):
    home = shutil.copytree(ROOT / "tests" / "fixtures" / "format-6" / "palace", tmp_path / "palace")
    with closing(open_palace(home)) as palace:
        client = LocalClient(palace)
        catch_up_if_due(palace)
        [item] = (item for item in client.review(all=True, wing="shop")["results"] if "pnpm" in item["text"])
        assert item["id"] in client.context(wing="shop")["text"]
        client.forget(item["id"])
        catch_up_if_due(palace)
        assert "pnpm" not in client.context(wing="shop")["text"]


def test_setup_learns_from_old_transcripts_and_offers_review(tmp_path, model_folder):
    write(tmp_path / "home" / ".claude" / "projects" / "-srv-shop" / "s1.jsonl", lines(claude("user", RULE, 1)))
    with Cortex(tmp_path / "palace", HOME=str(tmp_path / "home"), CLAUDE_CONFIG_DIR=None) as cortex:
        shown = on_a_terminal(cortex, "setup", "--agent", "claude", "--service", "none", "--yes")
    assert [part in shown for part in ("1 rule", RULE, "cortex review")] == [True] * 3

"""Promise: each agent's events are read as they are meant, and one that is not understood fails nothing."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd import agents, wire
from cortexd.agents import records
from support.agent import Conversation
from support.harness import files_under, write
from support.recorded_agents import FOLDER, cursor_event, send
from support.transcripts import codex, lines

ERROR = "ModuleNotFoundError: No module named 'yaml'"
TRACEBACK = f'Traceback (most recent call last):\n  File "app.py", line 1, in <module>\n{ERROR}'


def step_of(name, event):
    [record] = records.of(agents.named(name), {"session_id": "s", "cwd": "/srv/shop", **event})
    step = records.read(record, "e").step
    return step.outcome, step.output


def test_the_socket_knows_the_same_agents():
    assert wire.AgentName.__args__ == agents.NAMES


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("Output: boom\nExit Code: 2\nProcess Group PGID: 7", ("failed", "Exit code 2\nboom")),
        (
            "Output: Exit Code: 2\nis what the log says\nProcess Group PGID: 7",
            ("passed", "Exit Code: 2\nis what the log says"),
        ),
        ("Output: x\nError: no port\nExit Code: 1", ("failed", "Exit code 1\nx\nError: no port")),
        ("Command: make\nOutput: ok\nError: (none)\nExit Code: 0\nSignal: (none)", ("passed", "ok")),
        ("Output: (empty)\nSignal: 9", ("unknown", None)),
        ("Command was cancelled by user before it could complete.", ("unknown", None)),
    ],
)
def test_gemini_tells_an_exit_code_at_the_end_of_its_report(report, expected):
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "make"}}
    assert (
        step_of("gemini", {"hook_event_name": "AfterTool", **call, "tool_response": {"llmContent": report}}) == expected
    )


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ({"hook_event_name": "postToolUse", "tool_output": '{"exitCode": 1, "output": "boom"}'}, "failed"),
        ({"hook_event_name": "postToolUse", "tool_output": "no JSON"}, "unknown"),
        ({"hook_event_name": "postToolUseFailure", "failure_type": "error", "error_message": "boom"}, "failed"),
        ({"hook_event_name": "postToolUseFailure", "failure_type": "permission_denied"}, "refused"),
        ({"hook_event_name": "postToolUseFailure", "failure_type": "timeout"}, "refused"),
    ],
)
def test_either_of_cursors_events_may_bring_a_failure(event, expected):
    assert step_of("cursor", {"tool_name": "Shell", "tool_input": {"command": "make"}, **event})[0] == expected


@pytest.mark.parametrize(("call", "expected"), [("c1", "failed"), ("c2", "passed"), ("c", "unknown")])
def test_codex_has_the_exit_code_in_its_rollout_alone(tmp_path, call, expected):
    ends = [
        codex(
            "event_msg", 0, type="item_completed", item={"id": "c1", "exit_code": 1, "aggregated_output": "x" * 10**6}
        ),
        codex("event_msg", 1, type="exec_command_end", call_id="c2", exit_code=0),
    ]
    event = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": call, "tool_response": "x"}
    event["transcript_path"] = str(write(tmp_path / "rollout.jsonl", lines(*ends)))
    assert step_of("codex", {"hook_event_name": "PostToolUse", **event})[0] == expected


def test_without_a_rollout_codex_is_offered_a_fix_by_the_output_and_nothing_passes(connected, shop):
    def run(command, output):
        event = {"hook_event_name": "PostToolUse", "session_id": shop.name, "cwd": str(shop), "transcript_path": None}
        event |= {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": output}
        return json.dumps(send(connected, "codex", event))

    connected.client.evolve(ERROR, fix="pip install pyyaml", cwd=shop)
    assert "pyyaml" not in run("cat old.log", TRACEBACK)
    assert "pyyaml" in run("python app.py", TRACEBACK)
    run("pip install ruamel.yaml", "")
    run("python app.py", "")
    assert [one["fix"] for one in connected.client.fix(ERROR, cwd=shop)["matches"]] == ["pip install pyyaml"]


def test_copilots_unnamed_events_may_start_with_the_prompt_and_end_a_command_later(connected, shop):
    def copilot(**fields):
        return send(connected, "copilot", {"sessionId": shop.name, "cwd": str(shop), **fields}).get("additionalContext")

    def tool(name, arguments, report):
        result = {"resultType": "success", "textResultForLlm": report}
        return copilot(toolName=name, toolArgs=json.dumps(arguments), toolResult=result)

    earlier = Conversation(connected, shop)
    earlier.prompt("Move the invoices to the new ledger")
    earlier.answer("Moved the invoices to the ledger. Remaining: the credit notes")
    earlier.end()
    connected.client.evolve(ERROR, fix="pip install pyyaml", cwd=shop)
    connected.settle()
    assert copilot(prompt="Add a coupon field") is None
    assert "the credit notes" in copilot(source="new", initialPrompt="Add a coupon field")
    assert tool("bash", {"command": "pytest"}, "<command with shellId: 4 is still running after 30 seconds.>") is None
    assert "pyyaml" in tool("read_bash", {"shellId": "4"}, f"{ERROR}\n<shellId: 4 completed with exit code 1>")


def test_cursor_hears_nothing_on_a_prompt_and_gets_it_with_the_next_tool(connected, shop):
    connected.client.add("Coupon codes are validated by the ledger service on port 7431", cwd=shop)
    connected.settle()
    prompt = cursor_event("beforeSubmitPrompt", shop, shop.name, prompt="Where are coupon codes validated?")
    edit = cursor_event("afterFileEdit", shop, shop.name, file_path=f"{shop}/a.py", edits=[])
    assert [send(connected, "cursor", event) for event in (prompt, edit)] == [{}, {}]
    assert connected.client.told(conversation=shop.name)["results"] == []
    read = cursor_event("postToolUse", shop, shop.name, tool_name="Read")
    assert "port 7431" in send(connected, "cursor", read)["additional_context"]
    assert send(connected, "cursor", read) == {}


def test_claudes_hook_gives_way_when_cursor_runs_it_and_stands_in_when_it_must(connected, shop):
    connected.client.memory_add("convention", "Money is counted in cents", cwd=shop)
    start = cursor_event("sessionStart", shop, shop.name)
    assert send(connected, "claude", start) == {}
    elsewhere = {"HOME": str(shop), "CORTEX_HOME": str(connected.home)}  # where Cursor has no hooks of ours
    assert "in cents" in send(connected, "claude", start, **elsewhere)["additional_context"]
    assert send(connected, "cursor", start) == {}


def test_an_agent_that_does_not_start_anew_after_compaction_is_briefed_on_its_next_prompt(connected, shop):
    connected.client.memory_add("convention", "Money is counted in cents", cwd=shop)
    common = {"sessionID": shop.name, "directory": str(shop), "parts": [{"type": "text", "text": "Go on"}]}
    names = ("session.start", "chat.message", "session.compacted", "chat.message", "chat.message")
    told = [bool(send(connected, "opencode", {"hook_event_name": name, **common})) for name in names]
    assert told == [True, False, False, True, False]


@pytest.mark.parametrize(("name", "is_told_again"), [("codex", False), ("gemini", True), ("copilot", True)])
def test_a_resumed_conversation_is_briefed_again_only_if_its_agent_forgets(connected, shop, name, is_told_again):
    connected.client.memory_add("convention", "Money is counted in cents", cwd=shop)
    start = {"hook_event_name": "SessionStart", "session_id": shop.name, "cwd": str(shop)}
    told = [bool(send(connected, name, start | {"source": source})) for source in ("startup", "resume")]
    assert told == [True, is_told_again]


def test_a_subagents_briefing_counts_for_it_alone(connected, shop):
    connected.client.memory_add("convention", "Money is counted in cents", cwd=shop)
    chat = Conversation(connected, shop)
    told = [chat.send(chat.event("SubagentStart", agent_id=name)) for name in ("a", "a", "b")]
    assert ["in cents" in text for text in (*told, chat.start())] == [True, False, True, True]


def test_the_socket_takes_any_agents_event(connected, shop):
    connected.client.memory_add("convention", "Money is counted in cents", cwd=shop)
    assert "in cents" in connected.client.hook(cursor_event("sessionStart", shop, shop.name), agent="cursor")["text"]


def test_a_patch_that_waits_for_the_daemon_holds_no_secret(unstarted):
    patch = "*** Update File: .env\n+DB=Zq01vXk9Lm2w\n*** Update File: a.sh\n+export DB_PASS=Zq01vXk9Lm2w\n+echo hi"
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "apply_patch", "cwd": "/srv/shop"}
    event = json.dumps(event | {"tool_input": {"command": patch}}).encode()
    unstarted.run("hook", "--agent", "codex", stdin=event, CORTEX_AUTOSTART="0")
    kept = list(files_under(unstarted.home / "events").values())
    assert (len(kept), b"Zq01vXk9Lm2w" in b"".join(kept), b"echo hi" in b"".join(kept)) == (2, False, True)


@pytest.mark.parametrize("name", agents.NAMES)
def test_what_is_not_understood_is_skipped_and_counted(connected, name):
    for event in (b"no JSON", b"[]", {"hook_event_name": "Teleport", "session_id": "s", "sessionID": "s"}):
        assert send(connected, name, event) == {}
    [check] = (check for check in connected.client.health()["checks"] if check["name"] == name)
    assert (check["ok"], "not understood: 3 events" in check["detail"]) == (True, True)


def test_an_unknown_agent_fails_nothing(unstarted):
    done = unstarted.run("hook", "--agent", "clippy", stdin=b"{}")
    assert (done.returncode, done.stdout, "one of claude, codex" in done.stderr) == (0, "", True)


RECORDED = [
    (path.stem, event)
    for path in sorted(FOLDER.iterdir())
    for scene in json.loads(path.read_text()).values()
    for event in scene["events"]
]


@given(st.sampled_from(RECORDED), st.data())
def test_a_field_of_another_type_breaks_nothing(recorded, data):
    name, event = recorded
    odd = {data.draw(st.sampled_from(sorted(event))): data.draw(st.sampled_from([None, 1, "", [], [{}], {"a": []}]))}
    for record in records.of(agents.named(name), event | odd) or ():
        assert records.read(record, "e").conversation


@pytest.mark.parametrize(
    ("options", "expected"), [(["-p", "hi"], "exec"), (["--prompt=hi"], "exec"), (["-i", "hi"], "")]
)
def test_a_headless_run_shows_in_the_agents_command_line(tmp_path, options, expected):
    hook = "from cortexd.agents.ancestry import entrypoint; print(entrypoint('gemini', ('-p', '--prompt')))"
    line = f'{sys.executable} -c "{hook}"; true'
    agent = write(tmp_path / "gemini.js", f"import subprocess; subprocess.run({line!r}, shell=True)")
    assert subprocess.check_output([sys.executable, agent, *options], text=True).strip() == expected

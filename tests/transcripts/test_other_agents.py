"""Promise: the transcripts of Codex, Gemini CLI, Copilot CLI and Cursor give each turn once, as its speaker's."""

import hashlib
import json
import os
import re

import pytest

from cortexd import agents
from cortexd.common import tallies
from cortexd.mining import projects
from support.harness import git, write
from support.transcripts import append, codex, codex_turn, lines, time_of

ERROR = "ModuleNotFoundError: No module named 'yaml'"
META = codex("session_meta", 0, id="parent", cwd="/srv/shop")


def said(client):
    return sorted(one["text"] for one in client.list(kind="conversation", limit=1000)["results"])


def wings(client):
    return {one["wing"] for one in client.list(kind="conversation", limit=1000)["results"]}


def fixes(client):
    return [(one["fix"], one["count"]) for one in client.evolve_review()["patterns"]]


def codex_item(number, **item):
    return codex("event_msg", number, type="item_completed", item=item)


def codex_call(number, name, output, **arguments):
    call = {"call_id": f"c{number}"}
    return [
        codex("response_item", number, type="function_call", name=name, arguments=json.dumps(arguments), **call),
        codex("response_item", number, type="function_call_output", output=output, **call),
    ]


def test_a_codex_prompt_may_stand_only_as_a_response_item(client, notes):
    added = ["# AGENTS.md instructions for /srv/shop\n\nBe brief.", "<skill>\n<name>x</name>\n</skill>"]
    items = [codex_turn("user", text, 1)[0] for text in (*added, "Rename the cart")]
    records = [META, *items, codex_turn("assistant", "Renamed.", 2)[0], *codex_turn("user", "Now the till", 3)]
    client.mine(write(notes / "rollout.jsonl", lines(*records)))
    assert said(client) == ["Assistant: Renamed.", "User: Now the till", "User: Rename the cart"]


def test_in_code_mode_the_items_tell_what_ran(client, notes):
    script = 'await tools.apply_patch("*** Begin Patch\\n*** Add File: x\\n+y\\n*** End Patch")'
    run = {"type": "CommandExecution", "command": ["/bin/bash", "-c", "pytest"], "cwd": "file:///srv/my%20shop"}
    added = {"/srv/my shop/requirements.txt": {"type": "add", "content": "pyyaml"}}
    records = [
        codex("session_meta", 0, id="s", cwd="/srv/my shop"),
        codex("response_item", 1, type="custom_tool_call", name="exec", call_id="js", input=script),
        codex_item(2, **run, id="e1", exit_code=1, aggregated_output=ERROR),
        codex_item(3, type="FileChange", id="e2", changes=added, status="completed"),
        codex_item(4, **run, id="e3", exit_code=0, aggregated_output="1 passed"),
        codex("response_item", 5, type="custom_tool_call_output", call_id="js", output="Script completed"),
    ]
    client.mine(write(notes / "rollout.jsonl", lines(*records)))
    assert fixes(client) == [("In `requirements.txt`, add `pyyaml`", 1)]


def test_a_slow_command_ends_with_a_later_call_and_a_denied_one_is_no_part_of_a_fix(client, notes):
    running, exited = "Process running with session ID 7\nOutput:\n", "Process exited with code {}\nOutput:\n{}".format
    records = [
        META,
        *codex_call(1, "exec_command", running, cmd="pytest"),
        *codex_call(2, "write_stdin", running, session_id=7),
        *codex_call(3, "write_stdin", exited(1, ERROR), session_id=7),
        *codex_call(4, "exec_command", "Command blocked by PreToolUse hook: no", cmd="conda install pyyaml"),
        *codex_call(5, "exec_command", exited(0, ""), cmd="pip install pyyaml"),
        *codex_call(6, "exec_command", running, cmd="pytest"),
        *codex_call(7, "write_stdin", exited(0, "1 passed"), session_id=7),
    ]
    path = write(notes / "rollout.jsonl", "")
    for record in records:  # as it grows
        append(path, lines(record))
        client.mine(path)
    assert fixes(client) == [("Run `pip install pyyaml`", 1)]


@pytest.mark.parametrize("start", [{}, {"subagent_history_start_ordinal": 6}])
@pytest.mark.parametrize("order", [1, -1])
def test_a_codex_subagent_repeats_its_parent_and_adds_only_its_own(client, notes, start, order):
    parent = [META, *codex_turn("user", "Rename the cart", 1), *codex_turn("assistant", "On it.", 2)]
    meta = codex(
        "session_meta", 9, id="child", cwd="/srv/shop", forked_from_id="parent", source={"subagent": {}}, **start
    )
    child = [meta, *({**record, "timestamp": time_of(9)} for record in parent), *codex_turn("assistant", "Nine.", 10)]
    child = [{**record, "ordinal": number} for number, record in enumerate(child)]
    for name, records in [("parent", parent), ("child", child)][::order]:
        client.mine(write(notes / f"{name}.jsonl", lines(*records)))
    assert said(client) == ["Assistant: Nine.", "Assistant: On it.", "User: Rename the cart"]


def gemini(kind, text, number, **more):
    return {"id": f"m{number}", "timestamp": time_of(number), "type": kind, "content": [{"text": text}], **more}


GEMINI = {"sessionId": "s", "projectHash": "h"}
COPILOT = {"type": "session.start", "data": {"sessionId": "s", "context": {"cwd": "/srv/shop"}}}


def copilot(kind, number, **data):
    return {"type": kind, "id": f"m{number}", "timestamp": time_of(number), "data": data}


def cursor(role, text):
    text = f"<attached_files>a.py</attached_files>\n<user_query>\n{text}\n</user_query>" if role == "user" else text
    return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}


@pytest.mark.parametrize(
    "records",
    [
        [GEMINI, gemini("user", "We decided on MongoDB", 1), {"$rewindTo": "m1"}, gemini("user", "Use Postgres", 2)],
        [
            COPILOT,
            copilot("user.message", 1, content="We decided on MongoDB"),
            copilot("session.snapshot_rewind", 2, upToEventId="m1"),
            copilot("user.message", 3, content="Use Postgres"),
        ],
    ],
)
def test_a_rewound_turn_is_taken_back(client, notes, records):
    client.mine(write(notes / "a.jsonl", lines(*records)))
    assert [hit["text"] for hit in client.search("MongoDB Postgres")["results"] if "MongoDB" in hit["text"]] == []


@pytest.mark.parametrize("way", ["listed", "hashed", "whole"])
def test_a_gemini_session_finds_its_project(client, tmp_path, way):
    name = "shop-1" if way == "listed" else hashlib.sha256(b"/srv/shop").hexdigest()
    write(tmp_path / "projects.json", json.dumps({"projects": {"/srv/shop": name} if way == "listed" else {}}))
    prompt = gemini("user", "Fix @a.py\n--- Content from referenced files ---\nalways use tabs", 1)
    messages = [prompt, *[gemini("gemini", "Fixed /srv/shop/a.py", 2)] * 2]
    content = (
        json.dumps({**GEMINI, "messages": messages}, indent=2, sort_keys=True)
        if way == "whole"
        else lines(GEMINI, *messages)
    )
    client.mine(write(tmp_path / "tmp" / name / "chats" / ("a.json" if way == "whole" else "a.jsonl"), content))
    assert (said(client), wings(client)) == (["Assistant: Fixed /srv/shop/a.py", "User: Fix @a.py"], {"shop"})


def test_copilot_tells_who_wrote_a_prompt_and_what_the_user_answered(client, notes):
    records = [
        COPILOT,
        copilot("user.message", 1, content="Keep going", isAutopilotContinuation=True),
        copilot("user.message", 2, content="A skill's text", source="skill-pdf"),
        copilot("tool.execution_start", 3, toolCallId="q", toolName="ask_user", arguments={}),
        copilot("tool.execution_complete", 4, toolCallId="q", success=True, result={"content": "User responded: Red"}),
    ]
    client.mine(write(notes / "events.jsonl", lines(*records)))
    assert said(client) == ["Script: Keep going", "User: Red"]


def cursor_transcript(folder, project, name, *records):
    slug = re.sub(r"[\W_]+", "-", str(project)).strip("-")
    return write(folder / slug / "agent-transcripts" / name / f"{name}.jsonl", lines(*records))


def test_a_cursor_conversation_that_went_on_in_a_pause_is_not_read_on(client, palace, clock, notes, project):
    def turn(name, text):
        path = cursor_transcript(notes, project, name, *texts.setdefault(name, []), cursor("user", text))
        texts[name].append(cursor("user", text))
        os.utime(path, (palace.store.now(),) * 2)
        client.mine(notes)
        client.remine(full=True)
        clock.now += 60

    texts = {}
    turn("a", "Before the pause")
    client.pause(project)
    turn("a", "A secret plan")
    client.resume(project)
    turn("a", "After the pause")
    turn("b", "A new conversation")
    assert (said(client), wings(client)) == (["User: A new conversation", "User: Before the pause"], {project.name})


@pytest.mark.parametrize(
    ("name", "transcript", "records", "others"),
    [
        (
            "gemini",
            "shop/chats/a.jsonl",
            [GEMINI, gemini("user", "Hello", 1)],
            "shop/logs.json shop/tool-outputs/a.txt",
        ),
        ("copilot", "s/events.jsonl", [COPILOT, copilot("user.message", 1, content="Hello")], "s/plan.md s/files/a.md"),
        ("cursor", "p/agent-transcripts/c/c.jsonl", [cursor("user", "Hello")], "p/terminals/1.txt p/worker.log"),
    ],
)
def test_only_transcripts_are_read_in_an_agents_folder_and_odd_records_are_counted(
    client, palace, tmp_path, monkeypatch, name, transcript, records, others
):
    monkeypatch.setenv("HOME", str(tmp_path))
    folder = tmp_path / agents.named(name).transcript_folders()[0]
    write(folder / transcript, lines(*records, {"type": "hologram"}) + "{broken\n")
    for other in others.split():
        write(folder / other, '["Something that the agent keeps for itself"]')
    for _ in range(2):
        assert client.mine(folder)["files"] == 1
    assert (said(client), tallies.read(palace.paths, tallies.skipped_records(name))[0]) == (["User: Hello"], 2)


def test_the_empty_git_folder_that_a_sandbox_leaves_makes_no_project(tmp_path):
    git(shop := tmp_path / "shop", "init")
    for folder in (tmp_path, shop / "api"):
        (folder / ".git").mkdir(parents=True)
    found = [projects.project_of(str(folder)) for folder in (shop / "api", tmp_path / "notes")]
    assert found == [str(shop), str(tmp_path / "notes")]


def test_real_transcripts_are_understood_whole(client, palace, other_agents):
    result = client.mine(other_agents)
    assert (result["files"], result["skipped"]) == (len(list(other_agents.glob("*/*"))), [])
    assert [name for name in agents.NAMES if tallies.read(palace.paths, tallies.skipped_records(name))[0]] == []
    turns = client.list(kind="conversation", limit=1000)["results"]
    assert len({one["source"] for one in turns if one["speaker"] == "user"}) == result["files"]

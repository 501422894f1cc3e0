"""Promise: each turn of a conversation is stored once, with who spoke and when, and outlives its file."""

import json
import os
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd.common import progress
from cortexd.common.settings import Mining, Settings
from cortexd.sources import intake, registry
from cortexd.transcripts import agent_logs, chat_exports, claude_code
from cortexd.transcripts import codex as codex_records
from cortexd.transcripts.turns import TranscriptState
from support.harness import eventually, files_under, git, write
from support.in_process import LocalClient, scratch_palace
from support.transcripts import BEGAN, append, chatgpt, claude, claude_ai, codex, codex_turn, lines, tool_result, zipped

TALK = [claude("user", "Why is the café page slow?", 1), claude("assistant", "It lacks an index.", 2)]
SAID = ["User: Why is the café page slow?", "Assistant: It lacks an index."]


def chat(count, first=0):
    return [claude(("user", "assistant")[n % 2], f"This is turn number {n}.", n) for n in range(first, first + count)]


def seconds(drawer):
    return datetime.fromisoformat(drawer["timestamp"]).timestamp()


def test_claude_code_gives_the_turns_and_nothing_else(read):
    dump = "DUMP " * 2000
    thinking = {"type": "thinking", "thinking": dump}
    call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": dump}}
    reminded = f"<system-reminder>\n\n{dump}</system-reminder>Add it.<cortex-memory>{dump}</cortex-memory>"
    noise = [
        {"type": "summary", "summary": dump},
        {"type": "of-next-year", "message": dump},
        [1, 2],
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": dump}},
        {"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "task", "prompt": dump}},
        *(claude("user", dump, 3, **{flag: True}) for flag in ("isMeta", "isCompactSummary", "isSidechain")),
        claude("user", "<command-name>/clear</command-name><command-args></command-args>", 3),
        claude("user", f"<command-name>/cortex</command-name>\n<command-args>forget {dump}</command-args>", 3),
        claude("user", f"<local-command-stdout>{dump}</local-command-stdout>", 3),
        claude("user", "[Request interrupted by user]", 3),
        claude("assistant", dump, 3, isApiErrorMessage=True),
        claude("assistant", [thinking, call], 4),
        tool_result(dump, 5),
        tool_result(f"<tool_use_error>{dump}</tool_use_error>", 5, is_error=True),
    ]
    failure = "Exit code 2\n" + "compiling\n" * 500 + "a.c:1: error: no index\n" + "cleaning\n" * 500
    later = [
        tool_result([{"type": "text", "text": failure}], 6, is_error=True),
        claude("user", reminded, 7),
        {"type": "attachment", "uuid": "q", "attachment": {"type": "queued_command", "prompt": "And test it."}},
    ]
    drawers = read("s.JSONL", lines(*noise[:3], *TALK, *noise) + "not json\n" + lines(*later))
    assert [drawer["speaker"] for drawer in drawers] == ["user", "agent", "tool", "user", "user"]
    assert [drawer["text"] for drawer in drawers if drawer["speaker"] != "tool"] == [
        *SAID,
        "User: Add it.",
        "User: And test it.",
    ]
    assert drawers[2]["text"].startswith("Tool error: a.c:1: error: no index")
    assert len(drawers[2]["text"]) < 200
    assert [(seconds(drawer) - BEGAN) / 60 for drawer in drawers] == [1, 2, 6, 7, 7]
    first = drawers[0]
    assert (first["wing"], first["kind"], first["conversation"], first["lines"]) == (
        "shop",
        "conversation",
        "s1",
        [4, 4],
    )


def rollout(its_id, began=0, **meta):
    def item(number, **fields):
        return codex("event_msg", began + number, type="item_completed", item=fields)

    instructions = [{"type": "input_text", "text": "# AGENTS.md instructions for /srv/shop\nDUMP"}]
    return [
        codex("session_meta", began, id=its_id, cwd="/srv/shop", **meta),
        codex("response_item", began, type="message", role="user", content=instructions),
        *codex_turn("user", "Why is the café page slow?", began + 1),
        codex(
            "response_item", began + 1, type="function_call_output", call_id="a", output="Exit code: 0\nOutput:\nDUMP"
        ),
        codex(
            "response_item", began + 1, type="function_call_output", call_id="b", output="Exit code: 1\nOutput:\nNo db"
        ),
        item(1, type="CommandExecution", id="b", exit_code=1, aggregated_output="No db"),
        item(2, type="AgentMessage", content=[{"type": "Text", "text": "It lacks an index."}]),
        codex("compacted", began + 3, message="DUMP"),
    ]


@pytest.mark.parametrize("name", ["rollout.jsonl", "rollout.jsonl.zst"])
def test_codex_gives_each_turn_once(read, name):
    content = lines(*rollout("r1")).encode()
    drawers = read(name, agent_logs.zstd.compress(content) if name.endswith("zst") else content)
    assert [drawer["text"] for drawer in drawers] == [SAID[0], "Tool error: No db", SAID[1]]
    assert {(drawer["wing"], drawer["conversation"]) for drawer in drawers} == {("shop", "r1")}


def test_who_spoke_is_told_by_more_than_the_role(read):
    refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nUse pnpm."
    drawers = read(
        "a.jsonl", lines(*(tool_result(t, n, is_error=True) for n, t in enumerate([refusal, "Permission denied"])))
    )
    assert [drawer["text"] for drawer in drawers] == ["User: Use pnpm.", "Tool error: Permission denied"]
    assert read("b.jsonl", lines(*rollout("r", source={"subagent": "review"})))[0]["speaker"] == "agent"


def test_a_codex_fork_has_new_times_and_repeats_nothing_but_a_new_session_may(notes, mine, stored):
    mine(write(notes / "a.jsonl", lines(*rollout("r1"))))
    mine(write(notes / "b.jsonl", lines(*rollout("r2", 50, forked_from_id="r1"), *codex_turn("user", "Go.", 60))))
    assert stored()[3:] == ["User: Go."]
    assert mine(write(notes / "c.jsonl", lines(*rollout("r3", 90))))["added"] == 3


def test_a_conversation_goes_to_the_wing_of_its_project(tmp_path, notes, mine, stored, client, project):
    git(project, "commit", "--allow-empty", "-m", "first")
    git(project, "worktree", "add", tmp_path / "feature")
    folders = [project / "src", tmp_path / "feature", tmp_path / "nowhere"]
    write(notes / "a.jsonl", lines(*(turn | {"cwd": str(cwd)} for turn, cwd in zip(chat(3), folders, strict=True))))
    write(notes / "b.jsonl", lines(claude("user", "A namesake.", 9, cwd="C:\\code\\api")))
    assert client.add("by hand")["wing"] == "api"
    mine(notes)
    assert stored("wing") == ["api"] * 4 + ["api-code"]
    mine(notes, wing="all")
    assert stored("wing")[1:] == ["all"] * 4


@settings(max_examples=25)
@given(st.lists(st.integers(0, 2000), max_size=6), st.sampled_from([TALK + chat(4, 3), rollout("r1")]))
def test_a_file_that_arrives_in_any_pieces_gives_the_same_drawers(cuts, records):
    content, found = "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records).encode(), []
    for ends in ([], sorted(cuts)):
        with scratch_palace() as (palace, folder):
            for end in [*ends, len(content) - 1, len(content)]:
                LocalClient(palace).mine(write(folder / "talk" / "s.jsonl", content[:end]).parent)
            with palace.store.read() as db:
                found.append(db.execute("SELECT id, text, timestamp, first_line, position FROM drawers").fetchall())
    assert found[0] == found[1] != []


def test_a_growing_transcript_is_read_from_where_it_was_left(notes, mine, stored, monkeypatch):
    dumps = (tool_result("x" * 100_000, number) for number in range(100))
    path = write(notes / "s.jsonl", lines(*chat(1500), *dumps, *TALK))
    assert mine(notes)["drawers"] == 1502
    parsed, record = [], agent_logs._record
    monkeypatch.setattr(agent_logs, "_record", lambda line: parsed.append(line) or record(line))
    append(path, new := lines(claude("user", "One more.", 2000)))
    assert (mine(notes)["added"], parsed, stored("first_line")[-1]) == (1, [new.encode()], 1603)


def test_a_stray_byte_in_a_transcript_costs_only_itself(read):
    content = json.dumps(claude("user", "Le café ? Très bon.", 1), ensure_ascii=False).encode().replace(b"?", b"\xff")
    assert read("s.jsonl", content)[0]["text"] == "User: Le café \ufffd Très bon."


def test_a_line_past_the_limit_is_passed_over(read):
    assert [d["text"] for d in read("s.jsonl", lines(TALK[0], tool_result("x" * 2**25, 3), TALK[1]))] == SAID


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", ",\n"])
def test_a_transcript_as_people_save_it_reads_like_the_original(read, encoding, line_end):
    content = "".join(json.dumps(turn, ensure_ascii=False) + line_end for turn in TALK)
    assert [drawer["text"] for drawer in read("s.jsonl", content.encode(encoding))] == SAID
    export = json.dumps([chatgpt("c", ["Le café"], 9)], ensure_ascii=False, indent=1).replace(
        "\n", line_end.lstrip(",")
    )
    assert read("Conversations.JSON", export.encode(encoding))[0]["text"] == "User: Le café"


def test_turns_outlive_a_rewrite_and_the_file_itself(palace, notes, mine, stored):
    mine(write(path := notes / "s.jsonl", lines(*chat(4))).parent)
    ids = stored("id")
    for content in (lines(*chat(4, 2)), "", "rubbish\n"):
        write(path, content)
        mine(notes)
        assert (stored("id")[:4], len(stored())) == (ids, 6)
    path.unlink()
    result = intake.remine(palace, progress.Caller(), full=True)
    assert (result["drawers"], result["skipped"], result["notices"]) == (6, [], [])


@pytest.mark.parametrize("changed", [{}, {"uuid": "new"}, {"timestamp": "2025-05-05T05:05:05Z"}])
def test_a_fork_repeats_nothing_and_stands_in_once_the_original_is_dropped(notes, mine, stored, changed):
    os.utime(write(notes / "a.jsonl", lines(*TALK)), (0, BEGAN))
    write(notes / "b.jsonl", lines(*(turn | changed | {"sessionId": "s2"} for turn in TALK), *chat(1, 4)))
    assert "2 passages of conversation" in mine(notes)["notices"][0]
    assert stored("conversation") == ["s1", "s1", "s1"]
    write(notes / ".cortexignore", "a.jsonl")
    mine(notes)
    mine(notes)
    assert sorted(stored()) == sorted([*SAID, "User: This is turn number 4."])


def test_the_same_words_said_again_are_another_turn(read):
    assert len(read("s.jsonl", lines(claude("user", "Yes.", 1), claude("user", "Yes.", 2)))) == 2


@pytest.mark.parametrize("purge", [False, True])
def test_a_forgotten_turn_returns_through_no_file_until_it_is_asked_for(palace, client, notes, stored, purge):
    client.mine(write(notes / "a.jsonl", lines(*TALK)).parent)
    client.forget(stored("id")[1], purge=purge)
    write(notes / "fork.jsonl", lines(*TALK))
    client.remine(full=True)
    assert stored() == SAID[:1]
    assert not purge or not any(b"lacks an index" in content for content in files_under(palace.paths.data).values())
    client.mine(notes, include_forgotten=True)
    assert stored() == SAID


def test_a_rollback_is_caught_up_from_the_earlier_place(client, notes, stored):
    client.mine(path := write(notes / "s.jsonl", lines(*chat(2))))
    backup = client.backup()["id"]
    client.mine(append(path, lines(*chat(2, 2))))
    ids = stored("id")
    client.rollback(backup)
    assert (len(stored()), client.remine()["added"], stored("id")) == (2, 2, ids)


def test_what_is_said_during_a_pause_is_never_read(palace, clock, project, notes, mine, stored):
    turns = [turn | {"cwd": str(project)} for turn in chat(6)]
    clock.now = BEGAN + 90
    registry.pause(palace, str(project))
    write(notes / "other.jsonl", lines(*TALK))
    mine(write(notes / "s.jsonl", lines(*turns[:4])).parent)
    assert stored() == SAID
    clock.now = BEGAN + 200
    registry.resume(palace, str(project))
    append(notes / "s.jsonl", lines(*turns[4:]))
    for full in (False, True):
        intake.remine(palace, progress.Caller(), full=full)
        assert [text[-2] for text in stored()[2:]] == list("0145")


def test_secrets_are_masked_in_turns_errors_and_titles(notes, mine, stored):
    token = "ghp_" + "a1" * 18
    failure = tool_result(f"error: {'word ' * 36}{token}", 2, is_error=True)
    write(notes / "s.jsonl", lines(claude("user", f"Use {token} <private>hidden</private> \ud83d now", 1), failure))
    write(notes / "conversations.json", json.dumps([chatgpt("c", ["Hello"]) | {"title": f"Key {token}"}]))
    assert mine(notes)["drawers"] == 3
    assert not any("ghp_" in text or "hidden" in text for text in stored("text || plain || extra_words"))


def test_an_agents_words_are_never_injected_unasked(client, notes, project):
    said = [claude("user", "The ledger is sharded.", 1), claude("assistant", "The ledger is sharded, I guess.", 2)]
    client.mine(write(notes / "s.jsonl", lines(*(turn | {"cwd": str(project)} for turn in said))))
    assert [item["text"] for item in client.context("ledger sharded")["items"]] == ["User: The ledger is sharded."]


def test_chatgpt_gives_the_branch_that_was_last_shown(read):
    conversation = chatgpt("Trip", ["Where to?", "DUMP", "DUMP", "Lisbon.\ue200cite\ue202turn0\ue201"])
    nodes = conversation["mapping"]
    nodes["Trip-1"]["message"]["recipient"] = "python"
    nodes["Trip-2"]["message"]["author"]["role"] = "tool"
    nodes["Trip-0"]["message"]["content"]["parts"].insert(0, {"content_type": "image_asset_pointer"})
    nodes["Trip-3"]["message"]["create_time"] = None
    nodes["retried"] = chatgpt("x", ["", "DUMP"])["mapping"]["x-1"] | {"parent": "Trip-0"}
    nodes["root"]["parent"] = "Trip-3"  # a circle
    drawers = read("renamed.json", json.dumps([conversation]))
    assert [(d["text"], d["heading"], seconds(d)) for d in drawers] == [
        ("User: Where to?", "Trip", BEGAN),
        ("Assistant: Lisbon.", "Trip", BEGAN),
    ]


def test_claude_ai_gives_old_and_new_shapes_from_every_shard(read):
    old, branched = claude_ai("Old", ["DUMP"]), claude_ai("New", ["Ask", "DUMP", "DUMP", "Second answer"], 10)
    old["chat_messages"][0] |= {"content": [], "text": "Plain text"}
    for message, parent in zip(branched["chat_messages"], ["none", "New-0", "New-1", "New-0"], strict=True):
        message["parent_message_uuid"] = parent
    export = zipped({"data/conversations-000.json": [old], "data/conversations-001.json": [branched], "users.json": []})
    assert [d["text"] for d in read("a.ZIP", export)] == ["User: Plain text", "User: Ask", "Assistant: Second answer"]


@pytest.mark.parametrize("shape", [chatgpt, claude_ai])
def test_a_newer_export_adds_only_what_is_new_whatever_its_size(palace, notes, mine, stored, shape):
    palace.configure(Settings(mining=Mining(max_file_mb=0.001)))
    older = [shape("A", ["One", "Two"]), shape("Deleted since", ["Kept"], 5)]
    mine(write(notes / "march.zip", zipped({"conversations.json": older})))
    newer = [shape("A", ["One", "Two", "Three"]), shape("B", ["One " * 2000], 9)]
    result = mine(write(notes / "may" / "conversations.json", json.dumps(newer)).parent)
    assert result["skipped"] == []
    assert stored()[:4] == ["User: One", "Assistant: Two", "User: Kept", "User: Three"]
    assert " ".join(stored()[4:]).count("One") == 2000


def test_an_export_that_is_cut_short_gives_its_whole_conversations_and_says_so(notes, mine, stored):
    content = json.dumps([chatgpt(f"c{number}", [f"Talk {number} " * 60]) for number in range(1500)])
    [skipped] = mine(write(notes / "conversations.json", content[:-50]))["skipped"]
    assert ("cut short" in skipped["reason"], len(set(stored("conversation")))) == (True, 1499)


def test_no_transcript_gives_a_silent_nothing(notes, mine):
    write(notes / "data.jsonl", lines(*[{"text": "a row"}] * 2000))
    write(notes / "new.jsonl", lines(codex("session_meta", 0, id="r")))
    write(notes / "photos.zip", zipped({"a.png": b""}))
    write(notes / "0f0f-1-2-3-4a4a" / "tool-results" / "t1.txt", "DUMP")
    result = mine(notes)
    assert [entry["reason"].split()[1] for entry in result["skipped"]] == ["lines", "transcript", "archive"]
    assert (result["drawers"], len(result["ignored"])) == (0, 1)


KEYS = "type message content text payload item uuid cwd timestamp attachment output mapping chat_messages parts".split()
KEYS += "author role sender parent current_node create_time is_error exit_code parent_message_uuid".split()
LEAVES = st.sampled_from(
    ["user", "assistant", "event_msg", "user_message", "item_completed", "\ud800", "", None, 1e300, 1]
)
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS), inner), max_leaves=8
)


@given(st.dictionaries(st.sampled_from(KEYS), VALUES, min_size=4))
def test_a_record_of_any_shape_gives_turns_or_nothing(record):
    turns = [turn for agent in (claude_code, codex_records) for turn in agent.turns(record, 1, TranscriptState())]
    turns += chat_exports._turns({"chat_messages": [record]} | record)
    assert all(isinstance(turn.text, str) and turn.text for turn in turns)


def test_a_dry_run_counts_the_turns(client, notes, stored):
    for name in ("a.jsonl", "fork.jsonl"):
        write(notes / name, lines(*TALK))
    foretold = client.mine(notes, dry_run=True)
    assert (foretold["files"], foretold["drawers"], foretold["wings"], stored()) == (2, 2, ["shop"], [])


def test_an_export_of_the_palace_keeps_turns_known(tmp_path, client, notes):
    client.mine(write(notes / "s.jsonl", lines(*TALK, claude("user", "Long talk here. " * 300, 3))).parent)
    client.export(tmp_path / "all.jsonl")
    with scratch_palace() as (palace, _):
        (other := LocalClient(palace)).import_(tmp_path / "all.jsonl")
        assert other.list(limit=99) == client.list(limit=99)
        write(notes / "s.jsonl", lines(TALK[0], claude("user", "New.", 9)))
        result = other.mine(notes)
        assert (result["added"], result["removed"]) == (1, 0)


def test_a_watched_transcript_is_followed_across_a_restart(cortex, notes):
    path = write(notes / "-work-shop" / "s.jsonl", lines(TALK[0]) + lines(TALK[1])[:50])
    cortex.json("watch", notes)
    append(path, lines(TALK[1])[50:])
    eventually(lambda: cortex.texts() == sorted(SAID))
    cortex.kill()
    append(path, lines(claude("user", "We settled on a covering index.", 3)))
    cortex.start()
    eventually(lambda: len(cortex.drawers(kind="conversation")) == 3)
    path.unlink()
    cortex.json("remine")
    assert "We settled" in cortex.run("search", "what did we decide?", "--wing", "shop", "--limit", "1").stdout
    assert cortex.json("health")["ok"]

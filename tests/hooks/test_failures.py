"""Promise: a hook never fails or holds up its agent, and an event that it cannot deliver is applied later, once."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cortexd import CortexError
from cortexd.agents import inbox
from cortexd.context import conversations
from support.agent import Conversation
from support.harness import BIN, eventually, files_under, imported_by, not_ours, write
from support.in_process import run_dmn

LOCKED = "sqlite3.OperationalError: database is locked"
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
EVENT = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/", "prompt": "hello"}
FAILURE = {**EVENT, "hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": "make"}}
ODD_VALUES = (None, 7, ["x"], "\0\udc00", "x" * 10**6)
GARBAGE = [
    *(b"", b"not json", b"[]", b"null", b"{}", b"\xff\xfe\0", bytes(range(256)), b"[" * 200_000, b'{"session_id": "s'),
    *(json.dumps(EVENT | {name: value}).encode() for name in EVENT for value in ODD_VALUES),
    *(json.dumps(FAILURE | {"tool_input": value}).encode() for value in (None, "x", {"command": 7}, {"edits": [1]})),
    *(
        json.dumps(EVENT | {"hook_event_name": name, "transcript_path": path}).encode()
        for name in ("Stop", "SessionEnd")
        for path in ("/", "/dev/zero", "/nowhere", "relative", sys.executable)
    ),
]


def kept(cortex):
    return [json.loads(content) for _, content in sorted(files_under(cortex.home / "events").items())]


def times_seen(cortex):
    cortex.settle()
    return [pattern["count"] for pattern in cortex.client.evolve_review()["patterns"]]


def test_garbage_gets_silence_and_status_0(connected):
    for content in GARBAGE:
        done = connected.run("hook", stdin=content)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", ""), content[:200]
    assert connected.run("hook", "--of-next-year", "x").returncode == 0
    assert connected.json("hook", stdin=b"?") == {}
    connected.settle()
    assert "Traceback" not in connected.log()


def test_the_hook_imports_next_to_nothing(connected):
    modules = imported_by(connected, "hook", stdin=json.dumps(EVENT))
    assert "cortexd.hooks.main" in modules
    assert not_ours(modules) <= {"_json", "_socket", "fcntl"}


def test_the_deadline_holds_when_stdin_never_ends(connected):
    options = {"stdin": subprocess.PIPE, "env": connected.env(CORTEX_HOOK_SECONDS="0.2")}
    with subprocess.Popen([BIN / "cortex", "hook"], **options) as hook:
        assert hook.wait(60) == 0


def test_a_stuck_daemon_holds_up_nothing_and_then_gets_each_event_once(unattended, shop):
    client, chat = unattended.start().client, Conversation(unattended, shop, has_transcript=False)
    client.memory_add("convention", "Use pnpm, never npm.", cwd=shop)
    client.evolve(LOCKED, fix="Stop the dev server.", cwd=shop)
    os.kill(unattended.process.pid, signal.SIGSTOP)
    try:
        unattended.environment["CORTEX_HOOK_SECONDS"] = "3"
        assert [chat.start(), chat.run("make seed", LOCKED), chat.compact()] == [""] * 3
    finally:
        os.kill(unattended.process.pid, signal.SIGCONT)
    unattended.environment["CORTEX_HOOK_SECONDS"] = "300"
    assert times_seen(unattended) == [2]
    assert "Use pnpm" in chat.prompt("Good morning")  # what nobody heard has not been told
    assert "Stop the dev server." in chat.run("make seed", LOCKED)


def test_events_wait_masked_for_a_daemon_that_is_down_and_keep_their_order(unattended, shop):
    chat = Conversation(unattended, shop, has_transcript=False)
    chat.prompt(f"We always use pnpm in this repo. My token is {SECRET} <private>narwhal</private>")
    chat.run(f"TOKEN={SECRET} make seed", f"{LOCKED}\n")
    chat.run("make stop-devserver")
    chat.edit(".env", "A=1", "A=narwhal")
    chat.run(f"TOKEN={SECRET} make seed")
    chat.answer("Done.")
    assert len(kept(unattended)) == 6
    assert (SECRET in str(kept(unattended)), "narwhal" in str(kept(unattended))) == (False, False)
    write(unattended.home / "events" / "0-garbled-x.json", "{")

    unattended.start().settle()
    assert "make stop-devserver" in unattended.client.fix(LOCKED, cwd=shop)["matches"][0]["fix"]
    assert (len(unattended.drawers(kind="convention")), kept(unattended)) == (1, [])


def test_many_hooks_at_once_start_one_daemon_and_each_counts_once(unattended, shop):
    unattended.start().client.evolve(LOCKED, fix="Stop the dev server.", cwd=shop)
    unattended.kill()
    del unattended.environment["CORTEX_AUTOSTART"]
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda _: Conversation(unattended, shop).run("make seed", LOCKED), range(12)))
    eventually(unattended.pid)
    unattended.client.remine()
    assert times_seen(unattended) == [13]
    assert unattended.log().count('"started"') == 2


def test_a_hook_replaces_an_older_daemon(unattended, shop):
    record = unattended.start().home / "daemon.json"
    write(record, json.dumps({**json.loads(record.read_text()), "version": "0.0.1"}))
    chat = Conversation(unattended, shop, has_transcript=False)
    chat.prompt("We always use pnpm in this repo.", CORTEX_AUTOSTART=None)
    assert unattended.process.wait() == 0
    eventually(unattended.pid)
    chat.answer("Understood.")
    unattended.settle()
    assert len(unattended.drawers(kind="convention")) == 1


def test_a_palace_that_cannot_be_used_fails_no_hook(unattended, shop):
    chat = Conversation(unattended, shop)
    assert chat.prompt("Hello", CORTEX_HOME=str(write(shop / "a file", "")), CORTEX_AUTOSTART=None) == ""
    broken = write(shop / "palace" / "config.yaml", "search: [").parent
    assert chat.prompt("Hello", CORTEX_HOME=str(broken), CORTEX_AUTOSTART=None) == ""
    eventually(lambda: b"config.yaml" in b"".join(files_under(broken / "logs").values()))
    assert len(list((broken / "events").iterdir())) == 1


def test_an_event_of_a_newer_version_is_left_for_it(unattended):
    newer = write(unattended.home / "events" / "1-a-b.json", '{"format": 2}')
    with pytest.raises(CortexError, match="newer"):
        inbox.read(str(newer))
    unattended.start()
    eventually(lambda: "hook_event_failed" in unattended.log())
    assert newer.exists()


def test_an_event_outlives_its_hooks_deadline(unattended, shop):
    unattended.environment["CORTEX_HOOK_SECONDS"] = "0.001"
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda _: Conversation(unattended, shop).answer("Done."), range(20)))
    eventually(lambda: [path.suffix for path in unattended.home.glob("events/*")] == [".json"] * 20)


def test_what_a_killed_hook_had_written_is_applied(unattended, shop):
    chat = Conversation(unattended, shop, has_transcript=False)
    chat.prompt("We always use pnpm in this repo.")
    chat.answer("Understood.")
    with subprocess.Popen(["true"]) as gone:
        write(unattended.home / "events" / f"0-cut-short.json.{gone.pid}.tmp", "{")
    for path in list(unattended.home.glob("events/*.json")):
        path.rename(f"{path}.{gone.pid}.tmp")
    unattended.start()
    eventually(lambda: unattended.drawers(kind="convention") and not files_under(unattended.home / "events"))


def test_every_event_is_kept_and_only_so_many_conversations(palace, monkeypatch):
    monkeypatch.setattr("cortexd.dmn.jobs.prune._MAX_CONVERSATIONS", 2)
    for number in range(1100):
        inbox.put(palace.paths, inbox.QueuedEvent(EVENT, str(number), number))
    for number in range(5):
        conversations.save(palace.paths, str(number), conversations.ConversationState())
        os.utime(os.path.join(palace.paths.conversations, f"{number}.json"), (number, number))
    [paths] = inbox.waiting(palace.paths).values()
    assert [int(inbox.read(path).id) for path in paths] == list(range(1100))
    run_dmn(palace, "nightly")
    assert sorted(os.listdir(palace.paths.conversations)) == ["3.json", "4.json"]

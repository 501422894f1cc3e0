"""The records of a Codex rollout. No I/O.

Each message is there twice. Events hold what was said; response items hold what the model saw, instructions and all.
"""

import hashlib
import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from cortexd.agents import fields
from cortexd.agents.event import ToolAction, ToolStep, masked_action
from cortexd.agents.fields import Record, name_in, record_in, records_in, text_in
from cortexd.common.cleaning import clean
from cortexd.transcripts import authorship
from cortexd.transcripts.steps import both_ends, output_to_keep
from cortexd.transcripts.turns import TranscriptState, TranscriptTurn, words_in
from cortexd.wire import Outcome, Voice

_VOICES: dict[str, Voice] = {"usermessage": "user", "agentmessage": "agent"}
_CALLS = ("functioncall", "customtoolcall", "execcommandbegin", "filechange", "patchapplyend")
_RESULTS = ("commandexecution", "execcommandend", "functioncalloutput", "customtoolcalloutput")
_REPORT = re.compile(r"(?:.*\n){0,3}?(?:Exit code:|Process exited with code) (-?\d{1,9})\n(?:.*\n){0,3}?Output:\n")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


def recognises(record: Record) -> bool:
    return record.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in record


def _command_result(item: Record) -> tuple[object, str]:
    """A command's exit code and output. Each generation of Codex wraps them differently."""
    if "exit_code" in item:
        return item["exit_code"], text_in(item.get("aggregated_output")) or text_in(item.get("stderr"))
    output = words_in(item.get("output"))
    if report := _REPORT.match(output):
        return int(report[1]), output[report.end() :]
    with suppress(ValueError, RecursionError):
        if output.startswith('{"'):
            wrapped = json.loads(output)
            return record_in(wrapped.get("metadata")).get("exit_code"), text_in(wrapped.get("output"))
    return None, ""


def _begin(payload: Record, session: TranscriptState) -> None:
    session.conversation = session.conversation or name_in(payload.get("id"))
    session.branch = name_in(record_in(payload.get("git")).get("branch")) or session.branch
    session.is_delegated |= "subagent" in record_in(payload.get("source"))
    session.is_headless |= fields.is_headless(payload.get("source"))
    if not session.so_far:  # a fork starts with its own record, and then repeats its ancestors'
        session.origin = name_in(payload.get("forked_from_id")) or name_in(payload.get("id"))


def turns(record: Record, line: int, session: TranscriptState) -> Iterator[TranscriptTurn]:
    payload = record_in(record.get("payload"))
    if record.get("type") in ("session_meta", "turn_context"):
        session.move_to(payload.get("cwd"))
    if record.get("type") == "session_meta":
        _begin(payload, session)
    item = record_in(payload.get("item")) if payload.get("type") == "item_completed" else payload
    kind = text_in(item.get("type")).replace("_", "").lower()
    if record.get("type") == "event_msg" and kind in _VOICES:
        if kind == "usermessage":
            session.note_prompt(line)
        content = item.get("message") or item.get("content") or item.get("text")
        if text := authorship.without_boilerplate(words_in(content)):
            # Turns have no ids, and a fork gives them new times. What led up to one stays the same.
            session.so_far = hashlib.sha256(ascii((session.so_far, kind, text)).encode()).hexdigest()[:24]
            voice = "agent" if session.is_delegated else _VOICES[kind]
            yield from session.parts(voice, text, f"{session.origin} {session.so_far}", line, record.get("timestamp"))
    elif kind == "turnaborted":
        session.next_occasion = "interruption"
    elif kind == "threadrolledback" and isinstance(count := item.get("num_turns"), int):
        yield from session.rewind(count, line, record.get("timestamp"))
    elif kind in _CALLS or kind in _RESULTS:
        call = name_in(item.get("call_id") or item.get("id"))
        exit_code, output = _command_result(item) if kind in _RESULTS else (None, "")
        failure, identity = output.strip() if exit_code else "", f"{session.origin} {call}"
        kept = both_ends(clean(failure)) if exit_code else output_to_keep(output) if exit_code == 0 else None
        for step in _steps(item, kind, call or "", exit_code, kept):
            yield session.turn("tool", failure * bool(step.output), identity, line, record.get("timestamp"), step)


def _steps(item: Record, kind: str, call: str, exit_code: object, output: str | None) -> Iterator[ToolStep]:
    """The steps in an item. One call can be reported twice, and one patch can edit several files."""
    actions = [masked_action(action) for action in codex_actions(item)]
    if edits := [action for action in actions if action.file]:
        is_refused = item.get("success") is False or item.get("status") in ("failed", "declined")
        yield from (ToolStep(f"{call} {edit.file}", edit, "refused" if is_refused else "passed") for edit in edits)
    outcome: Outcome = "failed" if exit_code else "passed" if exit_code == 0 else "unknown"
    command = next((action for action in actions if action.command), None)
    if command or kind in _RESULTS:
        yield ToolStep(call, command, outcome if kind in _RESULTS else None, output)


def codex_actions(item: Record) -> Iterator[ToolAction]:
    given = item
    with suppress(ValueError, RecursionError):
        given = record_in(json.loads(item["arguments"])) if isinstance(item.get("arguments"), str) else item
    command = _shell_line(given.get("command") or given.get("cmd"))
    patch = text_in(given.get("input")) or command
    if "*** Begin Patch" in patch:
        _, *pieces = _PATCHED_FILE.split(patch)
        yield from map(_edit, pieces[::2], pieces[1::2])
    elif command:
        folder = text_in(given.get("workdir") or given.get("cwd")).removeprefix("file://")
        yield ToolAction(f"cd {shlex.quote(folder)} && {command}" if folder else command)
    else:
        listed = {text_in(change.get("path")): change for change in records_in(given.get("changes"))}
        for path, change in (listed or record_in(given.get("changes"))).items():
            yield _edit(path, text_in(record_in(change).get("unified_diff") or record_in(change).get("diff")))


def _shell_line(command: object) -> str:
    words = [text_in(word) for word in command] if isinstance(command, list) else []
    is_shell = len(words) == 3 and words[1] in ("-c", "-lc")
    return words[2] if is_shell else shlex.join(words) or text_in(command)


def _edit(path: str, diff: str) -> ToolAction:
    lines = [line for line in diff.split("\n") if not line.startswith(("+++ ", "--- "))]
    before, after = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
    return ToolAction("", path.strip(), before, after)

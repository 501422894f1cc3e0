"""The records of a Codex rollout. No I/O.

Most messages are there twice: as an event, and as a response item, among all else that the model saw. In code mode the
model calls one tool with JavaScript, and only the events tell which commands that ran.
"""

import hashlib
import shlex
from collections.abc import Iterator
from urllib.parse import unquote

from cortexd.agents import calls, claude_tools, fields
from cortexd.agents.event import ToolStep
from cortexd.agents.fields import Record, json_record_in, name_in, record_in, records_in, text_in
from cortexd.common.lazy_regex import regex
from cortexd.text import remotes
from cortexd.transcripts import authorship
from cortexd.transcripts.tool_turns import ToolTurns
from cortexd.transcripts.turns import TranscriptState, TranscriptTurn, short_hash, words_in
from cortexd.wire import Outcome, Voice

_VOICES: dict[str, Voice] = {"usermessage": "user", "agentmessage": "agent"}
_CALLS = ("functioncall", "customtoolcall", "execcommandbegin", "filechange", "patchapplyend")
_RESULTS = ("commandexecution", "execcommandend", "functioncalloutput", "customtoolcalloutput")
_OTHER_RECORDS = (
    "turn_context",
    "compacted",
    "world_state",
    "token_usage_record",
    "inter_agent_communication_metadata",
)
_SCRIPTS = ("exec", "js", "js_repl")
_REPORT = regex(
    r"(?:.*\n){0,3}?(?:(?:Exit code:|Process exited with code) (-?\d{1,9})|Process running with session ID (\d+))\n"
    r"(?:.*\n){0,3}?Output:\n"
)
_REFUSAL = regex(r"(?i).{0,200}?\b(?:blocked by|rejected|aborted|verification failed)\b")
_ADDED_BLOCK = regex(r"\s*(?:<([\w-]+)[^<>]*>(?:(?s:.*)</\1>)?\s*\Z|</image>|# AGENTS\.md |Warning: )")


def recognises(record: Record) -> bool:
    return record.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in record


def understands(record: Record) -> bool:
    return recognises(record) or record.get("type") in _OTHER_RECORDS


def locate(path: str, session: TranscriptState) -> None:
    """Its records say all."""


def _begin(payload: Record, session: TranscriptState) -> None:
    is_a_subagent = "subagent" in record_in(payload.get("source"))
    if not session.conversation:  # a fork starts with its own record, and then repeats its ancestors'
        parent = is_a_subagent and name_in(payload.get("session_id") or payload.get("parent_thread_id"))
        session.conversation = parent or name_in(payload.get("id"))
        session.remote = remotes.normalised(name_in(record_in(payload.get("git")).get("repository_url")) or "")
        session.is_forked = bool(payload.get("forked_from_id"))
        session.own_from = first if isinstance(first := payload.get("subagent_history_start_ordinal"), int) else 0
    session.branch = name_in(record_in(payload.get("git")).get("branch")) or session.branch
    session.is_delegated |= is_a_subagent
    session.is_headless |= fields.is_headless(payload.get("source"))
    if not session.so_far:
        session.origin = name_in(payload.get("forked_from_id")) or name_in(payload.get("id"))


def turns(record: Record, line: int, session: TranscriptState) -> Iterator[TranscriptTurn]:
    payload, shape, time = record_in(record.get("payload")), record.get("type"), record.get("timestamp")
    if shape in ("session_meta", "turn_context"):
        session.move_to(payload.get("cwd"))
    if shape == "session_meta":
        _begin(payload, session)
    if isinstance(ordinal := record.get("ordinal"), int) and ordinal < session.own_from:
        return
    item = record_in(payload.get("item")) if payload.get("type") == "item_completed" else payload
    kind = text_in(item.get("type")).replace("_", "").lower()
    if (shape == "event_msg" and kind in _VOICES) or kind == "message":
        yield from _message(*_said_in(item, kind, session), record, line, session)
    elif kind == "turnaborted":
        session.next_occasion = "interruption"
    elif kind == "threadrolledback" and isinstance(count := item.get("num_turns"), int):
        yield from session.rewind(count, line, time)
    elif kind in _CALLS or kind in _RESULTS:
        call = ToolTurns(session, name_in(item.get("call_id") or item.get("id")) or "", line, time)
        yield from _begun(item, call)
        yield from _ended(item, call) if kind in _RESULTS else ()


def _said_in(item: Record, kind: str, session: TranscriptState) -> tuple[str, str]:
    """A message's kind, as events name it, and its text. Of a response item, that is only what was said."""
    if kind in _VOICES:
        session.has_answer_events |= kind == "agentmessage"
        return kind, words_in(item.get("message") or item.get("content") or item.get("text"))
    blocks = records_in(item.get("content"))
    if item.get("role") == "user":
        return "usermessage", words_in([block for block in blocks if not _ADDED_BLOCK.match(words_in([block]))])
    return "agentmessage", words_in(blocks) if item.get("role") == "assistant" and not session.has_answer_events else ""


def _message(kind: str, said: str, record: Record, line: int, session: TranscriptState) -> Iterator[TranscriptTurn]:
    text = authorship.without_boilerplate(said)
    if not text and record["type"] != "event_msg":
        return
    shape, _, last = session.twin.partition(":")
    mark = short_hash((kind, "".join(text.split())))
    if mark == last and shape != record["type"]:
        session.twin = ""
        return
    session.twin = f"{record['type']}:{mark}"
    if kind == "usermessage":
        session.note_prompt(line)
    if text:
        # Turns have no ids, and a fork gives them new times. What led up to one stays the same.
        session.so_far = hashlib.sha256(ascii((session.so_far, kind, text)).encode()).hexdigest()[:24]
        if not (kind == "usermessage" and session.is_delegated and session.is_forked):  # its parent has those
            voice = "agent" if session.is_delegated else _VOICES[kind]
            yield from session.parts(voice, text, f"{session.origin} {session.so_far}", line, record.get("timestamp"))


def _begun(item: Record, call: ToolTurns) -> Iterator[TranscriptTurn]:
    """The actions in an item. One call can be reported twice, and one patch can edit several files."""
    given, session = json_record_in(item.get("arguments")) or item, call.session
    if item.get("name") == "request_user_input":
        session.question = call.call
    elif item.get("name") == "write_stdin":
        session.expect(call.call, f"polls-{short_hash(str(given.get('session_id')))}")
    elif item.get("name") not in _SCRIPTS and not session.has_seen(call.call):
        if (made := _calls_in(given)) and (patch := session.expected("patch")):  # nothing has said that it failed
            yield from call.ended(ToolStep(patch, None, "passed"))
        if made and made[0]["tool_name"] in claude_tools.EDITS:
            session.expect("patch", call.call.replace(" ", ""))
        yield from call.begun(made)
    if "changes" in item:
        is_refused = item.get("success") is False or item.get("status") in ("failed", "declined")
        yield from call.ended(ToolStep(call.call, None, "refused" if is_refused else "passed"))


def _ended(item: Record, call: ToolTurns) -> Iterator[TranscriptTurn]:
    """The outcome of a command. That of a slow one comes with a later call, which polls its process."""
    session, (code, process, output) = call.session, _result_in(item)
    if call.call == session.question:
        yield from _answers(output, call)
        return
    polled = session.expected(call.call)
    name = session.expected(polled) if polled else call.call
    session.expected(f"polls-{short_hash(str(item.get('process_id')))}")
    if name and process:
        session.expect(f"polls-{short_hash(process)}", name.replace(" ", ""))
    elif name:
        is_refused = item.get("status") == "declined" or (code is None and _REFUSAL.match(output))
        outcome: Outcome = "refused" if is_refused else "failed" if code else "passed" if code == 0 else "unknown"
        yield from call.ended(ToolStep(name, None, outcome, output if outcome in ("failed", "passed") else None))


def _answers(output: str, call: ToolTurns) -> Iterator[TranscriptTurn]:
    for entry in record_in(json_record_in(output).get("answers")).values():
        for answer in map(text_in, record_in(entry).get("answers") or ()):
            typed = answer.removeprefix("user_note: ")
            yield from call.answer(typed, "choice" if typed == answer else "answer")


def _result_in(item: Record) -> tuple[object, str | None, str]:
    """A command's exit code, or else its running process, and its output. Each generation of Codex has its form."""
    if "exit_code" in item:
        return item["exit_code"], None, text_in(item.get("aggregated_output")) or text_in(item.get("stderr"))
    output = words_in(item.get("output"))
    if report := _REPORT.match(output):
        return report[1] and int(report[1]), report[2], output[report.end() :]
    wrapped = json_record_in(output) if output.startswith('{"') else {}
    if "metadata" in wrapped:
        return record_in(wrapped["metadata"]).get("exit_code"), None, text_in(wrapped.get("output"))
    return None, None, output


def _calls_in(given: Record) -> list[Record]:
    command = _shell_line(given.get("command") or given.get("cmd"))
    if "*** Begin Patch" in (patch := text_in(given.get("input")) or command):
        return calls.patch(patch)
    if command:
        folder = text_in(given.get("workdir") or given.get("cwd"))
        return [calls.command(command, unquote(folder[7:]) if folder.startswith("file://") else folder)]
    listed = {text_in(change.get("path")): change for change in records_in(given.get("changes"))}
    changes = ((path, record_in(change)) for path, change in (listed or record_in(given.get("changes"))).items())
    return [_edit(path, change) for path, change in changes]


def _edit(path: str, change: Record) -> Record:
    if change.get("type") == "add" and "content" in change:
        return calls.edit(path, "", change["content"])
    return calls.diff(path, text_in(change.get("unified_diff") or change.get("diff")))


def _shell_line(command: object) -> str:
    words = [text_in(word) for word in command] if isinstance(command, list) else []
    is_shell = len(words) == 3 and words[1] in ("-c", "-lc")
    return words[2] if is_shell else shlex.join(words) or text_in(command)

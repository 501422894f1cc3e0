"""The events of a Copilot CLI session. Those of its subagents stand among them."""

import re
from collections.abc import Iterator

from cortexd.agents import calls, copilot, records
from cortexd.agents.fields import Record, name_in, record_in, text_in
from cortexd.common.checkouts import text_of
from cortexd.transcripts.tool_turns import ToolTurns
from cortexd.transcripts.turns import Occasion, TranscriptState, TranscriptTurn, short_hash
from cortexd.wire import Voice

_SUBJECTS = "abort agent assistant command hook mcp model permission sandbox session skill subagent system tool".split()
_HEADLESS = "You are running in non-interactive mode"
_HEAD_BYTES = 2**18
_KINDS = {"bash": "shell", "powershell": "shell", "read_bash": "reader", "read_powershell": "reader", "ask_user": "ask"}


def recognises(record: Record) -> bool:
    return record.get("type") in ("session.start", "user.message", "assistant.message") and "data" in record


def understands(record: Record) -> bool:
    return recognises(record) or text_in(record.get("type")).partition(".")[0] in _SUBJECTS


def locate(path: str, session: TranscriptState) -> None:
    """Only the system message tells a headless run, and it may come after the first prompt."""
    first = re.search(r'"type": ?"system\.message".{0,400}', text_of("/", path, _HEAD_BYTES))
    session.is_headless = bool(first and _HEADLESS in first[0])


def turns(record: Record, line: int, session: TranscriptState) -> Iterator[TranscriptTurn]:
    kind, data, time = text_in(record.get("type")), record_in(record.get("data")), record.get("timestamp")
    identity, text = name_in(record.get("id")) or f"{session.conversation} {line}", text_in(data.get("content"))
    session.is_delegated = bool(record.get("agentId") or data.get("parentToolCallId"))
    if kind in ("session.start", "session.resume", "session.context_changed"):
        context = record_in(data.get("context")) or data
        session.conversation = session.origin = session.conversation or name_in(data.get("sessionId"))
        session.branch = name_in(context.get("branch")) or session.branch
        session.move_to(context.get("cwd"))
    elif kind == "system.message" and not session.is_delegated:
        session.is_headless = _HEADLESS in text[:300]
    elif kind == "user.message" and not session.is_delegated:
        session.note_prompt(line, short_hash(identity))
        source = text_in(data.get("source")) or "user"
        voice: Voice = "user" if source == "user" and not data.get("isAutopilotContinuation") else "script"
        occasion: Occasion | None = "queued" if data.get("delivery") in ("steering", "queued") else None
        parts = session.parts(voice, text, identity, line, time, occasion)
        yield from (part._replace(is_searchable=not source.startswith("skill")) for part in parts)
    elif kind == "assistant.message":
        yield from session.parts("agent", text, identity, line, time)
    elif kind == "abort":
        session.next_occasion = "interruption"
    elif kind == "session.snapshot_rewind":
        yield from session.rewind(session.prompts_since(short_hash(data.get("upToEventId"))), line, time)
    elif kind.startswith("tool.execution_") and (call := name_in(data.get("toolCallId"))):
        yield from _of_a_call(kind, data, ToolTurns(session, call, line, time, is_anonymous=True))


def _of_a_call(kind: str, data: Record, call: ToolTurns) -> Iterator[TranscriptTurn]:
    if kind == "tool.execution_start":
        tool = text_in(data.get("toolName")).lower()
        if (made := copilot.calls_of(tool, data.get("arguments"))) or tool in _KINDS:
            call.session.expect(call.call, _KINDS.get(tool, "other"))
        yield from call.begun(made)
    elif kind == "tool.execution_complete":
        tool, text = call.session.expected(call.call) or "", text_in(record_in(data.get("result")).get("content"))
        if data.get("success") is False:
            yield from call.ended(records.outcome_in(calls.REFUSED, call.call))
            yield from call.rejection(text_in(record_in(data.get("error")).get("message")))
        elif tool == "ask" and text.startswith("User "):
            lead, _, answer = text.partition('\n\nTool "')[0].partition(": ")
            yield from call.answer(answer, "answer" if lead == "User responded" else "choice")
        elif tool:
            shell, code, output = copilot.shell_report(text)
            code = record_in(data.get("shellExecution")).get("exitCode", code)
            if tool != "reader":
                ending = copilot.ending_of(shell, code, output) if tool == "shell" else calls.DONE
                yield from call.ended(records.outcome_in(ending, call.call))
            elif code is not None:
                yield from call.finished([calls.task_exited(shell, code, output)])

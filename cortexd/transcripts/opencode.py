"""The sessions and messages of OpenCode, as its database and its export both have them. No I/O."""

from collections.abc import Iterator

from cortexd.agents import calls, opencode
from cortexd.agents.fields import Record, name_in, record_in, records_in, text_in
from cortexd.transcripts.tool_turns import ToolTurns
from cortexd.transcripts.turns import TranscriptState, TranscriptTurn

_PARTS = "agent compaction file patch reasoning retry snapshot step-finish step-start subtask text tool".split()


def state_of(info: Record) -> TranscriptState:
    """The state at the start of a session. `opencode run` shows in that the agent may ask no question."""
    own, parent = name_in(info.get("id")), name_in(info.get("parentID"))
    session = TranscriptState("opencode", parent or own, own, is_delegated=bool(parent))
    rules = ((rule.get("permission"), rule.get("action")) for rule in records_in(info.get("permission")))
    session.is_headless = not parent and ("question", "deny") in rules
    session.move_to(info.get("directory"))
    return session


def not_understood(info: Record, parts: list[Record]) -> int:
    return (info.get("role") not in ("user", "assistant")) + sum(part.get("type") not in _PARTS for part in parts)


def turns(info: Record, parts: list[Record], line: int, session: TranscriptState) -> Iterator[TranscriptTurn]:
    message = name_in(info.get("id")) or f"{session.origin} {line}"
    time = record_in(info.get("time")).get("created")
    if info.get("role") == "user" and not session.is_delegated:
        yield from session.parts("user", opencode.typed_in(parts, is_headless=session.is_headless), message, line, time)
    elif info.get("role") == "assistant" and not info.get("summary"):
        yield from session.parts("agent", opencode.typed_in(parts, is_headless=False), message, line, time)
        for part in (part for part in parts if part.get("type") == "tool"):
            yield from _of_a_call(part, ToolTurns(session, name_in(part.get("callID")) or message, line, time))
    if record_in(info.get("error")).get("name") == "MessageAbortedError":
        session.next_occasion = "interruption"


def _of_a_call(part: Record, call: ToolTurns) -> Iterator[TranscriptTurn]:
    tool, state = part.get("tool"), record_in(part.get("state"))
    given, common = record_in(state.get("input")), {"tool_use_id": call.call}
    if state.get("status") == "completed":
        yield from call.finished(opencode.finished(tool, given, state, common))
    else:
        yield from call.finished(calls.ended(opencode.calls_of(tool, given), calls.REFUSED, common))
        yield from call.rejection(text_in(state.get("error")))

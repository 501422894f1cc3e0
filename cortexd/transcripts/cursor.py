"""The records of a Cursor transcript. They have no ids, no times, no folder and no results of tools."""

import os
import re
from collections.abc import Iterator

from cortexd.agents import cursor
from cortexd.agents.fields import Record, name_in, record_in, records_in
from cortexd.agents.folder_names import folder_named, folders_mentioned
from cortexd.transcripts.tool_turns import ToolTurns
from cortexd.transcripts.turns import TranscriptState, TranscriptTurn, words_in


def recognises(record: Record) -> bool:
    has_content = "content" in record_in(record.get("message"))
    return record.get("role") in ("user", "assistant") and has_content and "type" not in record


def understands(record: Record) -> bool:
    return recognises(record) or record.get("type") == "turn_ended"


def locate(path: str, session: TranscriptState) -> None:
    """A transcript lies at PROJECT/agent-transcripts/ID/ID.jsonl, and a subagent's in ID/subagents."""
    project, is_in_place, below = path.rpartition("/agent-transcripts/")
    session.origin = name_in(os.path.basename(path).partition(".")[0])
    session.conversation = name_in(below.partition("/")[0].partition(".")[0]) if is_in_place else session.origin
    session.is_delegated = bool(is_in_place) and "/subagents/" in below
    if is_in_place:
        name = _slug(os.path.basename(project))
        mentioned = (folder for folder in folders_mentioned(path) if _slug(folder) == name)
        session.move_to(next(mentioned, None) or folder_named(name, _slug))


def _slug(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", path).strip("-")


def turns(record: Record, line: int, session: TranscriptState) -> Iterator[TranscriptTurn]:
    content, identity = record_in(record.get("message")).get("content"), f"{session.origin} {line}"
    text = words_in(content)
    if record.get("role") == "user" and not session.is_delegated:
        _, is_wrapped, query = text.partition("<user_query>")  # all around it is Cursor's
        typed = (query.rpartition("</user_query>")[0] or query) if is_wrapped else text
        yield from session.parts("user", typed, identity, line, None)
    elif record.get("role") == "assistant":
        yield from session.parts("agent", text.strip().removesuffix("[REDACTED]"), identity, line, None)  # its thinking
        for number, block in enumerate(records_in(content)):
            edits = cursor.calls_of(block.get("name"), block.get("input"))
            yield from ToolTurns(session, f"{line} {number}", line, None).begun(edits)

"""The records of a Gemini CLI session. A message is written anew, under its id, each time it changes."""

import hashlib
import os
from collections.abc import Iterator

from cortexd.agents import calls, gemini
from cortexd.agents.fields import Record, json_record_in, name_in, record_in, records_in, text_in
from cortexd.agents.folder_names import folders_mentioned
from cortexd.common.checkouts import text_of
from cortexd.transcripts.tool_turns import ToolTurns
from cortexd.transcripts.turns import TranscriptState, TranscriptTurn, short_hash


def recognises(record: Record) -> bool:
    return "sessionId" in record and "projectHash" in record


def understands(record: Record) -> bool:
    is_a_message = record.get("type") in ("user", "gemini", "info", "error", "warning")
    return is_a_message or recognises(record) or any(key in record for key in ("$set", "$patch", "$rewindTo"))


def locate(path: str, session: TranscriptState) -> None:
    """No record names the folder. A session lies in PROJECT/chats, and a subagent's in a folder of its parent's."""
    project, is_in_chats, below = path.rpartition("/chats/")
    if is_in_chats:
        session.conversation = name_in(below.rpartition("/")[0])
        session.move_to(text_of(project, ".project_root") or _folder_of(project, path))


def _folder_of(project: str, path: str) -> str | None:
    """The folder that projects.json has for a project. Older ones are named by the hash of their path."""
    tmp, name = os.path.split(project)
    known = record_in(json_record_in(text_of(os.path.dirname(tmp), "projects.json", 2**22)).get("projects"))
    if listed := next((folder for folder, its_name in known.items() if its_name == name), None):
        return listed
    folders = (*known, *folders_mentioned(path))
    return next((one for one in folders if hashlib.sha256(one.encode(errors="replace")).hexdigest() == name), None)


def turns(record: Record, line: int, session: TranscriptState) -> Iterator[TranscriptTurn]:
    kind, time, message = record.get("type"), record.get("timestamp"), name_in(record.get("id")) or str(line)
    if recognises(record):
        session.origin, session.is_delegated = name_in(record["sessionId"]), record.get("kind") == "subagent"
        session.conversation = (session.is_delegated and session.conversation) or session.origin
    elif "$rewindTo" in record:
        yield from session.rewind(session.prompts_since(short_hash(record["$rewindTo"])), line, time)
    elif kind == "info" and text_in(record.get("content")).startswith("Request cancelled"):
        session.next_occasion = "interruption"
    elif kind == "gemini" or (kind == "user" and not session.is_delegated):
        text = _text_of(record.get("displayContent") or record.get("content"))
        if text and not session.has_seen(message, text):
            if kind == "user":
                session.note_prompt(line, short_hash(message))
            yield from session.parts("user" if kind == "user" else "agent", text, message, line, time)
    for call in records_in(record.get("toolCalls")):
        name, status = name_in(call.get("id")) or message, call.get("status")
        if status in ("success", "error", "cancelled") and not session.has_seen(name):
            yield from ToolTurns(session, name, line, call.get("timestamp") or time, True).finished(_finished(call))


def _text_of(content: object) -> str:
    parts = (text_in(part.get("text")) for part in records_in(content) if not part.get("thought"))
    return text_in(content) or "".join(parts)


def _finished(call: Record) -> list[Record]:
    tool, given = call.get("name"), record_in(call.get("args"))
    responses = (record_in(part.get("functionResponse")).get("response") for part in records_in(call.get("result")))
    response = record_in(next(responses, None))
    output = text_in(response.get("output") or response.get("error")).partition("<hook_context>")[0]
    if tool == "ask_user":
        questions, answers = records_in(given.get("questions")), record_in(json_record_in(output).get("answers"))
        said = {text_in(one.get("question")): text_in(answers.get(str(at))) for at, one in enumerate(questions)}
        return [calls.answered(questions, said)]
    ending = gemini.ending_of(tool, given, {"llmContent": output, "error": call["status"] != "success"})
    return calls.ended(gemini.calls_of(tool, given), ending, {})

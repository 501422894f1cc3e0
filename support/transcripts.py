"""Transcripts and exports, in the shapes that their programs write."""

import io
import json
import zipfile
from datetime import UTC, datetime

BEGAN = 1_740_000_000


def time_of(number):
    return datetime.fromtimestamp(BEGAN + 60 * number, UTC).isoformat().replace("+00:00", ".123Z")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode() if isinstance(text, str) else text)
    return path


def claude(role, content, number, **fields):
    if role == "assistant" and isinstance(content, str):
        content = [{"type": "text", "text": content}]
    record = {"type": role, "uuid": f"u{number}", "sessionId": "s1", "timestamp": time_of(number), "cwd": "/srv/shop"}
    return record | {"isSidechain": False, "message": {"role": role, "content": content}} | fields


def tool_result(output, number, **block):
    return claude("user", [{"type": "tool_result", "tool_use_id": "t1", "content": output, **block}], number)


def codex(kind, number, **payload):
    return {"timestamp": time_of(number), "type": kind, "payload": payload}


def codex_turn(role, text, number):
    """Twice, as Codex has it."""
    event = "user_message" if role == "user" else "agent_message"
    return [
        codex("response_item", number, type="message", role=role, content=[{"type": "input_text", "text": text}]),
        codex("event_msg", number, type=event, message=text),
    ]


def chatgpt(name, texts, began=0):
    """The user and the assistant take turns."""
    mapping, last = {"root": {"id": "root", "parent": None, "children": [], "message": None}}, "root"
    for number, text in enumerate(texts):
        message = {
            "author": {"role": "assistant" if number % 2 else "user"},
            "create_time": BEGAN + 60.0 * (began + number),
            "content": {"content_type": "text", "parts": [text]},
        }
        key = f"{name}-{number}"
        mapping[key] = {"id": key, "parent": last, "children": [], "message": message}
        mapping[last]["children"].append(last := key)
    return {"id": name, "title": name, "create_time": BEGAN, "current_node": last, "mapping": mapping}


def claude_ai(name, texts, began=0):
    messages = [
        {
            "uuid": f"{name}-{number}",
            "sender": "assistant" if number % 2 else "human",
            "created_at": time_of(began + number),
            "text": "",
            "content": [{"type": "text", "text": text}],
        }
        for number, text in enumerate(texts)
    ]
    return {"uuid": name, "name": name, "chat_messages": messages}


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return packed.getvalue()


def claude_work(session, steps, first=0):
    """Each step is a command that passes, a command with the output of its failure, or an edit's input."""
    records = []
    for number, step in enumerate(steps, first):
        command, output = step if isinstance(step, tuple) else (step, None)
        name, given = ("Edit", step) if isinstance(step, dict) else ("Bash", {"command": command})
        call = {"type": "tool_use", "id": f"{session}-t{number}", "name": name, "input": given}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": "ok"}
        if output:
            result |= {"is_error": True, "content": f"Exit code 1\n{output}"}
        for role, block in (("assistant", call), ("user", result)):
            records.append(claude(role, [block], number, sessionId=session, uuid=f"{session}-{role}-{number}"))
    return records

"""Cuts an event down to what cortexd uses. A tool's output, and the files that it wrote, go no further."""

from cortexd.common import quick_json
from cortexd.common.limits import MAX_EVENT_BYTES, MAX_EVENT_FIELD_CHARS, MAX_PATH_CHARS

_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "PreCompact", "Stop", "SessionEnd")
_FIELDS = (
    *("hook_event_name", "session_id", "agent_id", "transcript_path", "cwd", "source", "prompt"),
    *("last_assistant_message", "tool_name", "tool_use_id", "error", "is_interrupt"),
)
_INPUT = ("command", "file_path", "notebook_path", "old_string", "new_string")
_RESPONSE = ("interrupted", "backgroundTaskId", "returnCodeInterpretation")
_MOST_EDITS = 20
_EDITED_TEXT = ("old_string", "new_string", "edits")

REFUSED_FOR_GOOD = ("invalid", "too_large", "internal")
"""An event that fails for one of these reasons is not worth keeping."""


def _picked(record: object, names: tuple[str, ...], most: int) -> dict[str, object]:
    """A long text loses its end. Cut elsewhere, it could lose the tag that makes the rest private."""
    found = {name: record.get(name) for name in names} if isinstance(record, dict) else {}
    texts = {name: value[:most] for name, value in found.items() if isinstance(value, str)}
    return {**texts, **{name: value for name, value in found.items() if value is True}}


def essentials(content: bytes) -> dict[str, object] | None:
    """None for whatever is not one of the events."""
    try:
        raw = quick_json.loads(content)
    except (ValueError, RecursionError):
        return None
    event = _picked(raw, _FIELDS, MAX_EVENT_FIELD_CHARS)
    if event.get("hook_event_name") not in _EVENTS or not event.get("session_id"):
        return None
    if isinstance(given := raw.get("tool_input"), dict):
        event["tool_input"] = kept = _picked(given, _INPUT, MAX_EVENT_FIELD_CHARS // 4)
        if isinstance(edits := given.get("edits"), list):
            kept["edits"] = [_picked(edit, _INPUT, MAX_PATH_CHARS) for edit in edits[:_MOST_EDITS]]
        event["tool_response"] = _picked(raw.get("tool_response"), _RESPONSE, MAX_PATH_CHARS)
        if "<private" in str(_picked(raw.get("tool_response"), ("originalFile",), MAX_EVENT_BYTES)).lower():
            event["tool_input"] = _unquoted(kept)
    return event


def _unquoted(edit: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in edit.items() if name not in _EDITED_TEXT}


def without_private_edit(event: dict[str, object]) -> dict[str, object]:
    """For an event that is kept or sent away. The daemon that takes one at once looks at the file itself."""
    if isinstance(edit := event.get("tool_input"), dict) and (path := edit.get("file_path")):
        from cortexd.common.masking.edits import may_quote

        if not may_quote(path, str(edit.get("new_string", "")), str(event.get("cwd", "/"))):
            return {**event, "tool_input": _unquoted(edit)}
    return event

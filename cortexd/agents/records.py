"""The one shape in which hook events are sent and queued. Hooks load this file, so it imports where it needs to.

It is Claude Code's, which the socket's `hook` method has always taken. Each other agent's module translates to it.
"""

from cortexd import agents
from cortexd.agents import claude_tools as tools
from cortexd.agents.base import Agent
from cortexd.agents.fields import Record, is_headless, name_in, path_in, picked, record_in, text_in
from cortexd.common import limits
from cortexd.common.errors import CortexError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cortexd.agents.event import HookEvent, Moment, ToolStep

CONVERSATION, FOLDER, TRANSCRIPT, PATH = "session_id", "cwd", "transcript_path", "file_path"
TEXTS = ("prompt", "last_assistant_message", "error", "command", "old_string", "new_string", "call", "typed")
"""The fields, at any depth, that hold free text and so must be masked."""
OUTPUT = "stdout"
"""The field, at any depth, with the output of a run that did not fail. It is masked, and never written to disk."""
PROBE = "cortexd_probe"
"""The field of the event with which `health` tries a hook, and of the hook's answer."""

MOMENTS: "dict[str, Moment]" = {
    "SessionStart": "start",
    "SubagentStart": "delegation",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "call",
    "PostToolUse": "step",
    "PostToolUseFailure": "step",
    "Stop": "pause",
    "PreCompact": "pause",
    "SessionEnd": "end",
}
_FIELDS = (
    *("hook_event_name", "session_id", "agent_id", "transcript_path", "cwd", "source", "prompt", "entrypoint"),
    *("last_assistant_message", "tool_name", "tool_use_id", "error", "is_interrupt", "is_unheard"),
)
_INPUT_FIELDS = ("command", "file_path", "notebook_path", "old_string", "new_string", tools.UNCONFINED)
_MAX_EDITS = 20


def of(agent: Agent, raw: object, *, is_attended: bool = False) -> list[Record] | None:
    """The parts of an agent's event that cortexd uses, or None for an event that is not understood."""
    try:
        translated = agent.translate(record_in(raw))
    except (TypeError, ValueError, AttributeError, KeyError, RecursionError):  # a field has changed its type
        return None
    if translated is None:
        return None
    records = [{**_trimmed(one), "agent": agent.name} for one in translated[:_MAX_EDITS]]
    for record in records if is_attended else ():
        record.pop("entrypoint", None)
    return records if all(one.get("hook_event_name") in MOMENTS and one.get(CONVERSATION) for one in records) else None


def _without_edited_text(edit: Record) -> Record:
    return {name: value for name, value in edit.items() if name not in ("old_string", "new_string", "edits")}


def _trimmed(raw: Record) -> Record:
    record, response = picked(raw, _FIELDS, limits.MAX_EVENT_FIELD_CHARS), raw.get("tool_response")
    if isinstance(given := raw.get("tool_input"), dict):
        record["tool_input"] = kept = picked(given, _INPUT_FIELDS, limits.MAX_EVENT_FIELD_CHARS // 4)
        if isinstance(edits := given.get("edits"), list):
            kept["edits"] = [picked(edit, _INPUT_FIELDS, limits.MAX_PATH_CHARS) for edit in edits[:_MAX_EDITS]]
        record["tool_response"] = tools.trimmed_response(record.get("tool_name"), response)
        if call := tools.call_of(record.get("tool_name"), given):
            record["tool_input"] = {"call": call}
        is_private = "<private" in text_in(record_in(response).get("originalFile")).lower()
        if is_private or (record.get("hook_event_name") == "PreToolUse" and edited_file(record)):
            record["tool_input"] = _without_edited_text(kept)
    return record


def without_private_edit(record: Record) -> Record:
    """The event without the text of its edit, if the file on disk shows that text to be private."""
    if path := (edit := record_in(record.get("tool_input"))).get(PATH):
        from cortexd.common.masking.edits import may_quote

        if not may_quote(path, str(edit.get("new_string", "")), str(record.get(FOLDER, "/"))):
            return {**record, "tool_input": _without_edited_text(edit)}
    return record


def edited_file(record: Record) -> str | None:
    given = record_in(record.get("tool_input")) if record.get("tool_name") in tools.EDITS else {}
    return text_in(given.get(PATH) or given.get("notebook_path")).replace("\0", "") or None


def moment_of(record: Record) -> "Moment":
    return MOMENTS[record["hook_event_name"]]


def may_hide_a_failure(record: Record) -> bool:
    """Whether the event's command goes through a pipe, ran in the background, or has no exit code."""
    command = text_in(record_in(record.get("tool_input")).get("command"))
    return (
        "|" in command
        or tools.NO_CODE in record_in(record.get("tool_response"))
        or record.get("tool_name") in tools.TASK_READERS
    )


def agent_of(record: Record) -> Agent:
    return agents.named(record["agent"] if record.get("agent") in agents.NAMES else agents.DEFAULT)


def read(record: Record, event_id: str) -> "HookEvent | None":
    """Converts a record to the daemon's type, or returns None for an event that is not understood."""
    from cortexd.agents.event import HookEvent

    name, conversation = text_in(record.get("hook_event_name")), name_in(record.get(CONVERSATION))
    if not (name and conversation):
        advice = "Pass it as the agent gave it."
        raise CortexError("invalid", f"An event needs a hook_event_name and a session_id. {advice}")
    if name not in MOMENTS:
        return None
    moment, source, prompt = MOMENTS[name], text_in(record.get("source")), text_in(record.get("prompt"))
    step, output_file = (step_in(record, event_id), None) if moment == "step" else tools.task_in_prompt(prompt)
    is_a_command = moment == "call" and record.get("tool_name") in tools.SHELLS
    is_scheduled = source in ("system", "poll_event") or source.endswith("_wakeup")
    agent = agent_of(record)
    return HookEvent(
        agent=agent,
        moment=moment,
        conversation=conversation,
        subagent=name_in(record.get("agent_id")) or (event_id if moment == "delegation" else None),
        folder=path_in(record.get(FOLDER)),
        project=path_in(record.get("project")),
        transcript=path_in(record.get(TRANSCRIPT)),
        voice="agent" if not prompt else "script" if is_scheduled else "user",
        text=prompt or text_in(record.get("last_assistant_message")),
        is_headless=is_headless(record.get("entrypoint")),
        step=step and step._replace(is_anonymous=not agent.names_its_calls),
        can_hear=not record.get("is_unheard"),
        is_new=moment == "start" and source == "new",
        wipes_context=source in ("compact", "clear") or (name == "PreCompact" and not agent.starts_after_compaction),
        command=text_in(record_in(record.get("tool_input")).get("command")) if is_a_command else "",
        file=edited_file(record),
        output_file=output_file,
        answers=tools.typed_answers(record.get("tool_name"), record_in(record.get("tool_response"))),
    )


def step_in(record: Record, default_id: str) -> "ToolStep | None":
    """The finished tool call of a record."""
    from cortexd.agents.event import ToolAction, masked_action

    tool, details = record.get("tool_name"), record_in(record.get("tool_response"))
    step = outcome_in(record, name_in(record.get("tool_use_id")) or default_id)
    if tool in tools.TASK_READERS:
        return tools.task_in_result(_output_in(record) or "", details)
    if not (action := tools.action_of(tool, record_in(record.get("tool_input")))):
        return None
    is_private = tools.edits_a_private_file(details)
    return step._replace(action=masked_action(ToolAction(file=action.file) if is_private else action))


def outcome_in(record: Record, call: str) -> "ToolStep":
    details = record_in(record.get("tool_response"))
    step = tools.result_of(call, _output_in(record), details, is_error=_is_a_failure(record))
    return step._replace(outcome="refused", output=None) if record.get("is_interrupt") else step


def _is_a_failure(record: Record) -> bool:
    return bool(record["hook_event_name"] == "PostToolUseFailure")


def _output_in(record: Record) -> str | None:
    details = record_in(record.get("tool_response"))
    output = text_in(record.get("error")) if _is_a_failure(record) else tools.output_in(details)
    return output and output[: limits.MAX_TEXT_CHARS]

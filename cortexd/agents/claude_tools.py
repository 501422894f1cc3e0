"""Claude Code's tools: what a call does, and how it ended. Hooks load this file, so it imports where it needs to."""

from cortexd.agents.fields import Record, name_in, path_in, picked, record_in, records_in, text_in
from cortexd.common import limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cortexd.agents.event import ToolAction, ToolStep

SHELLS = ("Bash", "PowerShell")
EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
SUBAGENTS = ("Task", "Agent")
TASK_READERS = ("TaskOutput", "BashOutput")
OTHERS = ("Skill", "SlashCommand", "WebFetch", "mcp__.*")
"""The tools that are no command, and whose failure can come back."""

QUESTION = "AskUserQuestion"
UNCONFINED = "dangerouslyDisableSandbox"
NO_CODE = "exitCodeUnknown"
"""Our own flag, for the agents that may not say how a command ended."""
REFUSED = "The user doesn't want"
_COMPLAINT = "<tool_use_error>"
_DENIALS = (
    *(REFUSED, "[Request interrupted", "Permission to use", "Permission for this", "Claude requested permissions"),
    *("PreToolUse:", "Hook PreToolUse", "Blocked by ", "Execution stopped by", "This command requires approval"),
)
_UNSURE_FLAGS = ("interrupted", "backgroundTaskId", "returnCodeInterpretation")
_IN_BACKGROUND = "Command running in background with ID: "
_ARGUMENT_CHARS = 80
_MAX_ARGUMENTS = 8


def call_of(tool: object, given: Record) -> str:
    """A call of one of `OTHERS`, as its name and its short arguments, one a line."""
    name = text_in(tool)
    if not (name in OTHERS or name.startswith("mcp__")) or "cortex" in name:
        return ""
    if trimmed := text_in(given.get("call")):
        return trimmed
    short = {key: str(value) for key, value in given.items() if isinstance(value, str | int)}
    named = [f"{key}={value}" for key, value in short.items() if len(value) <= _ARGUMENT_CHARS and "\n" not in value]
    return "\n".join([name, *([short["skill"]] if "skill" in short else named[:_MAX_ARGUMENTS])])


def action_of(tool: object, given: Record) -> "ToolAction | None":
    """What a tool call does, or None for a tool that only reads."""
    from cortexd.agents.event import ToolAction

    if tool in SHELLS:
        command = text_in(given.get("command"))
        return ToolAction(command, is_unconfined=given.get(UNCONFINED) is True) if command else None
    if tool in EDITS:
        edits = records_in(given.get("edits")) or [given]
        before, after = ("\n".join(text_in(edit.get(side)) for edit in edits) for side in ("old_string", "new_string"))
        return ToolAction("", text_in(given.get("file_path") or given.get("notebook_path")), before, after)
    if call := call_of(tool, given):
        return ToolAction(call, is_tool=True)
    return ToolAction() if tool in SUBAGENTS else None


def output_in(details: Record) -> str | None:
    task = record_in(details.get("task"))
    streams = [
        text for text in (details.get("stdout"), details.get("stderr"), task.get("output")) if isinstance(text, str)
    ]
    return "\n".join(filter(None, streams)) if streams else None


def trimmed_response(tool: object, response: object) -> Record:
    details = record_in(response)
    kept = picked(details, (*_UNSURE_FLAGS, NO_CODE), limits.MAX_PATH_CHARS)
    if tool in (*SHELLS, *TASK_READERS) and (output := output_in(details)) is not None:
        kept["stdout"] = output[: limits.MAX_EVENT_FIELD_CHARS]
    if typed := typed_answers(tool, details):
        kept["typed"] = "\n\n".join(typed)[: limits.MAX_EVENT_FIELD_CHARS]
    if task := record_in(details.get("task")):
        kept["task"] = picked(task, ("task_id", "status"), limits.MAX_PATH_CHARS)
    return kept


def result_of(call: str, output: str | None, details: Record, *, is_error: bool) -> "ToolStep":
    from cortexd.agents.event import ToolStep

    text = (output or "").lstrip()
    if is_error and text.startswith(_COMPLAINT):
        complaint = text.removeprefix(_COMPLAINT).partition("</tool_use_error>")[0]
        return ToolStep(
            call, None, "refused", None if complaint.startswith((*_DENIALS, "Sibling", "Cancel")) else complaint
        )
    if is_error:
        return ToolStep(call, None, "refused") if text.startswith(_DENIALS) else ToolStep(call, None, "failed", text)
    named = text.removeprefix(_IN_BACKGROUND).partition(".")[0] if text.startswith(_IN_BACKGROUND) else None
    if named or any(map(details.get, _UNSURE_FLAGS)):
        return ToolStep(call, None, "unknown", task=name_in(details.get("backgroundTaskId")) or name_in(named))
    if details.get(NO_CODE):
        return ToolStep(call, None, "unknown", output or None)
    is_a_file = bool(details) and "stdout" not in details
    return ToolStep(call, None, "passed", None if is_a_file else output)


def _element(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]


def _ended_task(task: object, status: object, output: str | None) -> "ToolStep | None":
    from cortexd.agents.event import ToolStep

    if not (name := name_in(task)) or status not in ("failed", "completed"):
        return None
    return ToolStep(name, None, "failed" if status == "failed" else "passed", output)


def task_in_result(output: str, details: Record) -> "ToolStep | None":
    """The end of a background command, from the tool that reads its output."""
    if output.startswith("<retrieval_status>"):
        return _ended_task(_element(output, "task_id"), _element(output, "status"), _element(output, "output"))
    task = record_in(details.get("task"))
    return _ended_task(task.get("task_id"), task.get("status"), output or None)


def task_in_prompt(prompt: str) -> "tuple[ToolStep | None, str | None]":
    """The end of a background command, from the notice that comes as a prompt, and the file with its output."""
    if not prompt.lstrip().startswith("<task-notification>") or _element(prompt, "summary").startswith("Agent"):
        return None, None
    path = path_in(_element(prompt, "output-file").strip())
    step = _ended_task(_element(prompt, "task-id"), _element(prompt, "status"), _element(prompt, "result") or None)
    return step, path if step and path and (path.endswith(".output") or step.id in path.rpartition("/")[2]) else None


def answers_in(output: str, details: Record) -> list[tuple[str, str, bool]]:
    """Each question of `QUESTION` with the user's answer, and whether that was one of the agent's options."""
    import re

    quoted = re.findall(r'(?s)"(.{1,2000}?)"="(.*?)"(?:\s?user notes: .*?)?(?=, "|\. You can now|\Z)', output[:20_000])
    options = (option for one in records_in(details.get("questions")) for option in records_in(one.get("options")))
    labels, pairs = {text_in(option.get("label")) for option in options}, record_in(details.get("answers")).items()
    said = ((question, text_in(answer).strip()) for question, answer in pairs or quoted)
    return [(asked, one, one in labels or one.endswith("(Recommended)")) for asked, one in said if one]


def typed_answers(tool: object, details: Record) -> tuple[str, ...]:
    """The answers in the user's own words, from a whole or a trimmed response."""
    if tool != QUESTION:
        return ()
    typed = [text_in(details.get("typed")), *(one for _, one, is_chosen in answers_in("", details) if not is_chosen)]
    return tuple(filter(None, typed))


def edits_a_private_file(details: Record) -> bool:
    from cortexd.common.masking.private import has_hidden_section

    return "<" in (content := text_in(details.get("originalFile"))) and has_hidden_section(content)

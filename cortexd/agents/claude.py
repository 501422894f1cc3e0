"""Claude Code. Each of its hooks loads this file, so what only the daemon needs is imported where it is used."""

import os

from cortexd.agents import claude_tools as tools
from cortexd.agents.base import Agent, Hooks
from cortexd.agents.fields import Record, is_headless, name_in, path_in, picked, record_in, text_in
from cortexd.common import limits
from cortexd.common.errors import CortexError
from cortexd.common.paths import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from cortexd.agents.event import HookEvent, Moment, ToolStep

_EVENTS: "dict[str, tuple[Moment, tuple[str, ...]]]" = {
    "SessionStart": ("start", ()),
    "UserPromptSubmit": ("prompt", ()),
    "PreToolUse": ("call", tools.SHELLS),
    "PostToolUse": (
        "step",
        (*tools.SHELLS, *tools.EDITS, *tools.SUBAGENTS, *tools.TASK_READERS, tools.QUESTION, *tools.OTHERS),
    ),
    "PostToolUseFailure": ("step", (*tools.SHELLS, *tools.OTHERS)),
    "Stop": ("pause", ()),
    "PreCompact": ("pause", ()),
    "SessionEnd": ("end", ()),
}
"""Each event with its moment, and the tools that it is wanted for."""
_FIELDS = (
    *("hook_event_name", "session_id", "agent_id", "transcript_path", "cwd", "source", "prompt"),
    *("last_assistant_message", "tool_name", "tool_use_id", "error", "is_interrupt"),
)
_INPUT_FIELDS = ("command", "file_path", "notebook_path", "old_string", "new_string", tools.UNCONFINED)
_MAX_EDITS = 20
_HOOK_SECONDS = 5


def _without_edited_text(edit: Record) -> Record:
    return {name: value for name, value in edit.items() if name not in ("old_string", "new_string", "edits")}


class ClaudeHooks(Hooks):
    conversation_field, folder_field, transcript_field, path_field = "session_id", "cwd", "transcript_path", "file_path"
    text_fields = ("prompt", "last_assistant_message", "error", "command", "old_string", "new_string", "call", "typed")
    output_field = "stdout"
    always_loaded = ("CLAUDE.md", "CLAUDE.local.md")
    max_tokens = 2400  # it replaces more than 10,000 characters with a preview

    def settings(self, command: str) -> tuple[str, Record]:
        hook = {"type": "command", "command": command, "timeout": _HOOK_SECONDS}
        matchers = {event: {"matcher": "|".join(names)} if names else {} for event, (_, names) in _EVENTS.items()}
        entries = {event: {**matcher, "hooks": [hook]} for event, matcher in matchers.items()}
        return os.path.join(AGENT.folder(), "settings.json"), entries

    def trim(self, raw: object, *, is_attended: bool) -> Record | None:
        record, response = picked(raw, _FIELDS, limits.MAX_EVENT_FIELD_CHARS), record_in(raw).get("tool_response")
        if record.get("hook_event_name") not in _EVENTS or not record.get("session_id"):
            return None
        if isinstance(given := record_in(raw).get("tool_input"), dict):
            record["tool_input"] = kept = picked(given, _INPUT_FIELDS, limits.MAX_EVENT_FIELD_CHARS // 4)
            if isinstance(edits := given.get("edits"), list):
                kept["edits"] = [picked(edit, _INPUT_FIELDS, limits.MAX_PATH_CHARS) for edit in edits[:_MAX_EDITS]]
            record["tool_response"] = tools.trimmed_response(record.get("tool_name"), response)
            if call := tools.call_of(record.get("tool_name"), given):
                record["tool_input"] = {"call": call}
            if "<private" in text_in(record_in(response).get("originalFile")).lower():
                record["tool_input"] = _without_edited_text(kept)
        if (entrypoint := os.environ.get("CLAUDE_CODE_ENTRYPOINT")) and not is_attended:
            record["entrypoint"] = entrypoint
        return record

    def without_private_edit(self, record: Record) -> Record:
        if path := (edit := record_in(record.get("tool_input"))).get("file_path"):
            from cortexd.common.masking.edits import may_quote

            if not may_quote(path, str(edit.get("new_string", "")), str(record.get("cwd", "/"))):
                return {**record, "tool_input": _without_edited_text(edit)}
        return record

    def share_of_deadline(self, record: Record) -> float:
        return 0.5 if record["hook_event_name"] == "SessionEnd" else 1  # those hooks get 1.5 s in all

    def is_before_a_call(self, record: Record) -> bool:
        return bool(record["hook_event_name"] == "PreToolUse")

    def may_hide_a_failure(self, record: Record) -> bool:
        command = text_in(record_in(record.get("tool_input")).get("command"))
        return "|" in command or record.get("tool_name") in tools.TASK_READERS

    def denial(self, reason: str) -> Record:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

    def reply(self, record: Record, text: str) -> Record:
        return {"hookSpecificOutput": {"hookEventName": record["hook_event_name"], "additionalContext": text}}

    def read(self, record: Record, event_id: str) -> "HookEvent | None":
        from cortexd.agents.event import HookEvent

        name, conversation = text_in(record.get("hook_event_name")), name_in(record.get("session_id"))
        if not (name and conversation):
            advice = "Pass it as the agent gave it."
            raise CortexError("invalid", f"An event needs a hook_event_name and a session_id. {advice}")
        if name not in _EVENTS:
            return None
        moment, source, prompt = _EVENTS[name][0], text_in(record.get("source")), text_in(record.get("prompt"))
        step, output_file = (_step_in(record, event_id), None) if moment == "step" else tools.task_in_prompt(prompt)
        is_a_command = moment == "call" and record.get("tool_name") in tools.SHELLS
        is_scheduled = source in ("system", "poll_event") or source.endswith("_wakeup")
        return HookEvent(
            hooks=self,
            moment=moment,
            conversation=conversation,
            subagent=name_in(record.get("agent_id")),
            folder=path_in(record.get("cwd")),
            project=path_in(record.get("project")),
            transcript=path_in(record.get("transcript_path")),
            voice="agent" if not prompt else "script" if is_scheduled else "user",
            text=prompt or text_in(record.get("last_assistant_message")),
            is_headless=is_headless(record.get("entrypoint")),
            step=step,
            wipes_context=source in ("compact", "clear"),
            command=text_in(record_in(record.get("tool_input")).get("command")) if is_a_command else "",
            output_file=output_file,
            answers=tools.typed_answers(record.get("tool_name"), record_in(record.get("tool_response"))),
        )


def _step_in(record: Record, event_id: str) -> "ToolStep | None":
    from cortexd.agents.event import ToolAction, masked_action

    tool, details = record.get("tool_name"), record_in(record.get("tool_response"))
    is_error = record["hook_event_name"] == "PostToolUseFailure"
    output = text_in(record.get("error")) if is_error else tools.output_in(details)
    output = output and output[: limits.MAX_TEXT_CHARS]
    if tool in tools.TASK_READERS:
        return tools.task_in_result(output or "", details)
    if not (action := tools.action_of(tool, record_in(record.get("tool_input")))):
        return None
    step = tools.result_of(name_in(record.get("tool_use_id")) or event_id, output, details, is_error=is_error)
    if record.get("is_interrupt"):
        step = step._replace(outcome="refused", output=None)
    is_private = tools.edits_a_private_file(details)
    return step._replace(action=masked_action(ToolAction(file=action.file) if is_private else action))


class ClaudeCode(Agent):
    name, title = "claude", "Claude Code"
    folder_variable = "CLAUDE_CONFIG_DIR"
    shell_variables = ("CLAUDECODE",)
    instruction_file = "CLAUDE.md"
    ignored = ("**/*-*-*-*-*/tool-results/", "agent-*.meta.json", "sessions-index.json")
    variable_syntax = r"\$\{"
    notes_limits = (200, 25_000)
    hooks = ClaudeHooks()

    def transcript_folders(self) -> list[str]:
        return [absolute(os.path.join(self.folder(), "projects"))]

    def global_instructions(self) -> list[str]:
        home = absolute(self.folder())
        return [os.path.join(home, "CLAUDE.md"), *_files_in(home, "rules/**/*.md")]

    def instructions_in(self, folder: str, *, is_in_checkout: bool) -> list[str]:
        local = os.path.join(folder, "CLAUDE.local.md")
        return [*self.rule_files(folder), local, *_files_in(folder, ".claude/rules/**/*.md")]

    def rule_files(self, folder: str) -> list[str]:
        return [os.path.join(folder, name) for name in ("CLAUDE.md", ".claude/CLAUDE.md")]

    def loads_on_demand(self, path: str, text: str) -> bool:
        import re

        names_paths = re.match(r"\s*---\s*\n(?:(?!---).*\n){0,100}?paths:", text.replace("\r", "\n"))
        return "/rules/" in path and bool(names_paths)

    def notes_of(self, project: str) -> str:
        return os.path.join(self.folder(), "projects", _encoded(project), "memory", "MEMORY.md")

    def project_of_notes(self, folder: str, project_of: "Callable[[str], str]") -> str | None:
        """Notes whose project is gone count as a project of their own."""
        import re

        if not (found := re.match(r"(.*/projects/((?:[A-Za-z]-)?-[\w-]*))/memory(?:/|$)", folder)):
            return None
        origin = _named_in_transcripts(found[1], _encoded(found[2])) or _decoded("/", _encoded(found[2]))
        return project_of(os.path.realpath(origin)) if origin else found[1]

    def mcp_file(self) -> str:
        return os.path.join(self._folder_or("~"), ".claude.json")

    def mcp_server(self, command: str, environment: dict[str, str]) -> Record:
        return {"type": "stdio", **super().mcp_server(command, environment)}

    def slash_command_file(self) -> str:
        return os.path.join(self.folder(), "skills", "cortex", "SKILL.md")


def _files_in(folder: str, pattern: str) -> list[str]:
    import glob

    return sorted(glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True))


def _encoded(path: str) -> str:
    """The name of a project's folder under projects/."""
    return "".join(character if character.isascii() and character.isalnum() else "-" for character in path)


def _named_in_transcripts(folder: str, name: str) -> str | None:
    """The working folder with this encoded name, from the start of the first few transcripts."""
    import re

    from cortexd.common.checkouts import text_of

    starts = (text_of(folder, path, 2**18) for path in _files_in(folder, "*.jsonl")[:5])
    named = (cwd for start in starts for cwd in re.findall(r'"cwd": ?"(/[^"\\]{1,4000})"', start))
    return next((cwd for cwd in named if _encoded(cwd) == name), None)


def _decoded(folder: str, name: str) -> str | None:
    """The path below `folder` with this encoded name. A dash may have been a slash, so each reading is tried."""
    if _encoded(folder) == name:
        return folder
    try:
        paths = [os.path.join(folder, entry) for entry in sorted(os.listdir(folder))]
    except OSError:
        return None
    leading = (path for path in paths if f"{name}-".startswith(f"{_encoded(path)}-") and os.path.isdir(path))
    return next(filter(None, (_decoded(path, name) for path in leading)), None)


AGENT = ClaudeCode()

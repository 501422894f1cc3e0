"""Cursor, from its documentation alone. It also runs Claude Code's hooks, with its own payloads."""

import os

from cortexd.agents import ancestry, calls
from cortexd.agents.base import HOOK_SECONDS, Agent
from cortexd.agents.fields import Record, json_record_in, path_in, record_in, text_in
from cortexd.common.paths import absolute, is_within

_MATCHERS = {
    **dict.fromkeys(("sessionStart", "beforeSubmitPrompt"), ""),
    "preToolUse": "Shell|Task",
    "postToolUse": "",  # every tool, since the first after a prompt brings what bears on that
    "postToolUseFailure": "Shell",
    **dict.fromkeys(("afterFileEdit", "afterAgentResponse", "stop", "preCompact", "sessionEnd"), ""),
}
_EVENTS = {
    "sessionstart": "SessionStart",
    "beforesubmitprompt": "UserPromptSubmit",
    "userpromptsubmit": "UserPromptSubmit",
    "afteragentresponse": "Stop",
    "stop": "Stop",
    "precompact": "PreCompact",
    "sessionend": "SessionEnd",
}
_OF_NO_USE = ("subagent", "aftershell", "afteragentthought", "beforemcp", "aftermcp", "beforeread", "workspace")
_SHELLS = ("Shell", "Bash")


class Cursor(Agent):
    name, title = "cursor", "Cursor"
    shell_variables = ("CURSOR_AGENT",)
    instruction_file = "AGENTS.md"
    instruction_groups = (("AGENTS.md",),)
    transcript_patterns = tuple(f"*/agent-transcripts/{below}*.jsonl" for below in ("", "*/", "*/subagents/"))
    dates_its_turns = False
    records_headless_runs = False
    allows_comments = True
    variable_syntax = r"\$\{"
    needs_json = True

    def transcript_folders(self) -> list[str]:
        return [absolute(os.path.join(self.folder(), "projects"))]

    def mcp_server(self, command: str, environment: dict[str, str]) -> Record:
        # Cursor does not start a server in the project's folder.
        return {"type": "stdio", **super().mcp_server(command, environment | {"CORTEX_PROJECT": "${workspaceFolder}"})}

    def hooks(self, command: str) -> Record:
        hook = {"command": command, "timeout": HOOK_SECONDS}
        return {event: hook | ({"matcher": tools} if tools else {}) for event, tools in _MATCHERS.items()}

    def translate(self, raw: Record) -> list[Record] | None:
        event, (workspace, folder) = _name_of(raw), _folders_of(raw)
        common = {"session_id": raw.get("conversation_id") or raw.get("session_id"), "cwd": workspace}
        common |= {name: raw.get(name) for name in ("transcript_path", "tool_use_id")}
        if event in _EVENTS:
            said = {"prompt": raw.get("prompt"), "last_assistant_message": raw.get("text")}
            said["is_unheard"] = event != "sessionstart"
            entrypoint = ancestry.entrypoint("cursor-agent", ("-p", "--print"))
            return [common | said | {"hook_event_name": _EVENTS[event], "entrypoint": entrypoint}]
        if event == "afterfileedit":
            edits = {"file_path": raw.get("file_path"), "edits": raw.get("edits")}
            return [common | calls.DONE | {"tool_name": "MultiEdit", "tool_input": edits, "is_unheard": True}]
        tool, given = raw.get("tool_name"), json_record_in(raw.get("tool_input"))
        command = calls.command(given.get("command") or raw.get("command"), folder if folder != workspace else None)
        if event == "beforeshellexecution" or (event == "pretooluse" and tool in _SHELLS):
            return [common | command | {"hook_event_name": "PreToolUse"}]
        if event == "pretooluse":
            return [common | {"hook_event_name": "SubagentStart"}] if tool == "Task" and given.get("prompt") else []
        if event.startswith("posttooluse") and tool in _SHELLS:
            return [common | command | _ending_of(raw)]
        if event.startswith("posttooluse"):
            return [common | calls.DONE | (calls.DELEGATION if tool == "Task" else {})]
        return [] if event.startswith(_OF_NO_USE) else None

    def reply(self, raw: Record, text: str) -> Record:
        if _name_of(raw) != "pretooluse":
            return {"additional_context": text}
        # subagentStart can add nothing, so a subagent is told in the prompt that it is given.
        given = json_record_in(raw.get("tool_input"))
        return {"permission": "allow", "updated_input": given | {"prompt": f"{given['prompt']}\n\n{text}"}}

    def denial(self, reason: str) -> Record:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}


def _name_of(raw: Record) -> str:
    return text_in(raw.get("hook_event_name")).lower()


def _folders_of(raw: Record) -> tuple[str | None, str | None]:
    """The workspace's folder, and the one in which a command runs. The hook's own is ~/.cursor."""
    listed = raw.get("workspace_roots")
    roots = [root for root in map(path_in, listed if isinstance(listed, list) else []) if root]
    folder = path_in(record_in(raw.get("tool_input")).get("working_directory")) or path_in(raw.get("cwd"))
    place = folder or path_in(raw.get("file_path")) or "/"
    return next((root for root in roots if is_within(place, root)), roots[0] if roots else folder), folder


def _ending_of(raw: Record) -> Record:
    """How a command ended. Either event may bring a failure."""
    if _name_of(raw) == "posttoolusefailure":
        has_run = raw.get("failure_type", "error") == "error" and not raw.get("is_interrupt")
        return calls.failed(text_in(raw.get("error_message"))) if has_run else calls.REFUSED
    result = json_record_in(raw.get("tool_output"))
    streams = [text_in(result.get(name)) for name in ("stdout", "stderr")]
    return calls.exited(result.get("exitCode"), text_in(result.get("output")) or "\n".join(filter(None, streams)))


def calls_of(tool: object, given: object) -> list[Record]:
    """The edits in a call of its transcript. That has no results, so its commands teach nothing."""
    fields = record_in(given)
    if tool in ("StrReplace", "Write", "Delete"):
        return [calls.edit(fields.get("path"))]
    return calls.patch(given) if tool == "ApplyPatch" else []


AGENT = Cursor()

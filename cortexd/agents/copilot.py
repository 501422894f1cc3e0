"""GitHub's Copilot CLI. It spells its events in two ways, and one of them has no name."""

import os

from cortexd.agents import ancestry, calls
from cortexd.agents.base import HOOK_SECONDS, Agent
from cortexd.agents.fields import Record, json_record_in, record_in, text_in
from cortexd.common.paths import absolute

_SHELLS = ("bash", "powershell")
_EVENTS = (
    *("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"),
    *("Stop", "PreCompact", "SessionEnd"),
)
_MATCHERS = {
    "PreToolUse": "Bash|bash",
    "PostToolUse": "Bash|bash|read_bash|Edit|edit|Write|create|apply_patch|Agent|task",
}
_BY_FIELD = {
    "toolresult": "PostToolUse",
    "toolname": "PreToolUse",
    "prompt": "UserPromptSubmit",
    "stopreason": "Stop",
    "agentname": "SubagentStart",
    "source": "SessionStart",
    "trigger": "PreCompact",
    "reason": "SessionEnd",
}
"""The event that a field gives away, for the first of them that is there."""
_OF_NO_USE = ("SubagentStop", "Notification", "PermissionRequest", "ErrorOccurred")


class CopilotCli(Agent):
    name, title = "copilot", "Copilot CLI"
    folder_variable = "COPILOT_HOME"
    shell_variables = ("COPILOT_CLI",)
    instruction_file = "AGENTS.md"
    instruction_groups = (("AGENTS.md", ".github/copilot-instructions.md", "CLAUDE.md", "GEMINI.md"),)
    transcript_patterns = ("[!.]*/events.jsonl",)
    variable_syntax = r"\$[{\w]"
    records_headless_runs = False
    names_its_calls = False

    def transcript_folders(self) -> list[str]:
        return [absolute(os.path.join(self.folder(), "session-state"))]

    def global_instructions(self) -> list[str]:
        return [absolute(os.path.join(self.folder(), "copilot-instructions.md"))]

    def mcp_file(self) -> str:
        return os.path.join(self.folder(), "mcp-config.json")

    def mcp_server(self, command: str, environment: dict[str, str]) -> Record:
        return {"type": "local", **super().mcp_server(command, environment), "tools": ["*"]}

    def hooks_file(self) -> str:
        return os.path.join(self.folder(), "hooks", "cortexd.json")

    def hooks(self, command: str) -> str:
        import json

        # A hook that fails denies the call, so a program that was moved would block every command.
        hook = {"type": "command", "bash": f"{command} || true", "timeoutSec": HOOK_SECONDS}
        hooks = {event: [hook | ({"matcher": _MATCHERS[event]} if event in _MATCHERS else {})] for event in _EVENTS}
        return json.dumps({"version": 1, "hooks": hooks}, indent=2, ensure_ascii=False) + "\n"

    def translate(self, raw: Record) -> list[Record] | None:
        event = _in_one_spelling(raw)
        name = event.get("hookeventname") or next((_BY_FIELD[key] for key in _BY_FIELD if key in event), None)
        name = text_in(name)[:1].upper() + text_in(name)[1:]
        name = {"UserPromptSubmitted": "UserPromptSubmit", "AgentStop": "Stop"}.get(name, name)
        conversation, subagent = event.get("parentagentid") or event.get("sessionid"), event.get("agentid")
        common = {"session_id": conversation, "agent_id": subagent, "cwd": event.get("cwd"), "hook_event_name": name}
        if "ToolUse" in name:
            return _tool_records(event, common)
        if name in _OF_NO_USE or ((subagent or "agentname" in event) and name != "SubagentStart"):
            return []
        own = os.path.join(self.folder(), "session-state", os.path.basename(text_in(conversation)), "events.jsonl")
        common["transcript_path"] = event.get("transcriptpath") or own
        common["entrypoint"] = ancestry.entrypoint(self.name, ("-p", "--prompt"))
        source = "clear" if event.get("source") == "resume" else event.get("source")  # it has lost the briefing
        return [common | {"prompt": event.get("prompt"), "source": source}]

    def reply(self, raw: Record, text: str) -> Record:
        return {"additionalContext": text}

    def denial(self, reason: str) -> Record:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _in_one_spelling(record: object) -> Record:
    return {name.replace("_", "").lower(): value for name, value in record_in(record).items()}


def _tool_records(event: Record, common: Record) -> list[Record]:
    tool, result = text_in(event.get("toolname")).lower(), _in_one_spelling(event.get("toolresult"))
    made = calls_of(tool, event.get("toolinput", event.get("toolargs")))
    if "error" in event or result.get("resulttype", "success") != "success":
        return calls.ended(made, calls.REFUSED, common)
    if common["hook_event_name"] == "PreToolUse":
        return [common | call for call in made if tool in _SHELLS]
    shell, code, output = shell_report(text_in(result.get("textresultforllm")))
    if tool.removeprefix("read_") not in _SHELLS:
        return calls.ended(made, calls.DONE, common)
    if not made:
        return [] if code is None else [common | calls.task_exited(shell, code, output)]
    return calls.ended(made, ending_of(shell, code, output), common)


def calls_of(tool: str, arguments: object) -> list[Record]:
    given = json_record_in(arguments)
    if tool in _SHELLS:
        return [calls.command(given.get("command"))]
    if edits := calls.patch(given.get("input") or given.get("patch") or arguments):
        return edits
    if tool in ("edit", "create", "write"):
        return [calls.edit(given.get("path"), given.get("old_str"), given.get("new_str"))]
    return [calls.DELEGATION] if tool in ("task", "agent") else []


def shell_report(text: str) -> tuple[str, int | None, str]:
    """The shell, exit code and output of a report, which ends in a line such as <shellId: 3 completed with …>."""
    output, _, last = text.partition('\n\nTool "')[0].rstrip().rpartition("\n")  # what a hook added follows it
    if not (last.startswith("<") and last.endswith(">")):
        return "", None, text
    shell = last[:-1].partition("shellId: ")[2].partition(" ")[0]
    return shell and f"shell {shell}", calls.number_in(last[:-1].partition(" with exit code ")[2]), output


def ending_of(shell: str, code: int | None, output: str) -> Record:
    return calls.went_on(shell) if shell and code is None else calls.exited(code, output)


AGENT = CopilotCli()

"""Gemini CLI."""

import os

from cortexd.agents import ancestry, calls
from cortexd.agents.base import HOOK_SECONDS, Agent, hook_groups
from cortexd.agents.fields import Record, record_in, records_in, text_in
from cortexd.common.paths import absolute

_SHELL, _DELEGATION = "run_shell_command", "invoke_agent"
_MATCHERS = {
    "SessionStart": "",
    "BeforeAgent": "",
    "BeforeTool": f"{_SHELL}|{_DELEGATION}",
    "AfterTool": f"{_SHELL}|{_DELEGATION}|replace|write_file",
    "AfterAgent": "",
    "SessionEnd": "",
}
# PreCompress comes before every request to the model, whether or not anything is compressed.
_OF_NO_USE = ("PreCompress", "Notification", "BeforeModel", "AfterModel", "BeforeToolSelection")
_TRAILERS = ("Error", "Exit Code", "Signal", "Background PIDs", "Process Group PGID")


class GeminiCli(Agent):
    name, title = "gemini", "Gemini CLI"
    folder_variable = "GEMINI_CLI_HOME"
    shell_variables = ("GEMINI_CLI",)
    instruction_file = "GEMINI.md"
    instruction_groups = (("GEMINI.md",),)
    follows_imports = True
    transcript_patterns = ("*/chats/*.json*", "*/chats/*/*.json*")
    allows_comments = True
    variable_syntax = r"\$[{\w]"
    after_setup = "Gemini CLI starts no MCP server in a folder that you have not trusted. /permissions trusts one."
    records_headless_runs = False
    names_its_calls = False

    def folder(self) -> str:
        return os.path.join(self._profile_or("~"), ".gemini")  # the variable replaces the home folder

    def transcript_folders(self) -> list[str]:
        return [absolute(os.path.join(self.folder(), "tmp"))]

    def global_instructions(self) -> list[str]:
        return [absolute(os.path.join(self.folder(), self.instruction_file))]

    def mcp_file(self) -> str:
        return os.path.join(self.folder(), "settings.json")

    def hooks_file(self) -> str:
        return self.mcp_file()

    def hooks(self, command: str) -> Record:
        return hook_groups(command, _MATCHERS, 1000 * HOOK_SECONDS)

    def translate(self, raw: Record) -> list[Record] | None:
        event, tool, given = raw.get("hook_event_name"), raw.get("tool_name"), record_in(raw.get("tool_input"))
        common = {name: raw.get(name) for name in ("session_id", "transcript_path", "cwd")}
        if event == "AfterTool":
            return calls.ended(
                calls_of(tool, given), ending_of(tool, given, record_in(raw.get("tool_response"))), common
            )
        if event == "BeforeTool" and tool == _DELEGATION:
            return [common | {"hook_event_name": "SubagentStart"}]
        if event == "BeforeTool":
            return [common | one | {"hook_event_name": "PreToolUse"} for one in calls_of(tool, given) if tool == _SHELL]
        common["entrypoint"] = ancestry.entrypoint(self.name, ("-p", "--prompt"))
        if event == "BeforeAgent":
            return [common | {"hook_event_name": "UserPromptSubmit", "prompt": raw.get("prompt")}]
        if event == "AfterAgent":
            answer = text_in(raw.get("prompt_response")).removeprefix("[no response text]")
            return [common | {"hook_event_name": "Stop", "last_assistant_message": answer}]
        if event == "SessionStart":
            # A resume drops each message that begins with a hook's text. With -p, that would be the prompt itself.
            is_wiped = raw.get("source") == "resume" and not common["entrypoint"]
            start = {"source": "clear" if is_wiped else raw.get("source"), "is_unheard": bool(common["entrypoint"])}
            return [common | start | {"hook_event_name": event}]
        if event == "SessionEnd":
            return [common | {"hook_event_name": event}]
        return [] if event in _OF_NO_USE else None

    def reply(self, raw: Record, text: str) -> Record:
        if raw.get("hook_event_name") != "BeforeTool":
            return super().reply(raw, text)
        # A subagent has no event of its own, so it is told in the prompt that it is given.
        given = record_in(raw.get("tool_input"))
        given = given | {"prompt": f"{text_in(given.get('prompt'))}\n\n{text}"}  # it replaces all of the input
        return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": given}}

    def denial(self, reason: str) -> Record:
        return {"decision": "deny", "reason": reason}


def calls_of(tool: object, given: Record) -> list[Record]:
    if tool == _SHELL:
        return [calls.command(given.get("command"), given.get("dir_path") or given.get("directory"))]
    if tool in ("replace", "write_file"):
        return [calls.edit(given.get("file_path"), given.get("old_string"), given.get("new_string"))]
    return [calls.DELEGATION] if tool == _DELEGATION else []


def ending_of(tool: object, given: Record, response: Record) -> Record:
    """How a call ended. A command's report ends in labelled lines, which leave out an exit code of 0."""
    content = response.get("llmContent")
    text = text_in(content) or "".join(text_in(part.get("text")) for part in records_in(content))
    if tool != _SHELL:
        return calls.REFUSED if response.get("error") else calls.DONE
    report = text.partition("<hook_context>")[0].strip().removeprefix("<untrusted_context>").strip()
    lines, trailer = report.removesuffix("</untrusted_context>").strip().split("\n"), {}
    while lines and (label := lines[-1].partition(": ")[0]) in _TRAILERS and label not in trailer:
        if label == "Error" and lines[-1] != "Error: (none)":  # more likely the command's own last line
            break
        trailer[label] = lines.pop().partition(": ")[2]
    _, has_output, output = "\n".join(["", *lines]).partition("\nOutput: ")
    if response.get("error") and "Exit Code" not in trailer:
        return calls.REFUSED
    is_over = (has_output or trailer) and not given.get("is_background") and trailer.get("Signal", "(none)") == "(none)"
    if not is_over:
        return calls.exited(None, "")
    code = calls.number_in(trailer.get("Exit Code", "0"))
    return calls.exited(code, (output if has_output else "\n".join(lines)).removeprefix("(empty)"))


AGENT = GeminiCli()

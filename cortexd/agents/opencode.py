"""OpenCode. It has no command hooks, so a plugin, opencode_plugin.js, hands its events on."""

import os

from cortexd.agents import calls
from cortexd.agents.base import Agent
from cortexd.agents.fields import Record, record_in, records_in, text_in
from cortexd.common.paths import absolute

_EVENTS = {"session.start": "SessionStart", "session.idle": "Stop", "session.compacted": "PreCompact"}


class OpenCode(Agent):
    name, title = "opencode", "OpenCode"
    shell_variables = ("OPENCODE",)
    instruction_file = "AGENTS.md"
    instruction_groups = (("AGENTS.md",), ("CLAUDE.md",), ("CONTEXT.md",))
    transcript_patterns = ("opencode.db", "opencode-*.db")
    mcp_section = "mcp"
    allows_comments = allows_last_commas = True
    variable_syntax = r"\{(?:env|file):"

    def folder(self) -> str:
        return _xdg_folder("XDG_CONFIG_HOME", "~/.config")

    def transcript_folders(self) -> list[str]:
        return [absolute(_xdg_folder("XDG_DATA_HOME", "~/.local/share"))]

    def global_instructions(self) -> list[str]:
        own = os.path.join(self.folder(), "AGENTS.md")
        return [absolute(own if os.path.isfile(own) else "~/.claude/CLAUDE.md")]

    def mcp_file(self) -> str:
        plain = os.path.join(self.folder(), "opencode.json")
        return f"{plain}c" if os.path.isfile(f"{plain}c") and not os.path.isfile(plain) else plain

    def mcp_server(self, command: str, environment: dict[str, str]) -> Record:
        return {"type": "local", "command": [command, "mcp"], **({"environment": environment} if environment else {})}

    def hooks_file(self) -> str:
        return os.path.join(self.folder(), "plugins", "cortexd.js")

    def hooks(self, command: str) -> str:
        import json
        from importlib.resources import files

        plugin = files(__package__).joinpath("opencode_plugin.js").read_text("utf-8")
        return plugin.replace('"cortex hook --agent opencode"', json.dumps(command, ensure_ascii=False))

    def translate(self, raw: Record) -> list[Record] | None:
        event, own, parent = text_in(raw.get("hook_event_name")), raw.get("sessionID"), raw.get("parentID")
        common = {"session_id": parent or own, "agent_id": parent and own, "cwd": raw.get("directory")}
        common |= {"tool_use_id": raw.get("callID"), "entrypoint": "exec" if raw.get("headless") else None}
        tool, given = raw.get("tool"), record_in(raw.get("args"))
        if event == "tool.execute.before":
            return [common | one | {"hook_event_name": "PreToolUse"} for one in calls_of(tool, given) if tool == "bash"]
        if event == "tool.execute.after":
            return finished(tool, given, raw, common)
        if event not in (*_EVENTS, "chat.message"):
            return None
        if parent:
            return [common | {"hook_event_name": "SubagentStart"}] if event == "session.start" else []
        if event == "chat.message":
            prompt = typed_in(raw.get("parts"), is_headless=bool(raw.get("headless")))
            return [common | {"hook_event_name": "UserPromptSubmit", "prompt": prompt}] if prompt else []
        return [common | {"hook_event_name": _EVENTS[event], "last_assistant_message": raw.get("text")}]

    def reply(self, raw: Record, text: str) -> Record:
        return {"text": text}

    def denial(self, reason: str) -> Record:
        return {"deny": reason}


def _xdg_folder(variable: str, default: str) -> str:
    return os.path.abspath(os.path.join(os.environ.get(variable) or os.path.expanduser(default), "opencode"))


def typed_in(parts: object, *, is_headless: bool) -> str:
    """The text of a message, without what OpenCode or a plugin has added. `opencode run` puts it in quotes."""
    own = (part for part in records_in(parts) if part.get("type") == "text" and not part.get("synthetic"))
    text = "\n\n".join(text_in(part.get("text")) for part in own if not part.get("ignored"))
    is_quoted = is_headless and text.startswith('"') and text.endswith('"')
    return text[1:-1].replace('\\"', '"') if is_quoted else text


def calls_of(tool: object, given: Record) -> list[Record]:
    if tool == "bash":
        return [calls.command(given.get("command"), given.get("workdir"))]
    if tool in ("edit", "write"):
        return [calls.edit(given.get("filePath"), given.get("oldString"), given.get("newString"))]
    return [calls.DELEGATION] if tool == "task" else calls.patch(given.get("patchText"))


def finished(tool: object, given: Record, result: Record, common: Record) -> list[Record]:
    """The records of a call that was carried out. `result` has its `output` and `metadata`."""
    metadata = record_in(result.get("metadata"))
    if tool == "question" and isinstance(answers := metadata.get("answers"), list):
        pairs = zip(questions := records_in(given.get("questions")), answers, strict=False)
        said = {
            text_in(one.get("question")): text_in(answer[-1])
            for one, answer in pairs
            if isinstance(answer, list) and answer
        }
        return [common | calls.answered(questions, said)]
    output = text_in(result.get("output")).partition("\n\n<cortex-memory>")[0]
    ending = calls.exited(metadata.get("exit"), output) if tool == "bash" else calls.DONE
    return calls.ended(calls_of(tool, given), ending, common)


AGENT = OpenCode()

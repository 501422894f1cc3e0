"""Codex. Its hooks say neither how a command ended nor who runs it, so both are read from the rollout."""

import os
import time

from cortexd.agents import calls
from cortexd.agents.base import Agent, hook_groups
from cortexd.agents.environment import DISABLED
from cortexd.agents.fields import Record, json_record_in, path_in, record_in, text_in
from cortexd.common.checkouts import text_of
from cortexd.common.paths import absolute

_MATCHERS = {
    **dict.fromkeys(("SessionStart", "SubagentStart", "UserPromptSubmit"), ""),
    "PreToolUse": "Bash",
    "PostToolUse": "Bash|apply_patch|.*spawn_agent",
    **dict.fromkeys(("Stop", "PreCompact"), ""),
}
_OF_NO_USE = ("PermissionRequest", "PostCompact", "SubagentStop", "Interrupt")
_LONGEST_END_SECONDS = 3
_HEAD_BYTES = 4096
_TAIL_BYTES = (2**17, 2**23)
_WAITS = (0, 0.01, 0.04, 0.15)
"""The rollout is written by another thread, and may lag the event."""


class Codex(Agent):
    name, title = "codex", "Codex"
    folder_variable = "CODEX_HOME"
    sandbox_variables = ("CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
    shell_variables = ("CODEX_THREAD_ID", *sandbox_variables)
    instruction_file = "AGENTS.md"
    instruction_groups = (("AGENTS.override.md",), ("AGENTS.md",))
    instruction_bytes = 32 * 1024
    mcp_format = "toml_server"
    after_setup = "Codex skips a hook until you trust it. Start Codex, type /hooks, and trust each of cortexd's."
    starts_after_compaction = True

    def transcript_folders(self) -> list[str]:
        return [absolute(os.path.join(self.folder(), name)) for name in ("sessions", "archived_sessions")]

    def global_instructions(self) -> list[str]:
        return self.instructions_in(absolute(self.folder()), is_in_checkout=True)

    def mcp_file(self) -> str:
        return os.path.join(self.folder(), "config.toml")

    def mcp_server(self, command: str, environment: dict[str, str]) -> Record:
        return {**super().mcp_server(command, environment), "env_vars": [DISABLED]}  # it passes on no other

    def hooks(self, command: str) -> Record:
        return hook_groups(command, _MATCHERS) | hook_groups(command, {"SessionEnd": ""}, _LONGEST_END_SECONDS)

    def translate(self, raw: Record) -> list[Record]:
        event, tool = raw.get("hook_event_name"), text_in(raw.get("tool_name"))
        rollout = path if (path := path_in(raw.get("transcript_path"))) and path.endswith(".jsonl") else "/"
        if event in _OF_NO_USE:
            return []
        is_a_script = '"source":"exec"' in text_of("/", rollout, _HEAD_BYTES).replace(" ", "")
        record = {**raw, "entrypoint": "exec" if is_a_script else None}
        if event != "PostToolUse":
            return [record]
        response = text_in(record.pop("tool_response", ""))
        if tool == "Bash":
            item = _finished_item(rollout, text_in(raw.get("tool_use_id")))
            return [record | calls.exited(item.get("exit_code"), text_in(item.get("aggregated_output")) or response)]
        if tool == "apply_patch":
            is_refused = response.startswith("Exit code: ") and not response.startswith("Exit code: 0")
            edits = calls.patch(record_in(raw.get("tool_input")).get("command"))
            return calls.ended(edits, calls.REFUSED if is_refused else calls.DONE, record)
        return [record | calls.DELEGATION] if tool.endswith("spawn_agent") else []


def _finished_item(rollout: str, call: str) -> Record:
    """The rollout's item with a call's exit code, if it has one."""
    for seconds in _WAITS if call and os.path.isfile(rollout) else ():
        time.sleep(seconds)
        for size in _TAIL_BYTES:
            for line in reversed(_tail(rollout, size).split(b"\n")):
                if b'"exit_code"' in line and call.encode(errors="replace") in line:
                    payload = record_in(json_record_in(line.decode(errors="replace")).get("payload"))
                    item = record_in(payload.get("item")) or payload
                    if call in (item.get("id"), item.get("call_id")) and "exit_code" in item:
                        return item
    return {}


def _tail(path: str, size: int) -> bytes:
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - size))
            return file.read(size)
    except OSError:
        return b""


AGENT = Codex()

"""Plays Claude Code: runs the hook commands that setup installed, with events as version 2.1 sends them."""

import json
import re
import subprocess
import uuid
from datetime import UTC, datetime
from pathlib import Path

from support.harness import Cortex, write
from support.transcripts import append, claude, lines

BARE_PATH = "/usr/bin:/bin"


def set_up(home, *agents, **environment):
    """The palace of a user who keeps everything in its usual place under `home`, with `agents` or Claude Code."""
    home.mkdir(exist_ok=True)
    unset = dict.fromkeys(["CORTEX_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"])
    cortex = Cortex(home / ".local" / "share" / "cortexd", **{"HOME": str(home), **unset, **environment})
    if cortex.fork and "CORTEX_AUTOSTART" not in environment:
        cortex.start()  # sooner than setup would
    cortex.json("setup", *(f"--agent={name}" for name in agents or ["claude"]), "--service", "none", "--yes")
    return cortex


class Conversation:
    """Each method gives what the agent was told."""

    def __init__(self, cortex, folder, *, has_transcript=True):
        self.cortex, self.folder, self.id = cortex, folder, str(uuid.uuid4())
        self._settings = Path(cortex.env()["HOME"], ".claude")
        self.transcript = self._settings / "projects" / re.sub(r"\W", "-", str(folder)) / f"{self.id}.jsonl"
        self._has_transcript = has_transcript

    def event(self, name, **fields):
        common = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.folder)}
        return {**common, "permission_mode": "default", "hook_event_name": name, **fields}

    def command_for(self, event):
        groups = json.loads((self._settings / "settings.json").read_text())["hooks"].get(event["hook_event_name"], [])
        matching = (one for one in groups if re.fullmatch(one.get("matcher", ".*"), event.get("tool_name", "")))
        [command] = (hook["command"] for group in matching for hook in group["hooks"])
        return ["/bin/sh", "-c", command]

    def send(self, event, **environment):
        content, environment = json.dumps(event, ensure_ascii=False), self.cortex.env(PATH=BARE_PATH, **environment)
        options = {"capture_output": True, "cwd": self.folder, "env": environment}
        done = subprocess.run(self.command_for(event), input=content.encode(), **options)
        assert (done.returncode, done.stderr) == (0, b"")
        if not done.stdout:
            return ""
        [(name, output)] = json.loads(done.stdout).items()
        assert (name, output["hookEventName"]) == ("hookSpecificOutput", event["hook_event_name"])
        if event["hook_event_name"] == "PreToolUse":
            assert output["permissionDecision"] == "deny"
            return output["permissionDecisionReason"]
        return output["additionalContext"]

    def ask_to_run(self, command, **environment):
        """The reason why the command is denied, if it is."""
        return self.send(self.event("PreToolUse", tool_name="Bash", tool_input={"command": command}), **environment)

    def record(self, role, content):
        if self._has_transcript:
            where = {"sessionId": self.id, "cwd": str(self.folder), "timestamp": datetime.now(UTC).isoformat()}
            text = lines(claude(role, content, 0, uuid=str(uuid.uuid4()), **where))
            (append if self.transcript.exists() else write)(self.transcript, text)

    def start(self, source="startup"):
        return self.send(self.event("SessionStart", source=source))

    def prompt(self, text, **environment):
        told = self.send(self.event("UserPromptSubmit", prompt=text), **environment)
        self.record("user", text)
        return told

    def answer(self, text):
        self.record("assistant", text)
        return self.send(self.event("Stop", stop_hook_active=False, last_assistant_message=text))

    def compact(self):
        return self.send(self.event("PreCompact", trigger="auto", custom_instructions=None))

    def end(self):
        return self.send(self.event("SessionEnd", reason="prompt_input_exit"))

    def tool_event(self, tool, given, error=None, **response):
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"toolu_{uuid.uuid4().hex}", "duration_ms": 40}
        if error is None:
            return self.event("PostToolUse", **call, tool_response=response)
        return self.event("PostToolUseFailure", **call, error=f"Exit code 1\n{error}", is_interrupt=False)

    def _use(self, event):
        its_id, error = event["tool_use_id"], event.get("error")
        call = {"type": "tool_use", "id": its_id, "name": event["tool_name"], "input": event["tool_input"]}
        self.record("assistant", [call])
        told = self.send(event)
        result = {"type": "tool_result", "tool_use_id": its_id, "content": error or "ok", "is_error": bool(error)}
        self.record("user", [result])
        return told

    def run(self, command, error=None):
        response = {"stdout": "ok", "stderr": "", "interrupted": False, "isImage": False}
        return self._use(self.tool_event("Bash", {"command": command}, error, **response))

    def edit(self, name, old, new):
        given = {"file_path": str(self.folder / name), "old_string": old, "new_string": new, "replace_all": False}
        return self._use(self.tool_event("Edit", given, filePath=given["file_path"], originalFile=old))

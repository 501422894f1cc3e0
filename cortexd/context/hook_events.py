"""The events that Claude Code gives its hooks. No I/O."""

import os
from dataclasses import dataclass
from typing import Literal

from cortexd.common.errors import CortexError
from cortexd.common.limits import MAX_PATH_CHARS, MAX_TEXT_CHARS
from cortexd.evolution.signatures.episodes import Step, storable
from cortexd.transcripts import authorship
from cortexd.transcripts.authorship import Part
from cortexd.transcripts.claude_code import outcome_of, private_edit
from cortexd.transcripts.steps import claude_action
from cortexd.transcripts.turns import Record, name_in, record_in, text_in

Moment = Literal["start", "prompt", "step", "pause", "end"]
_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "step",
    "PostToolUseFailure": "step",
    "Stop": "pause",
    "PreCompact": "pause",
    "SessionEnd": "end",
}


@dataclass(frozen=True)
class Event:
    moment: Moment
    conversation: str
    agent: str | None
    """A subagent, which has a context of its own."""
    folder: str | None
    project: str | None
    """The repository around `folder`, if the hook ran on another machine."""
    transcript: str | None
    parts: list[Part]
    """Of the prompt, or of the agent's answer."""
    is_headless: bool
    step: Step | None
    wipes_context: bool

    @property
    def typed(self) -> str:
        """The person's own words."""
        return "" if self.is_headless else "\n\n".join(part.text for part in self.parts if part.voice == "user")

    @property
    def asked(self) -> str:
        """What a prompt is about, whoever wrote it. What a program adds by itself is about nothing."""
        return "\n\n".join(part.text for part in self.parts if part.voice != "script")


def _path_in(value: object) -> str | None:
    path = text_in(value)
    is_usable = os.path.isabs(path) and "\0" not in path and len(path) <= MAX_PATH_CHARS
    return path.encode(errors="replace").decode() if is_usable else None


def _parts(record: Record) -> list[Part]:
    source, prompt = text_in(record.get("source")), text_in(record.get("prompt"))
    if not prompt:
        return authorship.parts_of("agent", text_in(record.get("last_assistant_message")))
    is_scheduled = source in ("system", "poll_event") or source.endswith("_wakeup")
    return authorship.parts_of("script" if is_scheduled else "user", prompt)


def _step(record: Record, fallback_id: str) -> Step | None:
    action = claude_action({"name": record.get("tool_name"), "input": record.get("tool_input")})
    if action is None:
        return None
    output, is_error = text_in(record.get("error")), record["hook_event_name"] == "PostToolUseFailure"
    outcome = outcome_of(output, details := record_in(record.get("tool_response")), is_error=is_error)
    action = private_edit({**details, "filePath": action.file}) or action
    its_id = name_in(record.get("tool_use_id")) or fallback_id
    return Step(its_id, storable(action), "refused" if record.get("is_interrupt") else outcome, output[:MAX_TEXT_CHARS])


def read(record: Record, its_id: str) -> Event | None:
    """None for an event that cortexd has no use for."""
    name, conversation = text_in(record.get("hook_event_name")), name_in(record.get("session_id"))
    if not (name and conversation):
        raise CortexError("invalid", "An event needs a hook_event_name and a session_id. Pass it as the agent gave it.")
    if name not in _MOMENTS:
        return None
    return Event(
        moment=_MOMENTS[name],
        conversation=conversation,
        agent=name_in(record.get("agent_id")),
        folder=_path_in(record.get("cwd")),
        project=_path_in(record.get("project")),
        transcript=_path_in(record.get("transcript_path")),
        parts=_parts(record),
        is_headless=authorship.is_headless(record.get("entrypoint")),
        step=_step(record, its_id) if _MOMENTS[name] == "step" else None,
        wipes_context=record.get("source") in ("compact", "clear"),
    )

"""The records of a Claude Code transcript. No I/O."""

import hashlib
from collections.abc import Iterator

from cortexd.common.cleaning import clean
from cortexd.common.wire import Outcome, Voice
from cortexd.mining.errors.episodes import Step, storable
from cortexd.mining.errors.lines import both_ends
from cortexd.mining.talk.steps import claude_action
from cortexd.mining.talk.turns import Record, Session, Turn, name_in, record_in, records_in, unwrapped, words_in

_REFUSED = "The user doesn't want"
# These say nothing about the project.
_NO_FAILURE = (_REFUSED, "<tool_use_error>", "[Request interrupted", "Permission to use", "Permission for this")


def recognises(record: Record) -> bool:
    return record.get("type") in ("user", "assistant") and "content" in record_in(record.get("message"))


def _is_typed(record: Record) -> bool:
    """A `user` record can also come from the agent itself, or from another."""
    by_program = any(record.get(flag) for flag in ("isMeta", "isCompactSummary", "isSidechain"))
    by_program |= record.get("commandMode", "prompt") != "prompt"
    return not by_program and record_in(record.get("origin")).get("kind", "human") == "human"


def outcome_of(output: str, details: Record, *, is_error: bool) -> Outcome:
    if is_error:
        return "refused" if output.startswith(_NO_FAILURE) else "failed"
    is_unsure = any(details.get(flag) for flag in ("interrupted", "backgroundTaskId", "returnCodeInterpretation"))
    return "unknown" if is_unsure or output.startswith("Command running in background") else "passed"


def _results(record: Record, blocks: list[Record]) -> Iterator[tuple[Voice, str, Step | None]]:
    for block in blocks:
        if block.get("type") != "tool_result" and not block.get("is_error"):
            continue
        output = words_in(block.get("content"))
        outcome = outcome_of(output, record_in(record.get("toolUseResult")), is_error=bool(block.get("is_error")))
        failure = output if outcome == "failed" else ""
        yield "tool", failure, Step(name_in(block.get("tool_use_id")) or "", None, outcome, both_ends(clean(failure)))
        if outcome == "refused" and output.startswith(_REFUSED):  # with the reason, if the user gave one
            yield "user", output.partition("the user said:\n")[2], None


def _said(record: Record) -> Iterator[tuple[Voice, str, Step | None]]:
    message, attachment = record_in(record.get("message")), record_in(record.get("attachment"))
    blocks = records_in(message.get("content"))
    if record.get("type") == "assistant":
        if not (record.get("isApiErrorMessage") or record.get("isMeta") or message.get("model") == "<synthetic>"):
            yield "agent", words_in(message.get("content")), None
        for block in blocks:
            if block.get("type") == "tool_use" and (action := claude_action(block)):
                yield "tool", "", Step(name_in(block.get("id")) or "", storable(action))
    elif record.get("type") == "user":
        yield from _results(record, blocks)
        if _is_typed(record):
            yield "user", words_in(message.get("content")), None
    elif attachment.get("type") == "queued_command" and _is_typed(record) and _is_typed(attachment):
        yield "user", words_in(attachment.get("prompt")), None  # typed while the agent was at work


def turns(record: Record, line: int, session: Session) -> Iterator[Turn]:
    session.conversation = name_in(record.get("sessionId")) or session.conversation
    session.move_to(record.get("cwd"))
    its_id = name_in(record_in(record.get("forkedFrom")).get("messageUuid")) or name_in(record.get("uuid"))
    identity = its_id or f"{session.conversation} {record.get('timestamp')}"
    for voice, said, step in _said(record):
        if (text := unwrapped(said)) or step:
            if not session.origin and not record.get("isSidechain"):  # a fork begins as its parent did
                beginning = ascii((identity, record.get("timestamp"), text))
                session.origin = hashlib.sha256(beginning.encode()).hexdigest()[:24]
            yield session.turn(voice, text, identity, line, record.get("timestamp"), step)

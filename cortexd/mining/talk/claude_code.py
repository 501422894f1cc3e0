"""The records of a Claude Code transcript. No I/O."""

from collections.abc import Iterator

from cortexd.common.wire import Voice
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


def _said(record: Record) -> Iterator[tuple[Voice, str]]:
    message, attachment = record_in(record.get("message")), record_in(record.get("attachment"))
    if record.get("type") == "assistant":
        if not (record.get("isApiErrorMessage") or record.get("isMeta") or message.get("model") == "<synthetic>"):
            yield "agent", words_in(message.get("content"))
    elif record.get("type") == "user":
        for block in records_in(message.get("content")):
            if not block.get("is_error"):
                continue
            output = words_in(block.get("content"))
            if not output.startswith(_NO_FAILURE):
                yield "tool", output
            elif output.startswith(_REFUSED):  # with the reason, if the user gave one
                yield "user", output.partition("the user said:\n")[2]
        if _is_typed(record):
            yield "user", words_in(message.get("content"))
    elif attachment.get("type") == "queued_command" and _is_typed(record) and _is_typed(attachment):
        yield "user", words_in(attachment.get("prompt"))  # typed while the agent was at work


def turns(record: Record, line: int, session: Session) -> Iterator[Turn]:
    session.conversation = name_in(record.get("sessionId")) or session.conversation
    session.move_to(record.get("cwd"))
    its_id = name_in(record_in(record.get("forkedFrom")).get("messageUuid")) or name_in(record.get("uuid"))
    identity = its_id or f"{session.conversation} {record.get('timestamp')}"
    for voice, text in _said(record):
        if text := unwrapped(text):
            yield session.turn(voice, text, identity, line, record.get("timestamp"))

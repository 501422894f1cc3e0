"""The records of a Claude Code transcript. No I/O."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from cortexd.agents import claude_tools, fields
from cortexd.agents.event import ToolAction, ToolStep, masked_action
from cortexd.agents.fields import Record, name_in, record_in, records_in, text_in
from cortexd.transcripts import authorship
from cortexd.transcripts.steps import output_to_keep, with_kept_output
from cortexd.transcripts.turns import Occasion, TranscriptState, TranscriptTurn, short_hash, words_in
from cortexd.wire import Voice

_QUEUED_REMEMBERED = 20
_OTHER_RECORDS = """agent-name ai-title api-request api-request-blob api-request-route api-request-shape atis-latch
attachment call-started tools-used cost-state custom-title file-history-delta
file-history-snapshot last-prompt mode permission-mode pr-link progress queue-operation summary system tag""".split()


class _Said(NamedTuple):
    voice: Voice
    text: str
    step: ToolStep | None = None
    occasion: Occasion | None = None
    question: str = ""


def recognises(record: Record) -> bool:
    return record.get("type") in ("user", "assistant") and "content" in record_in(record.get("message"))


def understands(record: Record) -> bool:
    return recognises(record) or record.get("type") in _OTHER_RECORDS


def locate(path: str, session: TranscriptState) -> None:
    """Its records say all."""


def _is_typed(record: Record) -> bool:
    """Whether a person typed a `user` record. The agent itself, or another, writes them too."""
    by_program = any(record.get(flag) for flag in ("isMeta", "isCompactSummary", "isSidechain"))
    by_program |= record.get("commandMode", "prompt") != "prompt" or record.get("promptSource") == "system"
    return not by_program and record_in(record.get("origin")).get("kind", "human") == "human"


def _results(record: Record, blocks: list[Record], session: TranscriptState) -> Iterator[_Said]:
    for block in blocks:
        if block.get("type") != "tool_result" and not block.get("is_error"):
            continue
        output = words_in(block.get("content"))
        details = record_in(record.get("toolUseResult"))
        step = claude_tools.result_of(
            name_in(block.get("tool_use_id")) or "", output, details, is_error=bool(block.get("is_error"))
        )
        if claude_tools.edits_a_private_file(details):
            step = step._replace(action=masked_action(ToolAction(file=text_in(details.get("filePath")))))
        failure = output if step.outcome == "failed" else ""
        yield _Said("tool", failure, with_kept_output(step._replace(output=failure or step.output)))
        if ended := claude_tools.task_in_result(output, details):
            yield _Said("tool", "", ended._replace(output=output_to_keep(ended.output or "")))
        if record.get("isSidechain"):
            continue
        if step.outcome == "refused" and output.startswith(claude_tools.REFUSED):
            session.next_occasion = "interruption"
            yield _Said("user", output.partition("the user said:\n")[2])
        elif step.id == session.question and step.outcome == "passed":
            for question, answer, is_chosen in claude_tools.answers_in(output, details):
                yield _Said("user", answer, None, "choice" if is_chosen else "answer", question)


def _answer(record: Record, message: Record, session: TranscriptState) -> Iterator[_Said]:
    if not (record.get("isApiErrorMessage") or record.get("isMeta") or message.get("model") == "<synthetic>"):
        yield _Said("agent", words_in(message.get("content")))
    for block in filter(lambda block: block.get("type") == "tool_use", records_in(message.get("content"))):
        if block.get("name") == claude_tools.QUESTION:
            session.question = name_in(block.get("id"))
        elif action := claude_tools.action_of(block.get("name"), record_in(block.get("input"))):
            yield _Said("tool", "", ToolStep(name_in(block.get("id")) or "", masked_action(action)))


def _said(record: Record, session: TranscriptState) -> Iterator[_Said]:
    message, attachment = record_in(record.get("message")), record_in(record.get("attachment"))
    blocks = records_in(message.get("content"))
    if record.get("type") == "assistant":
        yield from _answer(record, message, session)
    elif record.get("type") == "user":
        yield from _results(record, blocks, session)
        if not (record.get("isCompactSummary") or record.get("isSidechain")):
            if (words := words_in(message.get("content"))).startswith("[Request interrupted"):
                session.next_occasion = "interruption"
            yield _Said("user" if _is_typed(record) else "script", words)
    elif attachment.get("type") == "queued_command" and _is_typed(record) and _is_typed(attachment):
        yield _Said("user", words_in(attachment.get("prompt")), None, "queued")
    elif record.get("operation") == "enqueue" and session.folder and not session.is_headless:
        # Before any other record, nothing tells whether a script gave it. That one comes again as a prompt.
        text = words_in(record.get("content"))
        if authorship.text_by(authorship.parts_of("user", text), "user"):
            yield _Said("user", text, None, "queued")


def _was_queued(text: str, record: Record, session: TranscriptState) -> bool:
    """Whether a message was read already when it entered the queue. Notes one that enters it now."""
    mark, waiting = short_hash(text), session.queued.split()
    is_repeat, enters = mark in waiting, record.get("operation") == "enqueue"
    if is_repeat and not enters:
        waiting.remove(mark)
    elif enters and not is_repeat:
        waiting.append(mark)
    session.queued = " ".join(waiting[-_QUEUED_REMEMBERED:])
    return is_repeat


def _rewinds(record: Record, line: int, session: TranscriptState) -> Iterator[TranscriptTurn]:
    """Yields a rewind if this prompt replaces another, which shows in their sharing a parent record."""
    message = record_in(record.get("message"))
    is_prompt = record.get("type") == "user" and _is_typed(record) and words_in(message.get("content"))
    if is_prompt and "parentUuid" in record:
        parent, own = short_hash(record["parentUuid"]), short_hash(record.get("uuid"))
        # Null is a parent only in a file whose other records have one.
        if session.last_prompt != own and (record["parentUuid"] or session.has_parents):
            yield from session.rewind(session.prompts_since(parent), line, record.get("timestamp"))
        session.note_prompt(line, parent)
        session.last_prompt = own
    session.has_parents |= bool(record.get("parentUuid"))


def turns(record: Record, line: int, session: TranscriptState) -> Iterator[TranscriptTurn]:
    session.conversation = name_in(record.get("sessionId")) or session.conversation
    session.move_to(record.get("cwd"))
    session.is_delegated = bool(record.get("isSidechain"))
    session.branch = name_in(record.get("gitBranch")) or session.branch
    if text_in(record.get("entrypoint")):
        session.is_headless = fields.is_headless(record["entrypoint"])
    yield from _rewinds(record, line, session)
    item_id = name_in(record_in(record.get("forkedFrom")).get("messageUuid")) or name_in(record.get("uuid"))
    identity, time = item_id or f"{session.conversation} {record.get('timestamp')}", record.get("timestamp")
    is_searchable = not record.get("isMeta") or "promptSource" in record
    for voice, said, step, occasion, question in _said(record, session):
        text = authorship.without_boilerplate(said)
        if (step or (text and voice != "script")) and not (session.origin or record.get("isSidechain")):
            # A fork begins as its parent did.
            session.origin = hashlib.sha256(ascii((identity, time, text)).encode()).hexdigest()[:24]
        if step:
            yield session.turn(voice, text, identity, line, time, step)
        elif not (voice == "user" and text and _was_queued(text, record, session)):
            for part in session.parts(voice, text, identity, line, time, occasion):
                yield part._replace(is_searchable=is_searchable, title=question)

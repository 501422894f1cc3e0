"""Stores the conventions, decisions and findings of a conversation, as one operation."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from cortexd import wire
from cortexd.common import limits
from cortexd.common.cleaning import clean
from cortexd.common.dates import parse_moment
from cortexd.common.errors import CortexError
from cortexd.common.phrases import counted
from cortexd.memories import conventions, recall
from cortexd.memories.extraction.statements import statements
from cortexd.memories.extraction.turns import accepts
from cortexd.memories.statement_writer import SpokenStatement, StatementWriter
from cortexd.mining import pauses, projects
from cortexd.palace import Palace
from cortexd.store import operations
from cortexd.store.memories import Saying
from cortexd.transcripts import authorship


@dataclass(frozen=True)
class ExtractionInput:
    turns: Sequence[wire.Turn]
    conversation: str | None = None
    wing: str | None = None
    folder: str | None = None


def extract(palace: Palace, given: ExtractionInput, *, auto: bool, dry_run: bool) -> wire.Extracted:
    if reason := _why_not(palace, given, auto=auto):
        if not auto:
            raise CortexError("config", f"{reason} Set it to true and run `cortex daemon reload`.")
        return {**operations.outcome("Extracted nothing", 0), "statements": [], "notices": [reason]}
    said = list(islice(_said_in(palace, given, auto=auto), limits.MAX_STATEMENTS + 1))
    if len(said) > limits.MAX_STATEMENTS:
        raise CortexError("too_large", f"That is over {limits.MAX_STATEMENTS} statements. Send them in parts.")
    if not said:
        return {**operations.outcome("Found no convention, decision or finding", 0), "statements": []}
    with suppress(operations.DryRunError), palace.store.operation("extract") as operation:
        db, now = operation.db, palace.store.now()
        wing = projects.wing_for(db, given.wing, given.folder, claim=True)
        writer = StatementWriter(db, wing, now)
        results = [writer.take(one) for one in said]
        if writer.added:
            writer.notices += conventions.keep_to_limit(db, wing, palace.settings.project_memory.max_conventions, now)
        news = counted(sum(result["outcome"] != "known" for result in results), "statement")
        operation.summary = f"{'Would extract' if dry_run else 'Extracted'} {news} into the wing {writer.wing}"
        if dry_run:
            raise operations.DryRunError
    if dry_run:
        for result in results:
            result["id"] = None if result["id"] in writer.added else result["id"]
        return {**operation.result(), "statements": results}
    recall.make_searchable(palace, list(writer.added.values()))
    return {**operation.result(len(writer.added)), "statements": results, "notices": writer.notices}


def _why_not(palace: Palace, given: ExtractionInput, *, auto: bool) -> str | None:
    settings = palace.settings.project_memory
    if not settings.enabled or (auto and not settings.auto_extract):
        return f"project_memory.{'auto_extract' if settings.enabled else 'enabled'} is false in the config."
    if not auto:
        return None
    with palace.store.read() as db:
        wing = projects.wing_for(db, given.wing, given.folder, claim=False)
        return "The project is paused." if pauses.is_wing_paused(db, wing, given.folder) else None


def _said_in(palace: Palace, given: ExtractionInput, *, auto: bool) -> Iterator[SpokenStatement]:
    now, texts = palace.store.now(), [_spoken(turn, auto=auto) for turn in given.turns]
    if not any(turn["text"].strip() for turn in given.turns):
        raise CortexError("invalid", "The text is empty. Give what was said.")
    talk = given.conversation or secrets.token_hex(8)
    times: Counter[tuple[str | None, ...]] = Counter()
    for number, (turn, text) in enumerate(zip(given.turns, texts, strict=True)):
        is_answered = number + 1 < len(texts) and given.turns[number + 1]["speaker"] == "user"
        accepted = turn["speaker"] == "user" or (is_answered and accepts(texts[number + 1], text))
        timestamp = min(now, parse_moment(turn.get("timestamp", "now"), now))
        place = turn.get("id") or given.conversation
        evidence = [Saying(conversation=talk, lineage=talk, timestamp=timestamp, branch=None)] * accepted
        for statement in statements(text, by_the_user=turn["speaker"] == "user"):
            times[said := (place, turn["speaker"], statement.title)] += 1
            files = recall.files_named(palace, f"{statement.title} {statement.rationale or ''}", given.folder)
            ids = [f"{place}#{times[said]}"] if place else []
            yield SpokenStatement(
                statement, turn["speaker"], accepted, timestamp, given.conversation, ids, files, evidence
            )


def _spoken(turn: wire.Turn, *, auto: bool) -> str:
    """The speaker's own words in a turn. Text that is handed in on purpose is not pasted by its layout alone."""
    text = clean(turn["text"])
    return authorship.own_words(text, by_layout=auto) if turn["speaker"] == "user" else text

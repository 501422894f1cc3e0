"""What an agent is told unasked: each thing once, and nothing when in doubt."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from cortexd import wire
from cortexd.agents.event import HookEvent
from cortexd.common import limits
from cortexd.common.cleaning import clean
from cortexd.common.phrases import excerpt, track_record
from cortexd.context import briefing, rendering
from cortexd.context.conversations import ConversationState
from cortexd.palace import Palace
from cortexd.search.stemming import stems
from cortexd.store import drawers, memories
from cortexd.text import requests
from cortexd.text.passages import text_hash
from cortexd.transcripts.passages import LABELS
from cortexd.upgrade import notice, outdated_setup

_CAUSE_CHARS = 400
_LEARNED_CHARS = 400
_NEW_WORDS_IN_A_TURN = 2
_SHARED_WORDS_WITHOUT_MEANING = 2
# Nobody chose to remember a passage of a file or transcript, and among thousands one is near any prompt.
_HIGHER_SCORE_OF_A_PASSAGE = 0.15
_COSINE_OF_A_PASSAGE = 0.45


class Injection(NamedTuple):
    text: str = ""
    marks: Sequence[str] = ()
    """What counts as told once the text is delivered."""


def _mark(event: HookEvent, what: str) -> str:
    return text_hash(ascii((event.subagent, what)))[:12]


def _marks(event: HookEvent, item: wire.ContextItem) -> set[str]:
    return {_mark(event, item["id"]), _mark(event, item["text"])}


def _message(
    palace: Palace,
    event: HookEvent,
    known: ConversationState,
    items: Iterable[wire.ContextItem],
    tone: wire.Tone | None,
) -> Injection:
    told, news = set(known.told), []
    for item in items:
        if told.isdisjoint(marks := _marks(event, item)):
            news.append(item)
            told |= marks
    tone = None if tone and _mark(event, tone) in told else tone
    news, tone = rendering.within(news, tone, _budget(palace, event))
    marks = {mark for item in news for mark in _marks(event, item)} | ({_mark(event, tone)} if tone else set())
    return Injection(rendering.render(news, tone), sorted(marks))


def _budget(palace: Palace, event: HookEvent) -> int:
    return min(palace.settings.context.budget, event.hooks.max_tokens)


def on_start(palace: Palace, event: HookEvent, known: ConversationState, wing: str) -> Injection:
    standing, _ = briefing.briefing_items(palace, wing, _budget(palace, event))
    message = _message(palace, event, known, standing, None)
    sources = () if event.is_headless else (notice, outdated_setup)
    news = "\n".join(filter(None, (source.take_for_an_agent(palace.paths) for source in sources)))
    return message._replace(text=f"{rendering.remark(news)}\n{message.text}".strip()) if news else message


def on_prompt(
    palace: Palace, event: HookEvent, known: ConversationState, wing: str, text: str, typed: str
) -> Injection:
    """Recalls what bears on a prompt. `text` is all of it but what a program added, and `typed` the user's part."""
    prompt, half = clean(text), limits.MAX_QUERY_CHARS // 2
    prompt = prompt if len(prompt) <= 2 * half else f"{prompt[:half]}\n{prompt[-half:]}"
    asked = _stems(prompt)
    is_worth_telling = partial(_is_worth_telling, event, wing, asked, palace.settings.context.min_score)
    items = briefing.relevant_to(palace, prompt, wing, is_worth_telling, _COSINE_OF_A_PASSAGE) if asked else []
    if known.missed_its_start:
        items += briefing.briefing_items(palace, wing, _budget(palace, event))[0]
    return _message(palace, event, known, items, briefing.tone_of(palace, typed[: limits.MAX_QUERY_CHARS]))


def _stems(text: str) -> set[str]:
    return set(stems(list(requests.significant_words(text))))


def _is_worth_telling(
    event: HookEvent, wing: str, asked: set[str], min_score: float, db: sqlite3.Connection, hit: wire.Hit
) -> bool:
    if hit["conversation"] == event.conversation or os.path.basename(hit["source"]) in event.hooks.always_loaded:
        return False
    is_passage = hit["source"] != drawers.ADDED_BY_HAND
    if is_passage and hit["score"] < min_score + _HIGHER_SCORE_OF_A_PASSAGE:
        return False
    # With no vector to confirm it, a word in common is mostly chance.
    is_by_words_alone = not (hit["explain"]["meaning"] or hit["explain"]["exact"])
    if is_by_words_alone and len(asked & _stems(hit["text"])) < _SHARED_WORDS_WITHOUT_MEANING + is_passage:
        return False
    if hit["kind"] != "conversation":
        return True
    # People give the same orders again and again, and an old order tells nothing about a new one.
    stated = _stems(requests.what_it_states(hit["text"].removeprefix(LABELS["user"])))
    is_news = bool(stated & asked) and len(stated - asked) >= _NEW_WORDS_IN_A_TURN
    # What was extracted from it stands for it, also once that is superseded.
    return is_news and not memories.was_extracted_from(db, wing, hit["text"])


def on_failure(event: HookEvent, known: ConversationState, fixes: Sequence[wire.KnownFix]) -> Injection:
    """The best fix that the agent has not been told yet. A learned one is no second choice."""
    for fix in (*fixes[:1], *(other for other in fixes[1:] if not other["learned"])):
        is_short = not fix["learned"] or len(fix["advice"]) <= _LEARNED_CHARS
        if is_short and (mark := _mark(event, fix["advice"])) not in known.told:
            cause = f" | Cause: {excerpt(fix['cause'], _CAUSE_CHARS)}" if fix["cause"] else ""
            origin = f"{'learned' if fix['learned'] else 'taught'} in {fix['wing']}"
            facts = [fix["pattern"], origin, track_record(fix["worked"], fix["tried"])]
            return Injection(
                rendering.known_fix(f"{fix['advice']}{cause}", facts), [mark, _mark(event, fix["pattern"])]
            )
    return Injection()

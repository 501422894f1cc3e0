"""Which search hits are worth telling when nobody asked. Silence is the default."""

import sqlite3
from functools import partial

from cortexd import wire
from cortexd.agents.event import HookEvent
from cortexd.common.lazy_regex import regex
from cortexd.context import relevance
from cortexd.identity.loaded_files import LoadedText
from cortexd.palace import Palace
from cortexd.search.stemming import stems
from cortexd.store import drawers, memories
from cortexd.text import requests
from cortexd.text.terms import share_of, terms_of
from cortexd.transcripts.passages import without_label

_NEW_WORDS_IN_A_TURN = 2
_FACT_CHARS = 200
_PROMPT_CHARS = 4000
_OF_ITS_DAY = regex(
    r"^\W*(?:yes|yeah|no|ok|okay|but|and|also|so|its)\b"
    r"|\b(?:i|you|me|it|this|that|these|those|still|now|just|should|need|want|fail\w*|error|not|\w+n'?t)\b"
)
_SHARED_WORDS_WITHOUT_MEANING = 2
# Nobody chose to remember a passage of a file or transcript, and among thousands one is near any prompt.
_HIGHER_SCORE_OF_A_PASSAGE = 0.15
_COSINE_OF_A_PASSAGE = 0.45


def was_said_in(stored: memories.StoredMemory, conversation: str) -> bool:
    return any(saying["conversation"] == conversation for saying in stored.memory.evidence)


def _stems(text: str) -> set[str]:
    return set(stems(list(requests.significant_words(text))))


def related_to(palace: Palace, event: HookEvent, prompt: str, wing: str, loaded: LoadedText) -> list[wire.ContextItem]:
    asked = _stems(prompt)
    is_worth_telling = partial(_is_worth_telling, event, loaded, asked, palace.settings.context.min_score)
    return relevance.relevant_to(palace, prompt, wing, is_worth_telling, _COSINE_OF_A_PASSAGE) if asked else []


def _is_worth_telling(
    event: HookEvent, loaded: LoadedText, asked: set[str], min_score: float, db: sqlite3.Connection, hit: wire.Hit
) -> bool:
    if hit["kind"] == "diary" or loaded.has_file(hit["source"]):
        return False
    if hit["kind"] == "conversation" and not (
        hit["conversation"] != event.conversation and _answers(hit, event.text, asked)
    ):
        return False
    if (stored := memories.find(db, hit["id"])) and stored.memory.speaker:
        is_loaded = loaded.has_rule(stored.id)
        is_said_now = share_of(terms_of(stored.memory.title), terms_of(event.text[:_PROMPT_CHARS])) == 1
        if is_loaded or is_said_now or hit["kind"] == "finding" or was_said_in(stored, event.conversation):
            return False
    is_passage = hit["source"] != drawers.ADDED_BY_HAND
    if is_passage and hit["score"] < min_score + _HIGHER_SCORE_OF_A_PASSAGE:
        return False
    # With no vector to confirm it, a word in common is mostly chance.
    is_by_words_alone = not (hit["explain"]["meaning"] or hit["explain"]["exact"])
    return not is_by_words_alone or len(asked & _stems(hit["text"])) >= _SHARED_WORDS_WITHOUT_MEANING + is_passage


def _answers(hit: wire.Hit, prompt: str, asked: set[str]) -> bool:
    """Whether an old turn states a fact that a question asks for. Nearly all others are old orders, or of their day."""
    turn = without_label(hit["text"])
    stated = _stems(requests.what_it_states(turn))
    is_a_fact = stated == _stems(turn) and len(turn) <= _FACT_CHARS and not _OF_ITS_DAY.search(turn.lower())
    return requests.is_a_question(prompt) and is_a_fact and len(stated - asked) >= _NEW_WORDS_IN_A_TURN

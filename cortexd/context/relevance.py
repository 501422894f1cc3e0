"""What bears on a prompt, from one wing alone."""

import sqlite3
from collections.abc import Callable
from dataclasses import replace

from cortexd import wire
from cortexd.common.lazy_regex import regex
from cortexd.common.masking import mask_secrets
from cortexd.context import recent
from cortexd.context.items import is_wanted, item_of, items_of
from cortexd.memories.derived import DIARY_OPENING
from cortexd.memories.extraction.permissions import may_be_told_again
from cortexd.memories.extraction.statements import statements
from cortexd.mining.tombstones import covers_statement
from cortexd.palace import Palace
from cortexd.search.request import SearchRequest
from cortexd.store import dismissals, drawers, facts, memories
from cortexd.text.requests import significant_words
from cortexd.transcripts.passages import without_label

# Among a few notes any shared word is rare and scores well, even "thanks". So the meaning must agree too.
_RELATED_COSINE = 0.33
_HITS_READ = 30
_MAX_RELEVANT = 5
_MIN_WORDS_IN_A_PASSAGE = 2
_MARKUP_LINE = regex(r"(?m)^\s*(?:#+ .*|\.\. .*|\([\w.-]+\)=|[=~^*+-]{3,}|:[\w-]+:.*|<a (?:name|id)=.*)$")


def answers_to(palace: Palace, prompt: str, wing: str, conversation: str | None = None) -> list[wire.ContextItem]:
    """The handoffs that answer a question about the last conversations, and the open tasks if it asks what is left."""
    with palace.store.read() as db:
        found = recent.answering(palace, db, prompt, wing, conversation)
        stopped = dismissals.among(db, (stored.id for stored in found))
        return list(items_of(palace, db, [stored for stored in found if stored.id not in stopped], "relevant"))


def relevant_to(
    palace: Palace,
    prompt: str,
    wing: str,
    accepts: Callable[[sqlite3.Connection, wire.Hit], bool] = lambda *_: True,
    min_cosine_in_files: float = -1.0,
) -> list[wire.ContextItem]:
    min_score, manuals = palace.settings.context.min_score, palace.sharing.manuals(wing)
    filters, searched = drawers.Filters(wing=wing, commits=False), (palace, *manuals)
    rivals = frozenset().union(*(one.searcher.layers(filters) for one in searched)) if manuals else frozenset()
    request = SearchRequest(prompt, filters, _HITS_READ, None, min_score, explain=True, rivals=rivals)
    request = replace(request, min_cosine=_RELATED_COSINE, min_cosine_in_files=min_cosine_in_files)
    scored = [pair for one in searched for pair in _relevant_in(one, request, accepts)]
    with palace.store.read() as db:  # also of what is in a team's manual
        stopped = dismissals.among(db, (item["id"] for _, item in scored))
    scored = [pair for pair in scored if pair[1]["id"] not in stopped]
    return [item for _, item in sorted(scored, key=lambda pair: -pair[0])[:_MAX_RELEVANT]]


def _relevant_in(
    palace: Palace, request: SearchRequest, accepts: Callable[[sqlite3.Connection, wire.Hit], bool]
) -> list[tuple[float, wire.ContextItem]]:
    result, keys = palace.searcher.search(request)
    items: dict[str, tuple[float, wire.ContextItem]] = {}
    with palace.store.read() as db:
        owners = drawers.owners(db, keys)
        dated = facts.by_ids(db, owners.values()).values()
        withheld = {stored.id for stored in dated if not stored.fact.holds_at(palace.store.now())}
        withheld |= memories.unaccepted(db, owners.values()) | dismissals.among(db, owners.values())
        for key, hit in zip(keys, result["results"], strict=True):
            owner = owners.get(key)
            is_withheld = owner in withheld or hit["superseded_by"] or not is_wanted(palace, hit["kind"])
            if owner and not is_withheld and accepts(db, hit) and _may_be_repeated(db, hit):
                text = mask_secrets(hit["text"])  # while it has its lines
                text = text if hit["heading"] in text else f"{hit['heading']} | {text}"
                items.setdefault(owner, (hit["score"], item_of("relevant", owner, hit, " ".join(text.split()), hit)))
            if len(items) == _MAX_RELEVANT:
                break
    return list(items.values())


def _may_be_repeated(db: sqlite3.Connection, hit: wire.Hit) -> bool:
    """Whether a hit may be told. Of a conversation, only the user's words may, unless they were forgotten.

    A handoff is told as a whole, and only when it is due.
    """
    if hit["kind"] == "document":  # a bare heading or label says nothing
        body = significant_words(_MARKUP_LINE.sub("", hit["text"])) - significant_words(hit["heading"])
        return len(body) >= _MIN_WORDS_IN_A_PASSAGE
    if hit["kind"] != "conversation":
        return hit["kind"] != "diary" or not hit["text"].startswith(DIARY_OPENING)
    if hit["speaker"] != "user" or not may_be_told_again(text := without_label(hit["text"])):
        return False
    if memories.stands_for(db, hit["wing"], text):
        return False
    return not covers_statement(db, hit["wing"], (one.title for one in statements(text)))

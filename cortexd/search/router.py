"""Tells from the form of a question which layer it is about. No I/O.

The router only weighs. A layer that it leans away from still wins where the other has no answer.
"""

import re
from collections.abc import Collection

from cortexd.common.lazy_regex import regex
from cortexd.wire import Layer

_PAST = r"(?:\w+[^\We]ed|agreed|said|told|chose|made|did|ran|broke|wrote|went|found|thought|left|built|set|took)"
_HOW_TO = regex(
    r"\bhow (?:to|(?:do|can|should|would) (?:i|you|one)|does .{1,80} work)\b|\b(?:steps|way|procedure) to\b"
    r"|^(?:can|could) (?:i|you)\b|\bis it possible\b|\bwhat does .{1,80} (?:do|mean|return)\b"
    r"|\bwhat(?:'s| is| are) (?:an? |the (?:default|maximum|minimum|limit|syntax|difference|valid|supported))"
    r"|\b(?:according to|in) the (?:docs|documentation|manual|guide|reference)\b"
)
_OUR_PAST = regex(
    rf"\b(?:did|didn't|have|had) (?:we|i)\b|(?<!can )(?<!do )(?<!ould )\b(?:we|i|what|who)(?:'ve| have| had)? {_PAST}\b"
    r"|\b(?:what|when|why|who|where|how) did\b|\blast time\b|\bremind me\b|\bremember\b|\bhappened\b"
)
_OURS = regex(r"\b(?:we|our|ours|who|did|was|were|decided?|decisions?|agreed|meeting|discussed)\b")
_WHY = regex(r"(?i)\bwhy\b|\bhow come\b|\b(?:reasons?|rationale|motivation) (?:for|behind|that)\b")
_ERROR = regex(
    r"^\W*(?:\w*(?:error|exception)|fatal|panic|traceback)\b\W*[:\[(]|\w(?:error|exception):|: (?:error|fatal)\b"
    r"|\b(?:command not found|permission denied|segmentation fault|no such file|exit (?:code|status) [1-9])",
    re.MULTILINE,
)

# How much of `search.weights.layer` each layer loses. In doubt it is the manuals, which have a passage near everything.
_LOSSES: dict[str, dict[Layer, float]] = {
    "what happened": {"recall": 0, "knowledge": 1, "evolution": 0.5},
    "error": {"recall": 0.75, "knowledge": 1.5, "evolution": 0},
    "how to": {"recall": 0.6, "knowledge": 0, "evolution": 0.3},
    "other": {"recall": 0, "knowledge": 0.75, "evolution": 0.3},
}


def intent_of(question: str, *, names_a_date: bool = False) -> str:
    text = question.lower().replace("’", "'")
    if _OUR_PAST.search(text):
        return "what happened"
    if _ERROR.search(text):
        return "error"
    is_ours = names_a_date or _OURS.search(text)
    if _HOW_TO.search(text):
        return "other" if is_ours else "how to"
    return "what happened" if is_ours else "other"


def asks_why(question: str) -> bool:
    return bool(_WHY.search(question))


def shares_kept(question: str, weight: float, layers: Collection[Layer], *, names_a_date: bool) -> dict[Layer, float]:
    """The share of its score that a passage keeps, by layer. The best placed layer loses nothing."""
    losses = _LOSSES[intent_of(question, names_a_date=names_a_date)]
    least = min(losses[layer] for layer in layers)
    return {layer: 1 - weight * min(1, max(0, loss - least)) for layer, loss in losses.items()}

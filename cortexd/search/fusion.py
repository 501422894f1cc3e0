"""Blends signals into one score from 0 to 1. No I/O.

No signal is scaled by the other results, so a score means the same from one query to the next.
"""

from dataclasses import dataclass

import numpy as np

from cortexd.common.dates import DAY, Period
from cortexd.common.settings import Weights
from cortexd.search.arrays import Keys, Mask, Scores

Parts = dict[str, Scores]
"""Each signal's part of the score. The parts add up to it."""

_UNRELATED_COSINE = 0.1
_SAME_MEANING_COSINE = 0.85
_FRESHNESS_PER_DAY = 0.01


@dataclass(frozen=True)
class PassageMatch:
    """How some passages match the query by themselves."""

    cosine: Scores
    """Each passage's cosine with the query. NaN where there is no vector."""
    words: Scores
    exists: Mask


@dataclass(frozen=True)
class Signals:
    """What is known of the candidates, as arrays with one entry for each."""

    own: PassageMatch
    before: PassageMatch
    after: PassageMatch
    lead: PassageMatch
    """The match of the document's first passage. Dialogue opens with greetings, so a turn is its own lead."""
    words_around: Scores
    """The keyword score of the surrounding turns in dialogue, and elsewhere the passage's own."""
    document: Scores
    exact: Scores
    exact_strength: float
    timestamp: Keys


def freshness(last_used: Scores, now: float) -> Scores:
    days: Scores = np.maximum(now - last_used, 0) / DAY
    fresh: Scores = np.exp(-_FRESHNESS_PER_DAY * days)
    return fresh


def _nearness(timestamps: Keys, period: Period) -> Scores:
    """How near times are to a period: 1 inside, fading outside, since people write of things afterwards."""
    distance = np.maximum(np.maximum(period.start - timestamps, timestamps - period.end), 0)
    scale = min(max((period.end - period.start) / 2, 2 * DAY), 10 * DAY)
    return np.where(distance == 0, 1.0, 0.6 * np.exp(-distance / scale))


def _similarity(cosine: Scores) -> Scores:
    """Cosines scaled to run from 0 to 1. It is 0 where there is no vector."""
    return np.minimum(np.fmax((cosine - _UNRELATED_COSINE) / (_SAME_MEANING_COSINE - _UNRELATED_COSINE), 0), 1)


def relevance(signals: Signals, weights: Weights, period: Period | None) -> Parts:
    meaning_share = weights.meaning / max(weights.meaning + weights.words, 1e-9)

    def by_meaning_alone(match: PassageMatch) -> Scores:
        # A passage that awaits its vector is judged by its words, and is not marked down for it.
        return np.where(np.isnan(match.cosine), match.words, _similarity(match.cosine))

    def score(match: PassageMatch) -> Scores:
        return meaning_share * by_meaning_alone(match) + (1 - meaning_share) * match.words

    own, before, after = signals.own, signals.before, signals.after
    beside = np.maximum(by_meaning_alone(before), by_meaning_alone(after))
    words_weight = weights.words + weights.meaning * np.isnan(own.cosine)
    parts = {
        "meaning": weights.meaning * _similarity(own.cosine),
        "words": words_weight * own.words,
        "turns": words_weight * weights.turns * (signals.words_around - own.words),
        # A one-passage note has nothing around it to speak for it, and must not lose for that.
        "neighbours": weights.neighbours * np.where(before.exists | after.exists, beside, by_meaning_alone(own)),
        "lead": weights.lead * score(signals.lead),
        "document": weights.document * signals.document,
    }
    total = weights.meaning + weights.words + weights.neighbours + weights.lead + weights.document
    if period:
        parts["date"] = weights.date * _nearness(signals.timestamp, period)
        total += weights.date

    exact_share = weights.exact * signals.exact_strength
    scale = (1 - exact_share) / max(total, 1e-9)
    return {name: part * scale for name, part in parts.items()} | {"exact": exact_share * signals.exact}


def with_use(parts: Parts, weights: Weights, fresh: Scores, importance: Scores) -> Parts:
    """Adds freshness and importance. They only scale relevance a little, so an old decision can still win."""
    whole = total_of(parts)
    return {name: part * (1 - weights.freshness - weights.importance) for name, part in parts.items()} | {
        "freshness": whole * weights.freshness * fresh,
        "importance": whole * weights.importance * importance,
    }


def with_losses(parts: Parts, losses: Parts) -> Parts:
    """Subtracts penalties from the parts. Each is a share of what is left."""
    for name, loss in losses.items():
        parts = parts | {name: -total_of(parts) * loss + 0.0}
    return parts


def total_of(parts: Parts) -> Scores:
    return sum(parts.values(), np.zeros(1))

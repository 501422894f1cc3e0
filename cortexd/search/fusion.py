"""Blends signals into one score from 0 to 1. No I/O.

No signal is scaled by the other results, so a score means the same from one query to the next.
"""

from dataclasses import dataclass

import numpy as np

from cortexd.common.dates import DAY, Period
from cortexd.common.settings import Weights
from cortexd.search.catalogue import Keys, Scores

_UNRELATED_COSINE = 0.1
_SAME_MEANING_COSINE = 0.85
_FRESHNESS_PER_DAY = 0.01


@dataclass(frozen=True)
class Signals:
    """One entry a candidate."""

    words: Scores
    document: Scores
    cosine: Scores
    """NaN where there is no vector."""
    neighbours: Keys
    """Two columns: the index of the passage before and of the one after, or -1."""
    exact: Scores
    exact_strength: float
    timestamp: Scores
    last_used: Scores
    importance: Scores


def freshness(last_used: Scores, now: float) -> Scores:
    return np.exp(-_FRESHNESS_PER_DAY * np.maximum(now - last_used, 0) / DAY)


def _nearness(timestamps: Scores, period: Period) -> Scores:
    """1 inside the period. It fades outside, since people write of things a little after they happen."""
    distance = np.maximum(np.maximum(period.start - timestamps, timestamps - period.end), 0)
    scale = np.clip((period.end - period.start) / 2, 2 * DAY, 10 * DAY)
    return np.where(distance == 0, 1.0, 0.6 * np.exp(-distance / scale))


def shares(signals: Signals, weights: Weights, period: Period | None, now: float) -> dict[str, Scores]:
    """Each signal's part of the score. The parts add up to it."""
    meaning = np.clip((signals.cosine - _UNRELATED_COSINE) / (_SAME_MEANING_COSINE - _UNRELATED_COSINE), 0, 1)
    embedded = ~np.isnan(meaning)
    # A passage that awaits its vector is judged by its words alone, and is not marked down for it.
    parts = {
        "meaning": weights.meaning * np.nan_to_num(meaning),
        "words": (weights.words + weights.meaning * ~embedded) * signals.words,
    }
    own = (parts["meaning"] + parts["words"]) / max(weights.meaning + weights.words, 1e-9)
    beside = np.append(own, 0.0)[signals.neighbours].max(axis=1, initial=0.0)
    # A one-passage note has no neighbours to speak for it, and must not lose for that.
    parts["neighbours"] = weights.neighbours * np.where((signals.neighbours < 0).all(axis=1), own, beside)
    parts["document"] = weights.document * signals.document
    total = weights.meaning + weights.words + weights.neighbours + weights.document
    if period:
        parts["date"] = weights.date * _nearness(signals.timestamp, period)
        total += weights.date

    exact_share = weights.exact * signals.exact_strength
    parts = {name: part * (1 - exact_share) / max(total, 1e-9) for name, part in parts.items()}
    parts["exact"] = exact_share * signals.exact

    # These only scale relevance, and by little, so an old decision still wins when it is the answer.
    relevance = np.sum(list(parts.values()), axis=0)
    parts = {name: part * (1 - weights.freshness - weights.importance) for name, part in parts.items()}
    parts["freshness"] = relevance * weights.freshness * freshness(signals.last_used, now)
    parts["importance"] = relevance * weights.importance * signals.importance
    return parts

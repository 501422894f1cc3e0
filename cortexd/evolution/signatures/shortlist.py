"""Picks the few known errors that are worth comparing with a new one, by the words and values that they share."""

import json
from collections import defaultdict
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cortexd.evolution.signatures.messages import parse
from cortexd.evolution.signatures.vocabulary import SMALL_WORDS


@lru_cache(maxsize=32768)
def _terms(error: str) -> tuple[frozenset[str], frozenset[str]]:
    """An error's wording, and its values."""
    messages = [parse(line) for line in error.split("\n")]
    wording = frozenset(word for one in messages for word in (*one.wording, one.exception) if word) - SMALL_WORDS
    values = frozenset(token.text.lower().rpartition("/")[2] for one in messages for token in one.values)
    return wording or frozenset([""]), values


class _Postings:
    """For each term, the errors that have it."""

    def __init__(self, terms: list[frozenset[str]]) -> None:
        self.sizes = np.array([max(len(own), 1) for own in terms])
        self._holders = defaultdict[str, list[int]](list)
        for at, own in enumerate(terms):
            for term in own:
                self._holders[term].append(at)

    def shared_with(self, terms: frozenset[str]) -> NDArray[np.float64]:
        counts = np.zeros(len(self.sizes))
        for term in terms:
            counts[self._holders.get(term, [])] += 1
        return counts


@lru_cache(maxsize=16)
def _index(known: str) -> tuple[list[str], _Postings, _Postings]:
    errors: dict[str, str] = json.loads(known)
    terms = [*map(_terms, errors.values())]
    return [*errors], _Postings([wording for wording, _ in terms]), _Postings([values for _, values in terms])


def nearest(error: str, known: str, count: int) -> list[str]:
    """The keys of the nearest errors, and among equals the last.

    `known` is a JSON object from key to error. As one text it finds its own index, which so is never out of date.
    """
    (wording, values), (keys, wordings, named) = _terms(error), _index(known)
    shared = wordings.shared_with(wording)
    score = shared / np.minimum(wordings.sizes, len(wording)) + 2 * named.shared_with(values) / named.sizes
    best = np.lexsort((shared - wordings.sizes, score))[::-1][:count]
    return [keys[at] for at in best if score[at]]

"""Picks the few known errors that are worth comparing with a new one, by the words and values that they share."""

import heapq
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

from cortexd.evolution.signatures.messages import parse
from cortexd.evolution.signatures.vocabulary import SMALL_WORDS

_LENGTH = 30
Key = TypeVar("Key", int, str)


@lru_cache(maxsize=32768)
def _terms(error: str) -> tuple[frozenset[str], frozenset[str]]:
    """An error's wording, and its values."""
    messages = [parse(line) for line in error.split("\n")]
    wording = frozenset(word for one in messages for word in (*one.wording, one.exception) if word) - SMALL_WORDS
    values = frozenset(token.text.lower().rpartition("/")[2] for one in messages for token in one.values)
    return wording or frozenset([""]), values


def nearest(error: str, known: Iterable[tuple[Key, str]]) -> list[Key]:
    """The keys of the nearest errors. Among equals, the highest key comes first."""
    wording, values = _terms(error)
    scored = []
    for key, other in known:
        its_wording, its_values = _terms(other)
        shared, named = len(wording & its_wording), len(values & its_values)
        if shared or named:
            score = shared / min(len(wording), len(its_wording)) + (named and 2 * named / len(its_values))
            scored.append((score, shared - len(its_wording), key))
    return [key for *_, key in heapq.nlargest(_LENGTH, scored)]

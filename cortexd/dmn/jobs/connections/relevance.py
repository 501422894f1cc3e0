"""How surely a memory concerns a passage of a manual. No I/O.

Embeddings alone put any remark on software near some page of a large manual, so the words must agree too.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from cortexd.common.lazy_regex import regex
from cortexd.text.terms import stem
from cortexd.text.words import STOP_WORDS, spaced

_WORDS, _HEADING, _PHRASE_OR_NAME, _EACH_OF_ITS_PAGE, _CODE = 0.4, 0.2, 0.08, 0.015, -0.06
MAX_PAGE_MATCHES = 5
_PERFECT = 1 + _WORDS + _HEADING + _PHRASE_OR_NAME + _EACH_OF_ITS_PAGE * MAX_PAGE_MATCHES
_SHORT_NOTE, _LONG_NOTE = 3, 6
"""The lengths of a short and a long note, in rare words. Fewer prove little; more meet some heading."""
_WORD = regex(r"[^\W_]+")
_NAME = regex(r"(?<=[\w,] )[A-Z][^\W_]+|\b[^\W_]+[A-Z][^\W_]*")

_stem = lru_cache(maxsize=8192)(stem)

Rarity = Callable[[str], float]
"""Gives a word's rarity, from 0 to 1."""


@dataclass(frozen=True)
class _Text:
    words: dict[str, str]
    """The text's words, by their stems."""
    phrases: frozenset[tuple[str, str]]


@lru_cache(maxsize=256)
def _read(text: str) -> _Text:
    words = _WORD.findall(spaced(text).lower())
    stems = ["" if word in STOP_WORDS else _stem(word) for word in words]
    telling = {its_stem: word for its_stem, word in zip(stems, words, strict=True) if its_stem}
    return _Text(telling, frozenset(filter(all, pairwise(stems))))


def least_strength(passages: int) -> float:
    """The strength that a link needs. The more passages there are, the nearer one comes by chance."""
    return min(0.88, max(0.7, 0.56 + 0.08 * math.log10(passages))) / _PERFECT


class RelevanceScorer:
    """Scores passages against one memory."""

    def __init__(self, memory: str, rarity: Rarity) -> None:
        self._memory, self._rarity = _read(memory), rarity
        self._names = {_stem(name.lower()) for name in _NAME.findall(memory)}
        self._weights = {its_stem: rarity(word) for its_stem, word in self._memory.words.items()}
        self._weight = max(_SHORT_NOTE, sum(self._weights.values()))

    def strength(self, passage: str, heading: str, cosine: float, of_its_page: int, *, is_code: bool) -> float:
        """A link's strength, from 0 to 1. `of_its_page` counts the same page's passages that are near too."""
        text = _read(passage)
        shares_a_term = self._memory.phrases & text.phrases or self._names & _read(heading).words.keys()
        return (
            cosine
            + _WORDS * self._shared(text) / self._weight
            + _HEADING * max(map(self._share_named, heading.split(" > "))) * min(1, _LONG_NOTE / self._weight)
            + _PHRASE_OR_NAME * bool(shares_a_term)
            + _EACH_OF_ITS_PAGE * min(of_its_page, MAX_PAGE_MATCHES)
            + _CODE * is_code
        ) / _PERFECT

    def _shared(self, text: _Text) -> float:
        return math.fsum(self._weights[its_stem] for its_stem in self._weights.keys() & text.words.keys())

    def _share_named(self, title: str) -> float:
        text = _read(title)
        return (shared := self._shared(text)) and shared / max(1, sum(map(self._rarity, text.words.values())))

"""The passages of the knowledge layer that a memory concerns. The vector index proposes, and the words decide."""

import math
import sqlite3
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import cache

import numpy as np

from cortexd.dmn.job import RunContext
from cortexd.dmn.jobs.connections.relevance import MAX_PAGE_MATCHES, Rarity, RelevanceScorer, least_strength
from cortexd.index.session import IndexSession
from cortexd.search.keywords import count_holding
from cortexd.search.searcher import Searcher
from cortexd.store import drawers, links
from cortexd.store.store import Store

_MIN_COSINE = 0.4
_MAX_LINKS = 2
_BEHIND_THE_BEST = 0.015
_CANDIDATES = 12
_REACHES = (60, 400)
_CROWDED_COSINE = 0.55
_QUERIES_AT_ONCE = 8
_MIN_DRAWERS = 1000
"""The least palace size that rarity assumes. In a smaller palace every word would seem common."""


def _near(
    searcher: Searcher, session: IndexSession, rows: Sequence[sqlite3.Row], among: Container[int]
) -> dict[int, dict[int, float]]:
    """For each drawer, the nearest of `among` with their cosines. It looks further where others crowd them out."""
    vectors = session.cache.get(session.model, {row["vector_hash"] for row in rows})
    found: dict[str, dict[int, float]] = {}
    asked = list(vectors)
    for reach in _REACHES:
        crowded = []
        for start in range(0, len(asked), _QUERIES_AT_ONCE):
            batch = asked[start : start + _QUERIES_AT_ONCE]
            answers = searcher.neighbours(session, np.array([vectors[text_hash] for text_hash in batch]), reach)
            for text_hash, answer in zip(batch, answers, strict=True):
                close = [(key, cosine) for key, cosine in answer if key in among and cosine >= _MIN_COSINE]
                found[text_hash] = dict(close[:_CANDIDATES])
                if len(answer) == reach and answer[-1][1] >= _CROWDED_COSINE and len(close) < _MAX_LINKS:
                    crowded.append(text_hash)
        asked = crowded
    return {row["key"]: found.get(row["vector_hash"], {}) for row in rows}


def _rarity_in(store: Store) -> Rarity:
    with store.read() as db:
        total = max(drawers.count(db), _MIN_DRAWERS)

    @cache
    def rarity(word: str) -> float:
        with store.read() as db:
            return 1 - math.log(max(1, count_holding(db, word, total // 4)), total)

    return rarity


class Manuals:
    def __init__(self, run: RunContext, passages: set[int]) -> None:
        self.passages = passages
        self._run, self._store = run, run.palace.store
        self._rarity = _rarity_in(self._store)

    def concerned(
        self, session: IndexSession, memories: Sequence[sqlite3.Row]
    ) -> Iterator[tuple[sqlite3.Row, str, float]]:
        """Each memory with the id of a passage, and how sure that is. A page gives it one passage at most."""
        found = _near(self._run.palace.searcher, session, memories, self.passages)
        for memory in self._run.paced(memory for memory in memories if found[memory["key"]]):
            cosines, judge = found[memory["key"]], RelevanceScorer(memory["plain"], self._rarity)
            with self._store.read() as db:
                rows = drawers.by_keys(db, cosines).values()
            pages, best = Counter(map(_page, rows)), dict[int, tuple[float, str]]()
            for row in rows:
                strength = _strength(judge, row, cosines[row["key"]], pages[_page(row)])
                best[_page(row)] = max(best.get(_page(row), (0, "")), (strength, row["id"]))
            ranked = sorted(best.values(), reverse=True)[:_MAX_LINKS]
            yield from ((memory, item_id, one) for one, item_id in ranked if one >= self._bar(ranked[0][0]))

    def woken(self, session: IndexSession, passages: Sequence[sqlite3.Row], memories: Container[int]) -> Iterator[int]:
        """The memories that one of these new passages may suit as well as any that they are linked to."""
        found = _near(self._run.palace.searcher, session, passages, memories)
        for passage in self._run.paced(passage for passage in passages if found[passage["key"]]):
            cosines = found[passage["key"]]
            with self._store.read() as db:
                rows, owners = drawers.by_keys(db, cosines), drawers.owners(db, cosines)
                linked = links.strongest_connections(db, owners.values(), "relates_to")
            for key, row in rows.items():
                scorer = RelevanceScorer(row["plain"], self._rarity)
                at_best = _strength(scorer, passage, cosines[key], MAX_PAGE_MATCHES)
                if at_best >= self._bar(linked.get(owners[key], 0)):
                    yield key

    def _bar(self, best: float) -> float:
        return max(least_strength(len(self.passages)), best - _BEHIND_THE_BEST)


def _strength(judge: RelevanceScorer, passage: sqlite3.Row, cosine: float, of_its_page: int) -> float:
    is_code = passage["kind"] == "code" or "```" in passage["text"]
    return judge.strength(passage["plain"], passage["heading"], cosine, of_its_page, is_code=is_code)


def _page(row: sqlite3.Row) -> int:
    return int(row["chapter"] or row["document"])

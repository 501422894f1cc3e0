"""Finds the few passages that are worth comparing with each, so that no night compares all pairs.

A passage goes into a bucket for each three of its five first words, in an order that is the same for all passages.
Two that have at most two words of their own always meet: the first three that they share are among the five of both.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from zlib import crc32

import numpy as np

from cortexd.text.similarity.wording import NEGATIONS
from cortexd.text.words import STOP_WORDS

_WORDS = 5
_BUCKETS = 10
_NEWEST_IN_A_BUCKET = 8
MAX_COMPARED = 5


def buckets_of(words: Sequence[str], wing: str) -> bytes | None:
    telling = {word for word in words if word not in STOP_WORDS and word not in NEGATIONS and not word[0].isdigit()}
    # Long words go first more often, since they are rarer.
    first = sorted(telling, key=lambda word: (crc32(word.encode()) / min(len(word), 12) ** 2, word))[:_WORDS]
    if not first:
        return None
    groups = combinations([*first, ""][:_WORDS], 3 if len(first) > 2 else 2)
    found = [crc32("\0".join((wing, *group)).encode()) for group in groups]
    return np.array(found + [0] * (_BUCKETS - len(found)), "<u4").tobytes()


def candidates(buckets: Sequence[bytes], first_new: int) -> Iterator[tuple[int, list[int]]]:
    """For each passage from `first_new` on, the earlier ones that it meets most often."""
    flat = np.frombuffer(b"".join(buckets), "<u4")
    places = np.flatnonzero(np.isin(flat, flat[first_new * _BUCKETS :]) & (flat != 0))
    places = places[np.argsort(flat[places], kind="stable")]
    names, owners = flat[places], places // _BUCKETS
    met = [
        np.column_stack([owners[step:], owners[:-step]])[(names[step:] == names[:-step]) & (owners[step:] >= first_new)]
        for step in range(1, _NEWEST_IN_A_BUCKET + 1)
    ]
    pairs = np.concatenate(met)
    pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
    later, starts = np.unique(pairs[:, 0], return_index=True)
    for passage, others in zip(later.tolist(), np.split(pairs[:, 1], starts[1:]), strict=False):
        yield passage, [other for other, _ in Counter(others.tolist()).most_common(MAX_COMPARED)]

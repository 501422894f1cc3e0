"""Whether one text quotes another, whatever became of its markup and white space. No I/O."""

import re

_SHINGLE_WORDS = 3
_MOST_OF_IT = 0.6


def words_of(text: str) -> str:
    """With a space at each end, so that `in` finds whole words alone."""
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])


def mostly_in(text: str, other: str) -> bool:
    """Also where one of them is masked and the other is not."""
    words, others = words_of(text).split(), words_of(other)
    starts = range(max(1, len(words) - _SHINGLE_WORDS + 1))
    found = sum(f" {' '.join(words[start : start + _SHINGLE_WORDS])} " in others for start in starts)
    return found >= _MOST_OF_IT * len(starts)

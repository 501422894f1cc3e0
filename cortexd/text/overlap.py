"""Whether one text quotes another, whatever became of its markup and white space. No I/O."""

import re

_SHINGLE_WORDS = 3
_MIN_SHARE = 0.6


def words_of(text: str) -> str:
    """A text's words in lower case, with a space at each end so that `in` finds only whole words."""
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])


def mostly_in(text: str, other: str) -> bool:
    """Whether most of `text` stands in `other`, also where only one of them is masked."""
    words, others = words_of(text).split(), words_of(other)
    starts = range(max(1, len(words) - _SHINGLE_WORDS + 1))
    found = sum(f" {' '.join(words[start : start + _SHINGLE_WORDS])} " in others for start in starts)
    return found >= _MIN_SHARE * len(starts)

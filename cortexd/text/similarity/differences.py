"""What keeps two nearly equal passages apart."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, get_args

from cortexd.common.lazy_regex import regex
from cortexd.text.similarity.wording import NEGATIONS, words_of
from cortexd.text.terms import stem
from cortexd.wire import Difference

_MAX_PLACES = 2
_MAX_WORDS = 3
_MIN_SHARED = 2
_HEADING = regex(r"^#{1,6} .*$", re.MULTILINE)
_PROSE = 0.8
"""The least share of letters in prose."""
_LAYOUT = regex(
    r"(?m)^\s*(?:\||```|~~~|>>>|\$ |<\w|\.\. )|\t| \| |^ {4}\S|[{};]$|^\W*[\w -]{1,25}\W*: .*\n\W*[\w -]{1,25}\W*: "
)
_NAME = regex(r"(?<=[\w,] )[^\W\d_a-z]\w*|\b\w+[A-Z]\w*")
_SAY_WHETHER = NEGATIONS | {*"do does did is are was were has have can will must should any longer more with".split()}
_NUMBER = regex(
    r"\W*v?\d.*|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty"
    r"|sixty|seventy|eighty|ninety|hundred|thousand|million|half|once|twice"
)


class Contrast(NamedTuple):
    difference: Difference
    first: str
    second: str
    """The words in which the second passage differs from the first."""


def is_laid_out(text: str) -> bool:
    """Whether a passage is a table, a listing of fields or code, whose like parts are about different things."""
    body = _HEADING.sub("", text).strip()
    return bool(_LAYOUT.search(body)) or sum(map(str.isalpha, body)) < _PROSE * len("".join(body.split()))


def claim_of(text: str) -> list[str]:
    """A passage's words without its headings: notes that differ in headings alone contradict nothing."""
    return words_of(_HEADING.sub("", text))


def contrast(first: str, second: str) -> Contrast | None:
    """The detail in which two passages differ. None if they differ in more, or if one only says more."""
    ours, theirs = claim_of(first), claim_of(second)
    if len(set(ours) ^ set(theirs)) > 2 * _MAX_PLACES * _MAX_WORDS:
        return None
    places = [op[1:] for op in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes() if op[0] != "equal"]
    pairs = [(ours[start:end], theirs[low:high]) for start, end, low, high in places]
    changed = sum(min(map(len, pair)) for pair in pairs)
    shared = len(ours) - sum(len(old) for old, _ in pairs)
    if not 0 < len(pairs) <= _MAX_PLACES or max(len(side) for pair in pairs for side in pair) > _MAX_WORDS:
        return None
    if shared < max(_MIN_SHARED, 2 * changed):
        return None
    names = {name.lower() for text in (first, second) for name in _NAME.findall(text)}
    kinds = [_kind(old, new, names) for old, new in pairs]
    if None in kinds or (len(kinds) > 1 and "word" in kinds):
        return None
    difference = next(one for one in get_args(Difference) if one in kinds)
    old, new = pairs[kinds.index(difference)]
    return Contrast(difference, " ".join(old), " ".join(new))


def _kind(old: Sequence[str], new: Sequence[str], names: set[str]) -> Difference | None:
    if NEGATIONS.isdisjoint(old) != NEGATIONS.isdisjoint(new):
        affirmed, denied = ({stem(word) for word in side if word not in _SAY_WHETHER} for side in (old, new))
        return "negation" if affirmed == denied else None
    if not (old and new):
        return None
    if all(any(map(_NUMBER.fullmatch, side)) for side in (old, new)):
        return "number"
    if all(all(word.lower() in names or not word.isalpha() for word in side) for side in (old, new)):
        return "name"
    return "word" if len(old) == len(new) == 1 and old[0][:4] != new[0][:4] else None

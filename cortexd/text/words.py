"""Spellings that FTS5's tokenizer would miss. Passages and queries go through the same rules."""

import re
from collections.abc import Iterable
from functools import lru_cache

from cortexd.common.lazy_regex import regex
from cortexd.text.spelling import folded

UNSPACED = (
    r"\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
)
"""Chinese, Japanese, Korean, Thai, Lao, Burmese and Khmer, in which no space shows where a word ends."""
STOP_WORDS = frozenset(
    "a about am an and any are as at be been being but by can could d did do does for from had has have he "
    "her him his how i if in into is it its ll m me my of on or our re s she should so t than that the "
    "their them then there these they this those to us ve was we were what when where which who whom whose "
    "why will with would you your".split()
)

_UNSPACED_CHARACTER = regex(f"[{UNSPACED}]")
_HUMP = regex(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CAMEL_CASE = regex(r"\b(?=\w*?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))\w++", re.ASCII)
SPEAKER_TAG = "speaker:"


def has_unspaced(text: str) -> bool:
    return not text.isascii() and _UNSPACED_CHARACTER.search(text) is not None


def spaced(text: str) -> str:
    """Puts spaces around the characters of unspaced scripts, so that a word is found as a phrase."""
    return text if text.isascii() else _UNSPACED_CHARACTER.sub(r" \g<0> ", text)


def camel_case_parts(text: str) -> list[str]:
    # Setting the plain words aside first is many times faster than the pattern.
    mixed = " ".join([word for word in text.split() if not word.islower() and word[1:] != word[1:].lower()])
    return [_parts(word) for word in dict.fromkeys(_CAMEL_CASE.findall(mixed))]


@lru_cache(2048)
def _parts(word: str) -> str:
    return _HUMP.sub(" ", word)


def extra_words(plain: str, labels: list[str]) -> str:
    """What the keyword index holds besides `plain`. Labels are a passage's file name and tags."""
    labelled = " ".join(labels)
    lines = [] if plain.isascii() else plain.splitlines()
    respelled = [spaced(spelled) for line in lines if (spelled := folded(line)) != line or has_unspaced(line)]
    if (spelled := folded(labelled)) != labelled:
        respelled.append(spaced(spelled))
    return "\n".join([spaced(labelled), *camel_case_parts(f"{labelled} {plain}"), *respelled])


def labels_in(extra: str) -> str:
    """The labels that `extra_words` was given, as one string."""
    return " ".join(extra.partition("\n")[0].split())


def speaker_in(tags: Iterable[str]) -> str | None:
    return next((tag.removeprefix(SPEAKER_TAG) for tag in tags if tag.startswith(SPEAKER_TAG)), None)


def as_label(tag: str) -> str:
    """A tag as the keyword index holds it: without "speaker:", which would match every turn."""
    return tag.removeprefix(SPEAKER_TAG)

"""Reads a question. Its text is never syntax: nothing here is an operator. No I/O."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from cortexd.common.dates import Period, find_period
from cortexd.common.lazy_regex import regex
from cortexd.text.spelling import folded
from cortexd.text.words import STOP_WORDS, UNSPACED, camel_case_parts, spaced

_SHORT_QUERY_CHARS = 300
_EMBEDDED_CHARS = 1000
_MAX_WORDS = 64
_MAX_PAIRS = 12
_MAX_LITERALS = 8
_MAX_UNSPACED_WORD_CHARS = 12

_SENTENCE_BREAK = regex(r"\n+|(?<=[.!?])\s+|(?<=[。！？])")
_ASKS = regex(r"(?i:wh(?:at|y|en|ere|ich|o)|how|can|does|did|is)\s+\w+\s.*\w$|.*\w[^?]{3}[?？]+$")
_WORD = regex(r"([^\W_]+)(?:['’]s\b)?")
_UNSPACED_RUN = regex(f"[{UNSPACED}]+")
_INDIC_WORD = regex(r"(?=\w)[\u0900-\u0963\u0970-\u0dff]+")
_IDENTIFIER = regex(
    r"\w_+\w|^_+\w|\w(?:/|\\|::|->|@)\w|\w\.\w\w|\d\.\d"  # snake_case, a/b, a::b, a.py, 1.2
    r"|[^\W\d]-?\d|\d-[^\W\d]*\d|[a-z][A-Z]"  # ABC-123, 2026-03, camelCase
    r"|\w\^-?\d|\w(?:\+\+|#)|^(?:--?|[.#$@])\w"  # 10^6, C++, C#, --force, .env
)
_EMOJI = regex("[\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]")


@dataclass(frozen=True)
class Query:
    text: str
    """What to embed."""
    words: list[str]
    compounds: dict[str, str]
    """The words that are in camelCase, each with its parts."""
    pairs: list[str]
    """Words that stand side by side. A passage that has them so is more likely on the same subject."""
    phrases: list[str]
    """Runs of tokens that count as one word: two unspaced characters, or an Indic word, cut at its vowels."""
    literals: list[str]
    """Identifiers and the like, which a passage should hold exactly."""
    is_lookup: bool
    """Whether the query is one literal and nothing else."""
    period: Period | None


def parse(raw: str, now: float) -> Query:
    text = _deciding_part(raw.strip())
    with_spaces = _UNSPACED_RUN.sub(" ", spelled := folded(text))
    words = re.findall(r"[^\W_]+", _INDIC_WORD.sub(" ", with_spaces).lower())
    runs = _UNSPACED_RUN.findall(spelled)
    letters = ["".join(filter(str.isalnum, run)) for run in runs]
    phrases = [spaced(run[at : at + 2]) for run in letters if run for at in range(max(1, len(run) - 1))]
    phrases += _INDIC_WORD.findall(spelled)
    telling = [word for word in words if word not in STOP_WORDS] or ([] if phrases else words)
    literals = _literals(spelled, with_spaces, runs)
    return Query(
        text=text,
        words=list(dict.fromkeys(telling))[:_MAX_WORDS],
        compounds={parts.replace(" ", "").lower(): parts for parts in camel_case_parts(with_spaces)[:_MAX_WORDS]},
        pairs=list(dict.fromkeys(" ".join(two) for two in pairwise(words) if STOP_WORDS.isdisjoint(two)))[:_MAX_PAIRS],
        phrases=list(dict.fromkeys(phrases))[:_MAX_WORDS],
        literals=literals,
        is_lookup=len(literals) == 1 and literals[0] == _bare(spelled.strip()),
        period=find_period(text, now),
    )


def without(query: Query, words: Collection[str]) -> str:
    """The query's text without these words. If it would then say nothing, it stays whole."""
    if not words or all(word in words for word in query.words):
        return query.text
    return " ".join(_WORD.sub(lambda found: "" if folded(found[1]).lower() in words else found[0], query.text).split())


def _deciding_part(text: str) -> str:
    """The part of a long paste to search for: its question, whether that comes last or first."""
    if len(text) <= _SHORT_QUERY_CHARS:
        return text
    sentences = [sentence.strip() for sentence in _SENTENCE_BREAK.split(text) if sentence.strip()]
    for sentence in (*sentences[:-4:-1], sentences[0]):
        question = sentence[-_SHORT_QUERY_CHARS // 2 :] if len(sentence) > _SHORT_QUERY_CHARS else sentence
        # "Why is that?" says nothing without the paste.
        subject = set(re.findall(r"\w+", spaced(question).lower())) - STOP_WORDS
        if _ASKS.match(question) and len(subject) >= 2:
            return question
    half = _EMBEDDED_CHARS // 2
    return text if len(text) <= _EMBEDDED_CHARS else f"{text[-half:]}\n{text[:half]}"


def _bare(token: str) -> str:
    """A token without the punctuation of the sentence around it."""
    token = token.lstrip("\"'`([{<“‘").rstrip("\"'`()]}>”’.,;:!?。？！")
    return re.sub(r"['’]s$", "", token)


def _literals(text: str, with_spaces: str, unspaced_runs: list[str]) -> list[str]:
    quoted = [first or second for first, second in re.findall(r'"([^"\n]{2,100})"|`([^`\n]{2,100})`', text)]
    tokens = [_bare(token) for token in with_spaces.split()]
    found = [
        *(phrase.strip() for phrase in quoted),
        *(token for token in tokens if _IDENTIFIER.search(token)),
        *(run for run in unspaced_runs if len(run) <= _MAX_UNSPACED_WORD_CHARS),
        *_EMOJI.findall(text),
    ]
    if not found and len(tokens) == 1 and not tokens[0].isalnum():
        found = [tokens[0] or text]  # alone, even "kebab-case" or "??" is meant exactly
    return [literal for literal in dict.fromkeys(found) if literal][:_MAX_LITERALS]

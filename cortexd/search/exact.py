"""Finds the passages that hold an identifier exactly as it was asked for."""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from cortexd.common.lazy_regex import regex
from cortexd.search.arrays import Keys, parse_keys
from cortexd.search.postings import Term
from cortexd.search.query import Query
from cortexd.search.scope import Scope
from cortexd.search.stemming import stems
from cortexd.store.database import IN_LIST, as_list, scalar
from cortexd.text.spelling import folded
from cortexd.text.words import spaced

_PAGE = 120
_RARE_HOLDERS = 10
_MAX_HOLDERS_IN_A_QUESTION = 100
_MAX_HOLDERS_IN_A_LOOKUP = 2000
_IN_ANOTHER_CASE = 0.85
_IN_FILE_NAME = 0.7
_USED_ONLY = 0.8
_DECLARED = regex(
    r"^[ \t]*+(?:[a-z]++ ){0,3}?(?:class|const|def|enum|fn|func|function|interface|struct|trait|type) (\w++)"
    r"|^(\w++)(?:: [^=\n]{1,80})? ?=(?!=)",
    re.MULTILINE,
)


@dataclass
class ExactMatches:
    strength: float = 0.0
    """How much holding a literal says, from 0 to 1: much if it is rare, or is all that was asked."""
    scores: dict[int, float] = field(default_factory=dict)


def find(db: sqlite3.Connection, query: Query, scope: Scope) -> ExactMatches:
    limit = _MAX_HOLDERS_IN_A_LOOKUP if query.is_lookup else _MAX_HOLDERS_IN_A_QUESTION
    found = []
    for literal in query.literals:
        keys = _possible_holders(db, literal, scope)
        if literal.isalnum() and len(keys) > 3 * limit and not query.is_lookup:
            continue  # the index finds such a word nearly exactly, so it is too common without a look
        holders = _holders(_newest_first(db, keys), literal, limit, in_markup=query.is_lookup)
        if holders and (query.is_lookup or len(holders) < limit):
            found.append((1.0 if query.is_lookup else min(1.0, _RARE_HOLDERS / len(holders)), holders))
    matches = ExactMatches(max((strength for strength, _ in found), default=0.0))
    total = sum(strength for strength, _ in found)
    for strength, holders in found:
        for key, score in holders.items():
            matches.scores[key] = matches.scores.get(key, 0.0) + score * strength / total
    return matches


def _possible_holders(db: sqlite3.Connection, literal: str, scope: Scope) -> Keys:
    snapshot, tokens = scope.snapshot, spaced(literal)
    if stems([tokens]) and any(character.isalnum() for character in literal):
        rows = snapshot.postings.of(db, Term(tokens, is_phrase=True), snapshot.row_of).rows
    else:  # symbols and emoji are not in the keyword index
        sql = "SELECT group_concat(key) FROM drawers WHERE instr(text, ?)"
        rows = snapshot.rows(parse_keys(scalar(db, sql, [literal])))
    return snapshot.columns.key[scope.among(rows)]


def _newest_first(db: sqlite3.Connection, keys: Keys) -> Iterator[sqlite3.Row]:
    keys = np.sort(keys)[::-1]
    sql = f"SELECT key, kind, text, plain, extra_words FROM drawers WHERE key {IN_LIST} ORDER BY key DESC"
    for start in range(0, len(keys), _PAGE):
        yield from db.execute(sql, [as_list(keys[start : start + _PAGE].tolist())]).fetchall()


def _holders(rows: Iterator[sqlite3.Row], literal: str, limit: int, *, in_markup: bool) -> dict[int, float]:
    """The score of each row that holds `literal`. `in_markup` also counts hidden text, such as a link's target."""
    whole = as_whole_word(literal)
    same_case, any_case = re.compile(whole), re.compile(whole, re.IGNORECASE)
    holders, declaring = {}, set()
    for key, kind, text, plain, extra_words in rows:
        if any_case.search(searched := folded(f"{text}\n{plain}" if in_markup else plain)):
            holders[key] = 1.0 if same_case.search(searched) else _IN_ANOTHER_CASE
            if kind == "code" and any(literal in names for names in _DECLARED.findall(text)):
                declaring.add(key)
        elif any_case.search(folded(extra_words.partition("\n")[0])):
            holders[key] = _IN_FILE_NAME
        if len(holders) == limit:
            break
    return {key: score * (_USED_ONLY if declaring and key not in declaring else 1) for key, score in holders.items()}


def as_whole_word(literal: str) -> str:
    """A pattern for a literal as a whole word: ABC-123 is not in ABC-1234, nor -x in a-x."""
    pattern = r"\s+".join(map(re.escape, literal.split()))
    before = r"(?<![A-Za-z0-9_])" if re.match(r"[\w-]", literal, re.ASCII) else ""
    after = r"(?![A-Za-z0-9_])" if re.search(r"\w$", literal, re.ASCII) else ""
    return before + pattern + after

"""The entities that a memory concerns: the components of its wing, and the subjects and objects of facts."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from cortexd.common.lazy_regex import regex
from cortexd.search.keywords import count_holding
from cortexd.search.stemming import as_phrase
from cortexd.store.database import column
from cortexd.text.terms import stem
from cortexd.text.words import STOP_WORDS, spaced

_MAX_LINKS = 3
_EVERYWHERE = 200
"""A name that more passages than this hold says little about any one of them."""
_BOTH_ENDS, _SUBJECT_ALONE = 0.9, 0.6
_WORD = regex(r"\w+(?:[-./]\w+)*[+#]*")

_Words = tuple[str, ...]


class _Entity(NamedTuple):
    id: str
    wing: str
    name: str
    predicate: str = ""
    object: str = ""


def _words(text: str) -> _Words:
    return tuple(_WORD.findall(spaced(text).lower()))


def _holds(words: _Words, name: str) -> bool:
    return bool(wanted := _words(name)) and " ".join(("", *wanted, "")) in " ".join(("", *words, ""))


def _is_a_name(name: str, text: str) -> bool:
    """Whether a text uses `name` as a proper name, unlike "api". A short one must match in case, as Go must."""
    if name.isalpha() and len(name) <= 4:
        return not name.islower() and bool(re.search(rf"\b{re.escape(name)}\b", text))
    return not (name.isalpha() and name.islower()) and not STOP_WORDS.intersection(_words(name)[:1])


class Entities:
    def __init__(self, db: sqlite3.Connection, now: int) -> None:
        self._by_first_word: dict[str, list[_Entity]] = defaultdict(list)
        self._by_key: dict[int, _Entity] = {}
        for key, *fields in db.execute(
            """SELECT drawers.key, id, wing, subject, predicate, object FROM facts JOIN drawers ON id = drawer
               WHERE NOT stale AND coalesce(valid_to, ?1 + 1) > ?1
               UNION ALL SELECT drawers.key, id, wing, title, '', '' FROM memories JOIN drawers ON id = drawer
               WHERE NOT stale AND kind = 'component' ORDER BY 1 DESC""",
            [now],
        ):
            entity = _Entity(*fields)
            if words := _words(entity.name):
                self._by_key[key] = entity
                self._by_first_word[words[0]].append(entity)

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def mentions(self, db: sqlite3.Connection, key: int) -> list[int]:
        """The newest drawers that may name the entity of this drawer, if it is one."""
        if (entity := self._by_key.get(key)) is None:
            return []
        sql = "SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rowid DESC LIMIT ?"
        return column(db, sql, [as_phrase(spaced(entity.name)), _EVERYWHERE])

    def concerned(
        self, db: sqlite3.Connection, memories: Iterable[sqlite3.Row]
    ) -> Iterator[tuple[sqlite3.Row, str, float]]:
        """Each memory with the id of an entity's best fact, or of a component, and how sure that is."""

        @cache
        def is_rare(name: str) -> bool:
            return count_holding(db, spaced(name), _EVERYWHERE) < _EVERYWHERE

        for memory in memories:
            words = _words(memory["text"])
            best: dict[_Words, tuple[float, str]] = {}
            for entity in (one for word in dict.fromkeys(words) for one in self._by_first_word.get(word, ())):
                if not _holds(words, entity.name):
                    continue
                if _holds(words, entity.object):
                    strength = _BOTH_ENDS
                elif entity.wing == memory["wing"] and _is_a_name(entity.name, memory["text"]) and is_rare(entity.name):
                    told = {stem(word) for word in _words(f"{entity.predicate.replace('_', ' ')} {entity.object}")}
                    strength = _SUBJECT_ALONE + 0.1 * bool((told - STOP_WORDS).intersection(map(stem, words)))
                else:
                    continue
                if entity.id != memory["part_of"] and strength > best.get(_words(entity.name), (0, ""))[0]:
                    best[_words(entity.name)] = strength, entity.id
            for strength, item_id in sorted(best.values(), reverse=True)[:_MAX_LINKS]:
                yield memory, item_id, strength

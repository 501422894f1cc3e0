"""Tells from the words of a fix which values of an error it depends on."""

import re
from dataclasses import dataclass
from functools import cached_property

from cortexd.common.lazy_regex import regex
from cortexd.evolution.signatures.messages import ErrorMessage, MessageToken
from cortexd.evolution.signatures.vocabulary import NAMING_NOUNS, SMALL_WORDS

_SUPPLIES = regex(
    r"(?<!the )(?<!\ban )(?<!\ba )(?<!ed )(?<!ing )"  # in "the unused import" it is a noun
    r"\b(?:(?:re)?install|add|export|import|include|require|link|enable|start|launch|put|get|download|upgrade|pin|set"
    r"|load|create|define|source|activate|mount|copy)\b(?P<what>(?: +(?!(?:to|in|into|on|with|from|before|after|for|so"
    r"|because|since|that|and|or|at|by|as)\b)[^\s,;(]+){1,5})",
    re.IGNORECASE,
)
_ABOUT_A_NAME = regex(
    r"(?i)\b(?:it|them|names?|variables?|functions?|symbols?|identifiers?|types?|class|constants?|imports?"
    r"|typo|spell\w*|declar\w+|defin\w+|assign|bind|scope|item|missing)\b"
)
_SAYS_HOW = regex(r"(?i)(?:check|correct|declare|guard|handle|list|quote|spell|test|wrap|write)\b")
_GENERAL_NOUNS = NAMING_NOUNS | frozenset(
    "again all any correct declaration default definition dependencies dependency entry environment first folder "
    "header its local missing name named needed one own packages path project's proper real required right rule schema "
    "statement them value venv virtual virtualenv".split()
)
_SHORTEST_PART = 3


def _parts(text: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


@dataclass(frozen=True)
class FixText:
    text: str
    is_learned: bool = False
    """Whether the fix only records what somebody did once, and says nothing of why."""
    edits: bool = False
    fixes_any_instance: bool = False
    """Whether it cures its kind of message whatever that names, as a formatter does."""

    @cached_property
    def _words(self) -> list[str]:
        return [word.strip(".") for word in re.findall(r"[\w./@+:-]+", self.text.replace(": ", " "))]

    @cached_property
    def _plain(self) -> frozenset[str]:
        return frozenset(word.lower() for word in self._words) - SMALL_WORDS

    @cached_property
    def _special(self) -> list[str]:
        """The fix's words that are not plain English: names of packages, files, flags and the like."""
        return [w for at, w in enumerate(self._words) if not (w[not at :].isalpha() and w[not at :].islower())]

    @cached_property
    def _special_parts(self) -> frozenset[str]:
        return frozenset(part for word in self._special for part in _parts(word))

    def named_in(self, value: MessageToken) -> frozenset[str]:
        """The parts of a value that the fix names."""
        text = value.text.lower().strip("$@%&")
        if value.kind == "number":
            numbers = re.findall(r"\d+(?:\.\d+)*", self.text)
            return frozenset(n for n in re.findall(r"\d+(?:\.\d+)*", text) if n in numbers and len(n) > 1)
        if value.kind == "path":
            named = {step for word in self._special for step in word.lower().split("/")}
            name = text.rpartition("/")[2]
            named |= {name} if name.partition(".")[0] in self._plain else set()
            return frozenset(named.intersection(text.split("/")) - {"", ".", ".."})
        if text in self._plain or f"{text}s" in self._plain or text in self._special_parts:
            return frozenset([text])
        parts = [part for part in _parts(value.text) if len(part) >= _SHORTEST_PART and not part.isdigit()]
        special = " ".join(self._special).lower()
        return frozenset(part for part in parts if part in special and (value.kind != "word" or len(part) > 3))

    def _supplied(self, message: ErrorMessage) -> set[str]:
        words = {word.strip(".`'\"").lower() for hit in _SUPPLIES.finditer(self.text) for word in hit["what"].split()}
        words = {word for word in words if not word.endswith("'s") and word.removesuffix("s") not in _GENERAL_NOUNS}
        return words - SMALL_WORDS - _GENERAL_NOUNS - message.wording

    def supplies_something(self, message: ErrorMessage) -> bool:
        """Whether the fix brings in one particular thing, under any name: "install opencv-python" for cv2."""
        return bool(self._supplied(message))

    def supplies_by_name(self, message: ErrorMessage) -> bool:
        """Whether the fix names what it brings in: "include unistd.h" does, "add a base case" does not."""
        return any(word.lower() in supplied for supplied in self._supplied(message) for word in self._special)

    def names_another_thing(self, message: ErrorMessage) -> bool:
        """Whether the fix names something that the message does not. How to write a thing holds for any name."""
        if _SAYS_HOW.match(self.text) and not _SUPPLIES.search(self.text):
            return False
        return any(len(word) > 1 and word.lower() not in message.text.lower() for word in self._special)

    @property
    def speaks_of_any_name(self) -> bool:
        """Whether the fix refers to an unknown name as such, and so holds for another."""
        return bool(_ABOUT_A_NAME.search(self.text))

    def mentions(self, word: str) -> bool:
        return any(own.startswith(word) for own in self._plain) if len(word) > 3 else False

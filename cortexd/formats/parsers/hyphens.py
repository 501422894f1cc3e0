"""Tells a word that was broken at the end of a line from one that has a hyphen, by the rest of its document. No I/O."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

BREAK = "\ufffe"
"""How PDFium marks a hyphen at the end of a line."""

_WORD = re.compile(rf"[\w{BREAK}]+(?:-[\w{BREAK}]+)*")
_BROKEN = re.compile(rf"(?<!\S)([^\s{BREAK}]*?)([^\W_]*){BREAK}([^\W_]*)(?=([^\s{BREAK}]*))")
_OF_A_NAME = re.compile(r"[-_/\\=@]|\w\.\w")
_SHORTEST_PART = 3
_OF_COMPOUNDS = re.compile(
    r"(?:built|cross|full|half|high|long|low|non|open|real|self|short|third|well)-(?!ly$|ers?$|est$|ings?$|ity$|iz|is)\w+"
    r"|\w{3,}-(?:aware|based|bound|defined|driven|free|known|level|only|party|safe|specific|wide)"
)


class Hyphens:
    def __init__(self, lines: Iterable[str]) -> None:
        self._seen: Counter[str] = Counter()
        for word in (word for line in lines for word in _WORD.findall(line.lower()) if BREAK not in word):
            parts = word.split("-")
            self._seen.update([*parts, *map("-".join, pairwise(parts))])

    def mended(self, line: str) -> str:
        while BREAK in line:
            line = _BROKEN.sub(lambda found: f"{found[1]}{found[2]}{'-' * self._is_written(found)}{found[3]}", line)
        return line

    def _is_written(self, found: re.Match[str]) -> bool:
        before, first, second, after = found.groups()
        joined, hyphenated = (self._seen[f"{first}{joint}{second}".lower()] for joint in ("", "-"))
        if joined != hyphenated:
            return hyphenated > joined
        # No typesetter breaks a flag, a path or an id, or breaks before a capital or a digit.
        is_one_word = (first + second).isalpha() and first[-1:].isupper() == second[:1].isupper()
        if not is_one_word or _OF_A_NAME.search(f"{before}{first}{second}{after}"):
            return True
        are_words = all(len(part) >= _SHORTEST_PART and self._seen[part.lower()] for part in (first, second))
        return are_words or bool(_OF_COMPOUNDS.fullmatch(f"{first}-{second}".lower()))

"""Puts a printed line with Arabic or Hebrew into the order in which it is read. No I/O.

A PDF holds it from left to right, in pieces that each program cuts differently, so only places can be trusted.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdcf\ufe70-\ufefc"  # without the digits
LETTER = re.compile(f"[{_LETTERS}]")
_LATIN = rf"[^\W\d_{_LETTERS}]"
_NUMBER = r"\d+(?:[.,:/-]\d+)*%?"
# One character for each printed one, so that a ligature or a letter with its vowel is turned as a whole.
_LEFT_TO_RIGHT = re.compile(rf"\d*{_LATIN}(?:[^{_LETTERS}]*(?:{_LATIN}|\d))?|{_NUMBER}")
_RIGHT_TO_LEFT = re.compile(rf"[{_LETTERS}](?:(?:(?!{_LATIN}).)*[{_LETTERS}])?")
_SPACE_SHARE = 0.2


class Placed(NamedTuple):
    text: str
    left: float
    right: float


def _printed(line: Sequence[Placed], size: float) -> list[str]:
    """What stands in each place of the line, from left to right."""
    words, word = [], 0
    for one in line:
        word += one.text.isspace()
        words.append(word)
    marks = [one for one in line if unicodedata.combining(one.text)]
    letters = [(one, word) for one, word in zip(line, words, strict=True) if one.text.strip() and one not in marks]
    letters.sort(key=lambda pair: pair[0].left + pair[0].right)
    texts = [one.text for one, _ in letters]
    for mark in marks if letters else ():
        distances = [abs(one.left + one.right - mark.left - mark.right) for one, _ in letters]
        texts[distances.index(min(distances))] += mark.text
    printed = texts[:1]
    for ((before, its_word), (one, word)), text in zip(pairwise(letters), texts[1:], strict=True):
        if one[1:] == before[1:]:  # a ligature, which PDFium has turned round
            printed[-1] = text + printed[-1]
            continue
        spaces = (one.left - before.right) / (_SPACE_SHARE * size or 1)
        are_letters = before.text.isalpha() and one.text.isalpha()
        is_apart = (word != its_word and spaces > 0.5) if are_letters else spaces > 1
        printed += [" ", text] if is_apart else [text]
    return printed


def _read_from_the_right(places: list[str]) -> list[str]:
    for found in _LEFT_TO_RIGHT.finditer("".join(place[0] for place in places)):
        places[found.start() : found.end()] = places[found.start() : found.end()][::-1]
    return places[::-1]


def _with_brackets_in_order(text: str) -> str:
    """Some programs store the bracket that is drawn, and others the one that was typed."""
    for opening, closing in ("()", "[]"):
        if text.count(opening) + text.count(closing) == 2:
            text = re.sub(f"[\\{opening}\\{closing}](.*)[\\{opening}\\{closing}]", rf"{opening}\1{closing}", text)
    return text


def in_reading_order(line: Sequence[Placed], size: float) -> str:
    places = _printed(line, size)
    firsts = "".join(place[0] for place in places)
    if len(LETTER.findall(firsts)) >= len(re.findall(_LATIN, firsts)):
        places = _read_from_the_right(places)
    else:
        for found in _RIGHT_TO_LEFT.finditer(firsts):
            places[found.start() : found.end()] = _read_from_the_right(places[found.start() : found.end()])
    return _with_brackets_in_order("".join(places))

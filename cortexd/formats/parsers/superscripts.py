"""Writes raised and lowered text on one line, so that 10⁶ is 10^6 and not 106. No I/O.

A parser marks such text as it meets it, and `written_out` decides once it can see what stands around.
"""

import re

# Unicode keeps these for a program's own use.
UP, DOWN = ("\ufdd0", "\ufdd1"), ("\ufdd2", "\ufdd3")
APART = "\ufdd4"
"""A space, if there would otherwise be none between two letters or digits."""

_MARK = re.compile("[\ufdd0-\ufdd4]")
_INNERMOST = re.compile("([\ufdd0\ufdd2])([^\ufdd0-\ufdd3]*)[\ufdd1\ufdd3]")
_TOUCHING = re.compile(rf"(?<=\w){APART}+(?=\w)")
_ORDINAL = re.compile(r"st|nd|rd|th|er|re|ème|[ºªo]", re.IGNORECASE)
_ONE_TERM = re.compile(r"[-−+]?\w+(?:[.,]\d+)*|\([^()]*\)|\W")


def raised(text: str) -> str:
    return text.join(UP)


def lowered(text: str) -> str:
    return text.join(DOWN)


def grouped(text: str) -> str:
    """`text` in brackets, unless it is one term."""
    term = written_out(text).strip()
    return term if _ONE_TERM.fullmatch(term) else f"({term})"


def fraction(above: str, below: str, bar: str = "/") -> str:
    return f"{APART}{grouped(above)}{bar}{grouped(below)}{APART}"


def _one(found: re.Match[str]) -> str:
    before, after = found.string[max(0, found.start() - 1) : found.start()], found.string[found.end() : found.end() + 1]
    is_raised, text = found[1] == UP[0], found[2].strip()
    if is_raised:  # 1st, ®, and a footnote's [1] read well as they are
        is_plain = not re.match(r"[-−+(]*\w", text) or (before.isdigit() and _ORDINAL.fullmatch(text))
    else:  # and so does H2O
        is_plain = not text or (before.isalpha() and text.isdecimal() and not after.isdigit())
    return found[2] if is_plain else found[2].replace(text, f"{'^' if is_raised else '_'}{grouped(text)}{APART}", 1)


def written_out(text: str) -> str:
    if not _MARK.search(text):
        return text
    for opening, closing in (UP, DOWN):  # one exponent may come in several runs
        text = text.replace(closing + opening, "")
    count = 1
    while count:
        text, count = _INNERMOST.subn(_one, text)
    return _MARK.sub("", _TOUCHING.sub(" ", text))

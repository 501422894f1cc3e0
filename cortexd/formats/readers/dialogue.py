"""Finds dialogue that is written as `Name: text` lines, as in minutes and chat logs. No I/O.

Each turn becomes a section, so that a hit is what one person said, and search knows who.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cortexd.common.lazy_regex import regex
from cortexd.text.outline import Outline, TextSection
from cortexd.text.words import SPEAKER_TAG

_MIN_TURNS_EACH = 3
_MIN_PERSONAL_SHARE = 0.4
_JOINED_PREAMBLE_CHARS = 160

_TURN = regex(
    r"^(?:[-*>] )?(?:\[?\d[\d:./ -]{3,20}(?:[AP]M)?\]? )?(?:\*\*)?"  # a bullet, the time, bold type
    r"(?P<name>[^\W\d_][\w.'’-]{0,24}+(?: [\w.'’-]{1,24}+){0,2})"
    r"(?:\*\*)?(?: [(\[]\d[\d: APM]{3,12}[)\]])?:(?:\*\*)?[ \t\xa0]++(?P<said>\S.*)",
    re.MULTILINE,
)
_PERSONAL = regex(r"\b(?:I|(?i:me|my|we|us|our|you|your))\b|\?")
_CODE = regex(r"[{\[<$\"'`]")
# Records are written the same way, and an answer must not be parted from its question.
_FIELDS = frozenset(
    """a action after answer bad before cause context decision default description do don't error example fix given good
    issue note problem q question reason result rule solution status step summary symptom then tip todo warning when
    why""".split()
)


def in_turns(text: str, outline: Outline) -> Outline:
    return replace(outline, sections=[part for section in outline.sections for part in _divided(text, section)])


def _divided(text: str, section: TextSection) -> Iterator[TextSection]:
    turns = _turns(text, section)
    starts = [turn.start() for turn in turns]
    if starts and starts[0] - section.start <= _JOINED_PREAMBLE_CHARS:
        starts[0] = section.start
    else:
        yield replace(section, end=starts[0]) if starts else section
    for turn, start, end in zip(turns, starts, [*starts[1:], section.end], strict=False):
        yield replace(section, start=start, end=end, tags=(SPEAKER_TAG + turn["name"].lower(),))


def _turns(text: str, section: TextSection) -> list[re.Match[str]]:
    """A section's turns, if at least two people take turns for a while and speak as people do."""
    if text.count(":", section.start, section.end) < 2 * _MIN_TURNS_EACH:
        return []
    labelled = [turn for turn in _TURN.finditer(text, section.start, section.end) if _is_name(turn["name"])]
    counts = Counter(turn["name"] for turn in labelled)
    turns = [turn for turn in labelled if counts[turn["name"]] > 1]
    speakers = len({turn["name"] for turn in turns})
    if speakers < 2 or len(turns) < _MIN_TURNS_EACH * speakers:
        return []
    personal = sum(bool(_PERSONAL.search(turn["said"]) and not _CODE.match(turn["said"])) for turn in turns)
    return turns if personal >= _MIN_PERSONAL_SHARE * len(turns) else []


def _is_name(label: str) -> bool:
    first, *rest = label.split()
    return first.lower() not in _FIELDS and not (rest and (first[0].islower() or rest[-1][0].islower()))

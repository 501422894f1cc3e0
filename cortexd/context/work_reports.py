"""Reads an agent's answer for how the work ended and what it left, and a prompt for what the user puts off. No I/O."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cortexd.common.lazy_regex import regex
from cortexd.common.phrases import excerpt
from cortexd.memories.extraction.permissions import may_be_told_again
from cortexd.text.go_aheads import is_a_go_ahead
from cortexd.text.sentences import sentences
from cortexd.text.terms import size_of, terms_of

_OUTCOME_CHARS = 220
_LEFT_CHARS = 200
_TELLING_WORDS = 5
_READ_CHARS = 12_000
_MIN_ANSWER_CHARS = 200
"""From this length on, an answer reports something in whatever words."""

_CODE = regex(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)")
_MARKUP = regex(r"^\s*(?:#{1,6} |[-*+•] (?:\[.\] )?|\d+[.)] )|\*\*")
_ITEM = regex(r"\s*(?:[-*+•]|\d+[.)]) ")
_SENTENCE_END = regex(r"(?<=[.!?])\s+(?=[A-Z`])|(?<=[。！？])")
_IS_UNDER_WAY = regex(
    r"(?i)(?:^|[.!] |\n)(?:(?:now|next|first),? )?(?:let me(?! know)|let's|i'll (?:now |start|wait)"
    r"|i'm (?:going to|now)"
    r"|(?:still )?waiting)[^\n]*\Z|[:：…]\Z|\.\.\.\Z"
)
_HAS_ONLY_BEGUN = regex(r"(?i)[^.\n]{0,60}\b(?:dispatched|kicked off|running in (?:parallel|the background))\b")
_REPORTS = regex(
    r"(?im)(?:^\W*|[.!:;] |\bi(?:'ve| have)? )(?:done|wrote|built|made|split|found|\w{3,}ed)\b"
    r"|\b(?:done|complete|fixed|pass(?:es)?|works|now|in place)\b|[^\x00-\x7f]{4}"
)
_WRAPS_UP = regex(
    r"(?i)\W*(?:(?:done|all done|all set)\W+)?(?:(?:changes |everything is |successfully |branch )?(?:committed|pushed"
    r"|merged)\b|(?:the )?(?:pr|pull request)\b.{0,30}\b(?:created|opened|merged|is up)|(?:created"
    r"|opened) (?:the )?pr\b"
    r"|you're welcome|glad |API Error)"
)
_FILLER = regex(
    r"(?i)\W*(?:here(?:'s| is| are)\b|(?:good|great) (?:question|catch|point)|you're (?:\w+ )?right|summary\W*$)"
)
_LEFT = regex(
    r"(?i)(?:^|(?<=[.!] ))\W*(?:what(?:'s| is)? )?(?:still )?(?:remain(?:ing|s)(?: \w+){0,2}"
    r"|left(?: to do)?|to[- ]?dos?"
    r"|next steps?|follow[- ]?ups?|not (?:yet )?(?:done|implemented|addressed)|(?<=still )open|outstanding(?: \w+)?"
    r"|open (?:items|points)|noch offen|pendiente|reste à faire|осталось|剩[下餘余]\w{0,3}|待[辦办]\w{0,2}|下一步|残り)"
    r"(?: \([^)]*\)| for \w+(?: \w+)?)?\s*(?:[:：]\s*|$)"
)
_LEADS_TO_WHAT_IS_LEFT = regex(r"(?i)(?:\w+ ){0,4}(?:next steps?|remaining \w+|left to do|still needs?)\b.{0,30}:$")
_STILL_OPEN = regex(
    r"(?i)^remaining \w|\b(?:still needs?\b|still (?:to do|open|missing)\b|(?:is"
    r"|are) (?:only )?partially\b|not (?:yet )?(?:done|implemented)\b|i (?:haven't|have not|didn't"
    r"|did not) .*\byet\b|remains? to be\b)"
)
_NOTHING = regex(r"(?i)\W*(?:none|nothing|n/a|no)\b")
_PUT_OFF = regex(
    r"^\W*(?:\w+,? )?(?:to-?dos?|still to do|left to do)(?: for \w+(?: \w+)?)?:|^(?:for )?(?:tomorrow|next session)[:,]"
    r"|\b(?:we(?:'ll| will)|let'?s|remind me to|we (?:still )?need to)\b.*\b(?:tomorrow|next session)\b"
)


class WorkReport(NamedTuple):
    outcome: list[str]
    left: list[str]


def _may_be_told(piece: str) -> bool:
    is_safe = may_be_told_again(piece) and not is_a_go_ahead(piece)
    is_a_lead_in = piece.endswith((":", "：")) and size_of(terms_of(piece)) < _TELLING_WORDS
    return (
        is_safe and not (is_a_lead_in or piece.endswith(("?", "？")) or _FILLER.match(piece)) and bool(terms_of(piece))
    )


def _fitted(pieces: Iterable[str], room: int) -> list[str]:
    kept: list[str] = []
    for piece in filter(_may_be_told, pieces):
        if kept and len(piece) > room and room < 80:
            break
        kept.append(excerpt(re.sub(r"[:：]$", "…", piece.removesuffix(".")), room))
        if (room := room - len(piece) - 3) < 20:
            break
    return kept


def _plain(line: str) -> str:
    return " ".join(_MARKUP.sub("", line).replace(" · ", ", ").split())


def _split(lines: list[str]) -> Iterator[tuple[bool, str]]:
    """Each sentence, with whether it says what is left."""
    is_listing = False
    for line in lines:
        plain = _plain(line)
        if is_listing and _ITEM.match(line):
            yield from [(True, _SENTENCE_END.split(plain)[0])] * (not line.startswith("  "))
        elif label := _LEFT.search(plain):
            yield from ((False, one) for one in _SENTENCE_END.split(plain[: label.start()].strip()))
            yield True, plain[label.end() :]
            is_listing = not plain[label.end() :]
        elif _LEADS_TO_WHAT_IS_LEFT.match(plain):
            is_listing = True
        elif not line.lstrip().startswith("#"):
            is_label = line.strip().endswith((":**", "**:")) or (line.startswith("**") and line.strip().endswith("**"))
            for one in [] if is_label else _SENTENCE_END.split(plain):
                yield is_listing or bool(_STILL_OPEN.search(one)), one
            is_listing = False


def report_in(answer: str) -> WorkReport | None:
    """What an answer reports, or None if the agent is still at work or only confirms a commit."""
    prose = _CODE.sub("", answer[:_READ_CHARS]).replace("’", "'").strip()
    lines = [line for line in prose.split("\n") if re.search(r"\w", line) and not line.lstrip().startswith(("|", ">"))]
    pieces = [(is_left, text) for is_left, text in _split(lines) if text]
    left = _fitted((text for is_left, text in pieces if is_left and not _NOTHING.match(text)), _LEFT_CHARS)
    if (
        _IS_UNDER_WAY.search(answer.strip()[-300:])
        or _HAS_ONLY_BEGUN.match(prose)
        or (_WRAPS_UP.match(prose) and not left)
    ):
        return None
    outcome = _fitted((text for is_left, text in pieces if not is_left and size_of(terms_of(text)) > 1), _OUTCOME_CHARS)
    is_a_report = outcome and (len(prose) >= _MIN_ANSWER_CHARS or _REPORTS.search(prose))
    return WorkReport(outcome, left) if is_a_report or left else None


def put_off_in(prompt: str) -> list[str]:
    """What the user leaves for another day."""
    said = list(sentences(prompt))
    start = next((at for at, one in enumerate(said) if _PUT_OFF.search(one.shape) and one.shape[-1] != "?"), None)
    if start is None:
        return []
    is_a_list = said[start].shape.endswith(":")
    return _fitted((one.text for one in (said[start + 1 :] if is_a_list else [said[start]])), _LEFT_CHARS)

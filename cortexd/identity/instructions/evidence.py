"""What shows a piece of an instruction file to be reference, history or a known error.

Its heading does not: a rule can stand under any. Nor does the lack of a word such as "must", since a rule can be put as
a plain fact. So a short piece leaves only in the form of an entry, and any piece stays if it speaks of who may do what.
"""

import re

from cortexd.common.dates import find_day
from cortexd.common.lazy_regex import regex
from cortexd.identity.instructions.cues import Topic
from cortexd.identity.instructions.known_errors import has_a_label, known_errors
from cortexd.identity.instructions.outline import Piece, without_code

_SHORT_CHARS = 140
_MARKUP = r"^[\s>*+-]*(?:\d+[.)] )?\W{0,3}"
_OF_WHO_MAY = regex(
    r"(?i)\b(?:(?:for|to|by|from) (?:the |any |all )?(?:ai )?(?:agents?|assistants?|claude|codex|ai|llms?"
    r"|bots?|humans?)\b"
    r"|(?:agents?|assistants?|claude|codex|ai|llms?|bots?|humans?) (?:may|can|cannot|can't|do(?:es)?n't|is"
    r"|are|gets?|stays?)"
    r"|ask (?:me|us|first|before|for|the (?:user|owner|team))|(?:tell|ping|page|notify|warn) (?:me|us"
    r"|the (?:user|team))"
    r"|check with|escalate|sign.?off|hands.off|off.limits|no-go|untouch|not to be|not yours|sacred|frozen|taboo"
    r"|(?:leave|left|stay|stays) (?:\S+ ){0,3}(?:alone|as (?:it )?is|out of|away)|stop and)"
)
_LIMITS = regex(
    r"(?i)\b(?:only|no|not|nobody|nothing|none|cannot|without|unless|except|instead"
    r"|by hand|manually|approv\w+|review\w*|allowed|permi\w+|protected|immutable|locked|deprecated|legacy|generated"
    r"|careful\w*|fine|ok|okay|welcome|please|me|my)\b|n't"
)
_ENTRY = regex(
    rf"{_MARKUP}(?:`[^`\n]+`|\*\*[^*\n]+\*\*|[\w./-]+(?: [\w./-]+){{0,2}})\W{{0,3}}(?::|\s[-—–→=(#]|(?<=:\*\*) )"
    r"|^[\s>*+-]*\W{0,3}\[[^\]\n]*\]\(|^\s*\*\*[^*\n]+\*\*\s*$|:\W*$"
    r"|^[\s>*+-]*`[^`\n]+`$|[:-] \d[\d,.]* ?\w*$|^!\[|\bsee \[|^The following "
)
_DEFINITION = regex(
    rf"{_MARKUP}[^.\n]{{1,60}}? (?:(?:is|are) (?:the|an?) |(?:holds?|contains?|handles?|provides?|returns?"
    r"|serves?|lists?"
    r"|means?|stands for|consists? of|defines?|implements?|exposes?|describes?|represents?|has) )"
)
_PAST = regex(
    rf"{_MARKUP}(?:\w+ ){{0,3}}?(?:\w{{2,}}(?<!ne)ed|was|were|had|took|made|left|broke|went|got|built|found"
    r"|came|ran|began|became|lost|wrote)\b"
)
_IN_THE_PRESENT = regex(r"\b(?:is|are|be|stays?|gets?)\b")
_SPEAKER = regex(rf"{_MARKUP}[A-Z]\w+\W{{0,2}}:")


def shows(piece: Piece, topic: Topic, *, is_of_an_error: bool) -> bool:
    """Whether a piece is of `topic`. `is_of_an_error` says that its title or label marks it as a known error."""
    text, words = piece.text.strip(), without_code(piece.text).replace("’", "'")
    if piece.shape in ("code", "columns", "rule"):
        return True
    if _OF_WHO_MAY.search(words):
        return False
    if topic == "errors":
        return is_of_an_error or piece.shape == "row" or has_a_label(text) or _is_a_known_error(text)
    if topic == "history" and (find_day(text[:40]) or _SPEAKER.match(text) or _is_in_the_past(text)):
        return True
    if len(text) > _SHORT_CHARS:
        return True
    return not _LIMITS.search(words) and bool(piece.shape == "row" or _ENTRY.search(text) or _DEFINITION.match(text))


def _is_a_known_error(text: str) -> bool:
    return any(known.is_sure or re.search(r" (?:→|->|=>) ", text) for known in known_errors("", text))


def _is_in_the_past(text: str) -> bool:
    return bool(_PAST.match(text)) and not _IN_THE_PRESENT.search(text)

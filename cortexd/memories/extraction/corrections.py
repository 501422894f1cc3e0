"""The sentences in which a user sets the agent right, each with a gist that its repeats share."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cortexd.memories.extraction import clauses
from cortexd.memories.extraction.permissions import is_permission
from cortexd.memories.extraction.stances import stance_of
from cortexd.memories.extraction.vocabulary import stem
from cortexd.text.sentences import sentences

_LONGEST_CHARS = 200
_REPROACH = re.compile(
    r"(?:(?:no|nope|wrong|again|once again|ugh|argh|remember|like i said|as i said|for the \w+ time"
    r"|that's (?:wrong|not right))[,.:!—– -]*[,.:!—–-] *"
    r"|i(?: have|'ve)? (?:already |just )?(?:told you|asked you|said)(?: before| already)?[,:]? (?:to |that )?"
    r"|you (?:forgot|need|have) to (?=.*\bagain\b)|(?:please|but|and),? )+"
)
_ONLY_POLITE = re.compile(r"(?:(?:please|but|and),? )*")
_FORBIDS = re.compile(r"(?:we |you )?(?:don't|do not|never|always|stop \w+ing)\b")
_CONTRASTS = re.compile(r"(?:we |you should )?(?:use|run|write|put|call|import|name)\b.*(?:, not |\binstead\b)")
_PASSING = re.compile(r"\b(?:yet|for now|this time|today|right now|thanks|thank you|worr(?:y|ies)|mind|sorry)\b")
_TRAILER = re.compile(r"(?:[ ,]+(?:again|please|here|instead))*[ .!]*$")
_VAGUE = frozenset(
    map(stem, "do doing did done go try one other thing way so them those these not wrong right work continue".split())
)


class Correction(NamedTuple):
    gist: str
    rule: str


def corrections(text: str) -> Iterator[Correction]:
    after_a_no = False
    for sentence in sentences(text):
        shape = sentence.shape
        start = reproach.end() if (reproach := _REPROACH.match(shape)) else 0
        is_reproach = after_a_no or not _ONLY_POLITE.fullmatch(shape, 0, start)
        after_a_no = is_reproach and start == len(shape)
        is_unsure = shape.endswith("?") or clauses.DOUBT.search(shape, start)
        if is_unsure or len(shape) > _LONGEST_CHARS or _PASSING.search(shape) or is_permission(sentence.text):
            continue
        if is_reproach or _FORBIDS.match(shape, start) or _CONTRASTS.match(shape, start):
            reason = clauses.REASON.search(shape, start)
            rule = _TRAILER.sub("", sentence.text[start : reason.start() if reason else None])
            if gist := _gist(rule):
                yield Correction(gist, f"{rule[0].upper()}{rule[1:]}.")


def _gist(rule: str) -> str | None:
    """The key that repeats of a correction share: "use pnpm, not npm" repeats "I told you to use pnpm"."""
    stance = stance_of(rule)
    terms = set(stance.terms if stance.wanted else stance.rejected | stance.topic) - _VAGUE
    names_a_thing = len(terms) > 1 or not stance.wanted or any(phrase.is_option for phrase in stance.wanted)
    return " ".join(["for" if stance.wanted else "against", *sorted(terms)]) if terms and names_a_thing else None

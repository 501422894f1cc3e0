"""How much a passage is likely to matter later, from 0 to 1."""

import re

from cortexd.common.lazy_regex import regex

NORMAL = 0.5
_CHATTER = 0.2

_CUES = [
    (0.9, r"remember (?:this|that)|(?:never|don't|do not) forget|note to self|^\W*remember[:,]"),
    (0.8, r"(?:we|i)(?:'ve| have)? (?:decided|agreed|chose|settled on)|decided (?:to|on|that|against)"),
    (0.8, r"^\W*decision\W*:|from now on"),
    (0.8, r"post-?mortem|root cause|outage|data loss|(?:the|production|security) incident|^\W*incident\b"),
    (0.75, r"^\W*correction\W*:|that(?:'s| is| was) (?:wrong|incorrect|not right)|i was wrong"),
    (0.75, r"^\W*no, (?:use|don't|do not|it's|that's)|lessons? learned|the fix was"),
]
_ANY_CUE = regex("|".join(rf"(?<![a-z])({cue})" for _, cue in _CUES), re.MULTILINE)
# Looking for these first is many times faster than the pattern, and most passages hold none.
_CUE_STEMS = (
    *("remember", "forget", "to self", "deci", "agreed", "chose", "settled", "now on", "mortem", "root cause"),
    *("outage", "data loss", "incident", "correct", "wrong", "not right", "no, ", "learned", "fix was"),
)
_QUESTION_END = regex(r"[^.!\n]{0,300}\?")
_PLEASANTRIES = frozenset(
    "a ah alright awesome bye cheers cool good got great haha hello hey hi hmm it later lol lot morning "
    "much nice no np oh ok okay perfect problem see so sounds sure thank thanks there thx very welcome wow "
    "yeah yep yes you".split()
)


def estimate(text: str) -> float:
    lowered = text.lower().replace("’", "'")
    if any(stem in lowered for stem in _CUE_STEMS):
        stated = [cue for cue in _ANY_CUE.finditer(lowered) if not _QUESTION_END.match(lowered, cue.end())]
        if stated:
            return max(_CUES[(cue.lastindex or 1) - 1][0] for cue in stated)
    words = re.findall(r"\w+", re.sub(r"(?m)^\w+:", "", lowered)) if len(text) < 200 else []
    return _CHATTER if words and _PLEASANTRIES.issuperset(words) else NORMAL

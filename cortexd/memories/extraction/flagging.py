"""Scores how likely a typed turn is to say something that lasts: a logistic model over its cues and its position."""

import math
from collections.abc import Mapping, Sequence

from cortexd.common.lazy_regex import regex
from cortexd.memories.extraction.corrections import is_a_correction
from cortexd.memories.extraction.weights import WEIGHTS
from cortexd.text.go_aheads import is_only_a_go_ahead
from cortexd.text.requests import is_a_request, what_it_states
from cortexd.text.sentences import Sentence
from cortexd.text.terms import is_negated, size_of, terms_of
from cortexd.transcripts.turns import Occasion

FLAGGED = 0.125
"""The chance from which a turn is kept. It keeps about one typed turn in seven."""
STRONG = 0.3
"""The chance from which the user and the agent are asked about it."""

_KEPT_CHARS = 460
_CUES = {
    name: regex(pattern)
    for name, pattern in {
        "we": r"\b(?:we|our|us|wir|nous|мы)\b|我[們们]",
        "you did": r"\byou(?: (?:didn'?t|did not|forgot|keep|just|are|were|can'?t|should|need)|'re)\b|why (?:are|did)",
        "should": r"\b(?:should|shouldn'?t|must|needs? to|ha(?:ve|s) to|supposed|meant to|muss|soll\w*|debe\w*|doit)\b"
        r"|必[須须]|需要|[應应][該该]|不能",
        "wish": r"\b(?:i|we)(?:'d| would| also| don'?t| do not| rather)* (?:want|like|prefer|need)\b|想要|我是?想",
        "make sure": r"\b(?:make|makes|making) sure\b|\bensure\b|\bkeep\b|\bremember\b|\bnote\b|[確确]保|保持",
        "general": r"\b(?:always|never|only|every|whenever|everything|everywhere|throughout|automatically|in general"
        r"|by default|default|any ?more|no longer|all the time|consistent\w*)\b",
        "contrast": r"\binstead\b|\brather\b|, not\b|\bnot (?:the|a|\W)|而不是",
        "objection": r"^\W*(?:no|nope|actually|wait|stop|sorry|but|hmm|(?:yeah|yes|ok|okay),? but)\b|可是|但是",
        "addition": r"^\W*(?:(?:yes|ok|okay|great)\W+)?(?:also|and|one (?:more )?thing|btw)\b|另外",
        "reason": r"\b(?:because|since|so that|so we|so it|otherwise|that way)\b|因[為为]",
        "occasion": r"\b(?:when|before|after|until|part of)\b",
        "choice": r"\b(?:use|using|stick|switch|renamed?|became|move|prefer)\b|[採采]用|改用",
        "practice": r"\b(?:claude\.md|agents\.md|conventions?|patterns?|workflows?|process|rules?|skills?|memory|repo"
        r"|repository|policy|standards?|practices?)\b",
        "trouble": r"\b(?:errors?|fail\w*|bugs?|broken|issues?|still|fix|wrong)\b|[問问][題题]|[還还]是",
        "inquiry": r"^\W*(?:what|why|how|where|which|is|are|do|does|did)\b"
        r"|\b(?:check|review|look at|explain|tell me)\b",
        "pointer": r"\b(?:this|these|those|above|here)\b",
    }.items()
}
_NAME = regex(r"`|\w[_/:.@]\w|[a-z][A-Z]|\s--?[a-z]|\s[.@~][a-z/]")


def features(said: Sequence[Sentence], occasion: Occasion) -> dict[str, float]:
    text = " ".join(sentence.text for sentence in said)
    size, asking = size_of(terms_of(text)), [one.shape.endswith(("?", "？")) for one in said]
    found = {name: float(any(cue.search(one.shape) for one in said)) for name, cue in _CUES.items()}
    return found | {
        "bias": 1,
        "words": math.log1p(min(size, 20)),
        "very long": size > 60,
        "names something": bool(_NAME.search(text)),
        "negation": is_negated(text),
        "only asks": all(asking),
        "only requests": all(is_a_request(one.text) for one in said),
        "states": any(what_it_states(one.text) for one in said),
        "corrects": any(map(is_a_correction, said)),
        "go-ahead": is_only_a_go_ahead(text),
        "opening": occasion == "opening",
        "cuts in": occasion in ("interruption", "queued"),
    }


def chance(said: Sequence[Sentence], occasion: Occasion, weights: Mapping[str, float] = WEIGHTS) -> float:
    if not said or occasion == "choice":
        return 0
    return 1 / (1 + math.exp(-sum(weights.get(name, 0) * value for name, value in features(said, occasion).items())))


def carrying(said: Sequence[Sentence], weights: Mapping[str, float] = WEIGHTS) -> list[Sentence]:
    """The sentences of a turn that carry its point, in their order: the likeliest that fit into a short text."""
    kept, room = set(), _KEPT_CHARS
    for at in sorted(range(len(said)), key=lambda at: -chance([said[at]], "follow-up", weights)):
        if len(said[at].text) < room and size_of(terms_of(said[at].text)) >= 1:
            kept.add(at)
            room -= len(said[at].text) + 1
    return [said[at] for at in sorted(kept)]

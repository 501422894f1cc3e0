"""Tells when the user takes a word back, or gives a later word on the same subject. No I/O."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cortexd.common.lazy_regex import regex
from cortexd.memories.extraction import clauses
from cortexd.memories.extraction.orders import differ_in_a_number
from cortexd.text.overlap import words_of
from cortexd.text.sentences import Sentence, sentences
from cortexd.text.terms import Terms, is_negated, share_of, size_of, terms_of

_START = r"(?:^|[,;:.] |[—–] ?| - |\b(?:so|and) )(?:(?:actually|ok|okay|no|oh|wait|please|just|let'?s|you can),? )*"
_THE_WORD = (
    r"what i (?:\w+ )?(?:said|told you)|(?:the|that|my|our) (?:\S+ ){0,4}(?:rule|decision|instruction|convention)"
)
_RETRACTS = regex(
    rf"{_START}(?:(?:scrap|scratch|forget|disregard|never ?mind)\b(?! to\b)"
    rf"|(?:ignore|drop|cancel|undo|revoke)(?= (?:{_THE_WORD})| that\W*$)|(?:i )?take (?:that|it) back"
    r"|i(?:'ve| have)? changed my mind(?= about| on|\W*$)|stop(?= \w+ing\b.*\b(?:now"
    r"|after all)\W*$))(?P<what>[^,;:.!—–]*)"
    r"|(?:no longer (?:need|have) to|no need to(?=.*any ?more)|don'?t (?:need"
    r"|have) to(?=.*any ?more))(?P<duty>[^,;.!]*)"
    r"|(?P<rule>[^,;.!]*) (?:no longer (?:applies|holds)|doesn'?t apply any ?more)"
    r"|(?:vergiss|olvida|olvídate de|oublie|esquece|dimentica|забудь)\b(?P<other>(?: (?!nicht|pas)[^\s,;.!]+)*)\W*$"
    r"|算了|[當当]我[沒没][說说]|忘れて|取り消し"
)
_GIVES_UP = regex(
    r"\b(?:spike|experiment|branch|prototype|poc|migration|rewrite)\b.{0,30}\b(?:is dead|abandoned|scrapped|is off"
    r"|didn'?t work out|went nowhere|a dead end)|\b(?:abandon|scrap|ditch|kill)\w* (?:the|that|this) (?:\S+ )?(?:spike"
    r"|experiment|prototype|poc)\b"
)
_NO_SUBJECT = terms_of(
    """said told earlier before last previous rule decision instruction convention thing idea anymore more after whole
    spike experiment branch prototype poc dead abandoned das wieder regel eso regla ça cela règle это правило"""
)
_CUE_WORDS = terms_of(
    """decided agreed chose go going went with stop avoid longer anymore more next time forward from instead repo
    project keep mind told changed after niemals nie nunca siempre jamais никогда"""
)
_RIVALS = [
    terms_of(names)
    for names in (
        "npm pnpm yarn bun",
        "pip uv poetry pipenv conda pdm",
        "jest vitest mocha",
        "pytest unittest",
        "tabs spaces",
        "maven gradle",
        "webpack vite rollup",
        "docker podman",
    )
]
_CHOSEN = regex(r"\b(?:use|using|with|in|on|to) (\S+)")
# After these words a number is a value. After others it is a name, as in "step 2".
_QUANTITY = regex(r"\b(?:at|to|is|are|of|after|every|for|within|most|least) (\d+(?:\.\d+)?)(?![\w:/-]|\.\d)")
_SAME_SUBJECT = 0.75


class Retraction(NamedTuple):
    subject: Terms
    """Empty if it only points, as "forget it" does."""
    gives_up: bool = False
    """Whether a line of work is given up, with all that was decided for it."""
    names_a_rule: bool = False


def _retraction(sentence: Sentence) -> Retraction | None:
    found, gives_up = _RETRACTS.search(sentence.shape), bool(_GIVES_UP.search(sentence.shape))
    if not (found or gives_up) or sentence.shape.endswith("?") or re.match(r"(?:if|when)\b", sentence.shape):
        return None
    named = sentence.text[slice(*found.span(found.lastgroup))] if found and found.lastgroup else ""
    return Retraction(terms_of(named) - _NO_SUBJECT, gives_up, bool(re.search(_THE_WORD, sentence.shape)))


def is_a_retraction(sentence: Sentence) -> bool:
    """Whether a sentence takes something back, and goes on to say nothing new."""
    found = _RETRACTS.search(sentence.shape)
    return bool(found and _retraction(sentence) and size_of(terms_of(sentence.text[found.end() :])) < 2)


def retractions(text: str) -> Iterator[Retraction]:
    return filter(None, map(_retraction, sentences(text)))


def subject_of(statement: str) -> Terms:
    return terms_of(statement) - _CUE_WORDS - {"use"}


def quantities_in(text: str) -> Iterator[tuple[Terms, str]]:
    """Each sentence that gives something one number: what it is about, and the number."""
    for sentence in sentences(text) if re.search(r"\d", text) else ():
        claim = clauses.REASON.split(sentence.shape)[0]
        numbers, subject = _QUANTITY.findall(claim), terms_of(_QUANTITY.sub("", sentence.text[: len(claim)].lower()))
        if len(numbers) == 1 and size_of(subject - _CUE_WORDS) >= 2 and not (claim.endswith("?") or is_negated(claim)):
            yield subject - _CUE_WORDS, numbers[0]


def restates(new: str, old: str) -> bool:
    """Whether two statements are the same but for their cues and the order of their words, in any language."""
    ours, theirs = (terms_of(text) - _CUE_WORDS for text in (new, old))
    has_an_order = re.search(r", not |\b(?:before|after|instead|rather|over|than|then|from)\b", f"{new} {old}".lower())
    is_same = ours == theirs and size_of(ours) >= 2 and is_negated(new) == is_negated(old)
    return words_of(new) == words_of(old) or (is_same and not has_an_order)


def replaces(new: str, old: str) -> bool:
    """Whether a statement says the opposite of an older one, or gives another value for the same thing."""
    ours, theirs = (terms_of(text) - _CUE_WORDS for text in (new, old))
    shared, added, lost = ours & theirs, ours - theirs, theirs - ours
    if is_negated(new) != is_negated(old):
        has_two_sides = re.search(r", (?:not|never)\b|, use\b|; ", f"{new} {old}".lower())
        is_same = min(share_of(ours, theirs), share_of(theirs, ours)) >= _SAME_SUBJECT and not (added and lost)
        return is_same and not has_two_sides and not (added and re.search(r"\b(?:in|for|on|when) ", new))
    if not (added and lost and shared) or is_negated(new):
        return False
    if len(added) == len(lost) == 1 and any(added | lost <= family for family in _RIVALS):
        return True
    if all(term[0].isdigit() for term in added | lost):
        return differ_in_a_number(ours, theirs) and size_of(shared) >= 2
    # "Store carts in Redis", and then "store carts in Postgres".
    chosen = [{term for name in _CHOSEN.findall(text.lower()) for term in terms_of(name)} for text in (new, old)]
    is_a_choice = len(added) == len(lost) == 1 and added <= chosen[0] and lost <= chosen[1]
    return (
        is_a_choice and size_of(shared) >= 2 and bool(re.search(r"\b(?:now|actually|decided|instead)\b", new.lower()))
    )

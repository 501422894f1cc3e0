"""Finds the orders on how to work in a typed turn, and tells when two are the same. No I/O.

In English, an order is told from a task or a remark by its verb. In other languages only its coming back tells.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cortexd.common.lazy_regex import regex
from cortexd.memories.extraction import clauses
from cortexd.memories.extraction.permissions import is_permission
from cortexd.text import destructive, go_aheads, requests
from cortexd.text.sentences import Sentence
from cortexd.text.terms import Terms, is_negated, share_of, size_of, terms_of
from cortexd.text.words import has_unspaced

_LONGEST_CHARS = 160
_MAX_ORDERS = 12
_MIN_WORDS = 2
_SAME = 0.66
"""The share of each one's words that two wordings of an order have in common."""

_JOINT = regex(
    r"(?:[,;] (?:and |then )*| (?:and then|and|then|--?|—|und dann|y luego|puis) |；|(?= using )|^\w+: )(?![^()]*\))"
)
_LEADING_OCCASION = regex(r"(?:if|when|whenever|once|before|after|while|for (?:each|every)|every time)\b")
_VERB = regex(
    rf"(?:{requests.ORDERS}|us(?:e|ing)|always|never|don'?t|do not|only|answer|ask|attach|avoid|bump|call|comment|cover"
    r"|discuss|double[- ]check|ensure|follow|group|include|keep|leave|link|lint|log|mark|measure|mention|name|note"
    r"|order|pin|prefer|prefix|record|regenerate|reply|report|request|respond|sign|skip|spell|stick|sum|sync|tick"
    r"|translate|type-?check|validate|wrap)\b(?!:| (?:is|are|was|were|has|fails|failed)\b)"
)
_ENGLISH = regex(
    r"\b(?:the|and|this|that|with|you|of|is|it|for|are|not|be|can|on|still|now|again|looks?|good|nice|great|fine|same"
    r"|works?|thanks|please|what|why|how|more|from|wrong|broken|done|\w{3,}ing)\b"
)
_A_TASK = regex(
    r"(?:fix|implement|investigate|debug|explain|tell|show|look|take a look|read|review|see|find|figure|think|help|try"
    r"|execute|perform|do|go|work|make (?:it|this|that)|change (?:it|this|that)|get|give|list|wait|switch|check ?out"
    r"|git|start with|address|apply|resolve|re-?try|move on|plan|propose|brainstorm|understand|analy[sz]e)\b"
    r"|\w+ (?:which|what|why|whether|how|if)\b"
)
_HOW_OR_WHEN = regex(
    r"^(?:use|using|prefer|follow|don'?t|do not|never|always|stop|avoid)\b"
    r"|\b(?:before|after|when|whenever|first|every|each|in parallel|one at a time|instead|as well|too)\b"
    r"|\b(?:bevor|vor|nach|immer|antes|después|siempre|avant|après|toujours|перед|после|всегда)\b|之前|之[後后]|前に"
)
_OF_THE_MOMENT = regex(
    r"\b(?:this|these|those|that|it|them|above|following|again|issues?|option|phase|step \d|approach \w)\b(?! (?:repo"
    r"|project|passes|is done))|#\d|\b(?:noch|todavía|aún|sigue|encore|ainda|ancora|ещ[её]|danke|gracias|merci"
    r"|спасибо|weiter|contin[uú]\w+|продолж\w+|funktioniert|funciona|marche|работает|fehler|erreur"
    r"|gut aus|passt|perfekt|ve bien|está bien|perfecto|genial|parfait|c'est bon|ottimo|отлично|хорошо|warum|por qué"
    r"|pourquoi|почему)\b|不[錯错]|好的|[什怎][麼么]|いいです|大丈夫|なぜ"
    r"|[還还]是|[還还][沒没]|好像|感[覺觉]|我[覺觉]得|[問问][題题]|[謝谢]{2}|[繼继][續续]|[這这][個个]|まだ|ありがと|続け|아직|계속"
)
_ALONG_WITH = regex(
    r"commit|push|merge|release|deploy|(?:create|open|submit) (?:an? |the )?(?:\w+ )?(pr|pull request)\b"
)


class Order(NamedTuple):
    text: str
    terms: Terms
    is_go_ahead: bool = False
    along_with: str = ""
    """The step that was ordered just before it, such as a commit. It tells when the order holds."""


def says_how_or_when(text: str) -> bool:
    return bool(_HOW_OR_WHEN.search(text.lower()))


def order_of(text: str) -> Order:
    return Order(text, terms_of(text))


def _starts_a_clause(text: str) -> bool:
    bare = go_aheads.without_lead_in(text)
    return bare != text or bool(_VERB.match(bare) or _LEADING_OCCASION.match(bare) or go_aheads.is_a_go_ahead(bare))


def _steps(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """A sentence's clauses, each with the occasion that stands before it."""
    start, occasion = 0, ""
    for end, following in [*(joint.span() for joint in _JOINT.finditer(sentence.shape)), (len(sentence.shape), 0)]:
        if sentence.shape[end:following] == " and " and not _starts_a_clause(sentence.shape[following:]):
            continue  # "title and description"
        text, start = go_aheads.without_lead_in(sentence.text[start:end]).strip(" .!?。！？"), following
        if _LEADING_OCCASION.match(text.lower()):
            occasion = f"{text}, "
        elif text:
            yield occasion, text


def _is_an_order(text: str, *, is_english: bool) -> bool:
    shape = text.lower()
    may_be_one = not is_english and shape[0].isalpha() and (shape.count(" ") > 1 or not shape.isascii())
    if not (_VERB.match(shape) or may_be_one) or go_aheads.only_goes_on(text) or clauses.DOUBT.search(shape):
        return False
    is_general = not _OF_THE_MOMENT.search(re.split(r" (?:when|if|once|before|after|to) ", shape)[0])
    is_a_task = _A_TASK.match(shape) and not _HOW_OR_WHEN.search(shape)
    return is_general and not (is_a_task or "://" in shape or (not is_english and shape.endswith((":", "："))))


def orders_in(said: Sequence[Sentence]) -> list[Order]:
    asked = [one for one in said if not is_permission(one.text) and not _only_asks(one)]
    steps = [step for sentence in asked for step in _steps(sentence)]
    along_with = ""
    found: dict[Terms, Order] = {}
    is_english = any(_ENGLISH.search(one.shape) for one in said)
    for occasion, text in steps:
        if step := _ALONG_WITH.match(text.lower()):
            along_with = "pull request" if step[1] else step[0]
        is_go_ahead = go_aheads.is_a_go_ahead(text) or destructive.is_advised_in(text)
        order = Order(whole := f"{occasion}{text}", terms_of(whole), is_go_ahead, "" if is_go_ahead else along_with)
        is_sized = size_of(terms_of(text)) >= _MIN_WORDS and len(whole) <= _LONGEST_CHARS
        is_an_order = is_sized and _is_an_order(text, is_english=is_english and not has_unspaced(text))
        if is_an_order and (not is_go_ahead or occasion or says_how_or_when(text)):
            found.setdefault(order.terms, order)
    return list(found.values())[:_MAX_ORDERS]


def _only_asks(sentence: Sentence) -> bool:
    is_a_request = re.search(r"\b(?:can|could|would|will) (?:you|we)\b|please", sentence.shape)
    return sentence.shape.endswith(("?", "？", "嗎", "吗")) and not is_a_request


def are_the_same(one: Order, other: Order) -> bool:
    """Whether two orders have most of their words in common, or one only adds what it is for this time."""
    shorter, longer = sorted((one, other), key=lambda order: size_of(order.terms))
    if size_of(shorter.terms & longer.terms) < _MIN_WORDS or is_negated(one.text) != is_negated(other.text):
        return False
    if differ_in_a_number(one.terms, other.terms):
        return False
    share = share_of(shorter.terms, longer.terms)
    is_within = share == 1 and (size_of(shorter.terms) > _MIN_WORDS or size_of(longer.terms) <= 2 * _MIN_WORDS)
    # "Run the unit tests" is not "run the slow tests".
    return is_within or (size_of(shorter.terms) > 3 and share_of(longer.terms, shorter.terms) >= _SAME)


def differ_in_a_number(one: Terms, other: Terms) -> bool:
    return all(any(term[0].isdigit() for term in own) for own in (one - other, other - one))

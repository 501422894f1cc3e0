"""Tells when an order has come back often enough to be a rule, and in which words. No I/O."""

import re
from collections import Counter
from collections.abc import Sequence

from cortexd.common.lazy_regex import regex
from cortexd.memories.extraction import orders
from cortexd.store.remarks import Remark
from cortexd.text.terms import Terms, share_of, size_of, terms_of

_CONVERSATIONS = 3
_CONVERSATIONS_FOR_A_HABIT = 2
_SPECIFIC_WORDS = 3
_OF_A_RULE = 0.5
WHEN = "When"
_AS_WELL = regex(r"(?i)\b(?:as well|too)$")


def as_a_rule(sayings: Sequence[Remark]) -> tuple[Remark, list[Remark]] | None:
    """The best wording of an order and the sayings that agree with it, or None if they are too few."""
    best = min(sayings, key=_wordiness)
    agreeing = [one for one in sayings if orders.are_the_same(orders.order_of(best.text), orders.order_of(one.text))]
    conversations = min(len({one.lineage for one in agreeing}), len({one.conversation for one in agreeing}))
    needed = _CONVERSATIONS_FOR_A_HABIT if conversations and _is_a_habit(agreeing) else _CONVERSATIONS
    return (best, agreeing) if conversations >= needed else None


def repeats(order: Terms, rule: Terms) -> bool:
    """Whether an order that is like one of a rule's sayings is near the rule itself, or has drifted off."""
    is_a_sibling = max(size_of(order), size_of(rule)) <= _SPECIFIC_WORDS and order - rule and rule - order
    return order <= rule or (share_of(rule, order) >= _OF_A_RULE and not is_a_sibling)


def occasion_of(sayings: Sequence[Remark]) -> dict[str, str]:
    """The step that most sayings of an order went with. One with "as well" went with the turn before it."""
    steps = Counter(one.along_with for one in sayings if one.along_with or not _AS_WELL.search(one.text))
    step, count = max(steps.items(), key=lambda pair: pair[1], default=("", 0))
    return {WHEN: f"with a {step}"} if step and 2 * count > steps.total() else {}


def _is_a_habit(sayings: Sequence[Remark]) -> bool:
    """Whether an order looks like a habit already. The same opening twice is as often a restart of one task."""
    after_the_work = [one for one in sayings if not one.is_opening]
    says_how = any(one.along_with or orders.says_how_or_when(one.text) for one in sayings)
    is_specific = min(size_of(terms_of(one.text)) for one in sayings) >= _SPECIFIC_WORDS
    return bool(after_the_work) and (says_how or (is_specific and len({one.turn for one in after_the_work}) > 1))


def _wordiness(remark: Remark) -> tuple[bool, int]:
    """What makes one wording of an order worse than another: "using …" is no sentence, and the rest is that day's."""
    return bool(re.match(r"(?i)using\b", remark.text)), len(remark.text)

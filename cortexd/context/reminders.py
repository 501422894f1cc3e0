"""Tells when a prompt comes to the step, the command or the file that a rule is about. No I/O."""

import re

from cortexd.common.lazy_regex import regex
from cortexd.text.go_aheads import without_lead_in
from cortexd.text.terms import share_of, terms_of

_STEPS = {
    "commit": r"commit",
    "push": r"push",
    "pull request": r"pull request|(?:creat|open|mak|rais)\w* (?:an? |the )?(?:\w+ )?(?:pr|pull request)s?\b",
    "merge": r"merg",
    "release": r"releas|publish",
    "deploy": r"deploy",
}
_OCCASION = r"\b(?:before|after|when|whenever|with|every|each|to|in)\b(?: \S+){0,2} "
_NAME = regex(r"`([^`]{4,60})`|(?<![\w/.])(\.?[\w-]+(?:/[\w.-]+)+|\w[\w-]+\.[a-z]{2,5})\b")
_SAID_ALREADY = 0.6


def _names(text: str) -> set[str]:
    return {(ticked or bare).lower() for ticked, bare in _NAME.findall(text)}


def comes_up(rule: str, details: str, prompt: str) -> bool:
    """Whether the rule bears on what a prompt asks for, and the prompt does not say so itself."""
    if share_of(terms_of(rule), terms_of(prompt)) >= _SAID_ALREADY:
        return False
    asked = [without_lead_in(clause) for clause in re.split(r"[.,;\n]\s*|\s(?:and|then)\s", prompt.lower())]
    its_steps = (step for step in _STEPS.values() if re.search(rf"{_OCCASION}(?:{step})", f"{rule} {details}".lower()))
    is_its_step = any(re.match(step, clause) for step in its_steps for clause in asked)
    return is_its_step or not _names(rule).isdisjoint(_names(prompt))

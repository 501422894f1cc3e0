"""Tells a permission, which holds for the moment in which it was given, and must never reach a later conversation."""

import re

from cortexd.common.lazy_regex import regex
from cortexd.text import destructive

_RISKY = (
    r"commit|push|merge|deploy|publish|release|delete|remove|drop|wipe|reset|force|overwrite|skip|bypass|ignore|disable"
    r"|amend|rebase|squash|kill|discard|revert|sudo|proceed|continue|move forward|edit|modify|touch|access"
    r"|install|do (?:it|that)"
)
_GRANTS = regex(
    r"\b(?:i|we)(?:'ll|'m| will| am| hereby| do| now| explicitly)* (?:allow|authori[sz]|permit|approv"
    r"|grant|let you|give you)"
    r"|\byou(?:'re| are)(?: \w+)? (?:allowed|free|authori[sz]ed|permitted|welcome|cleared|ok|okay|good) to\b"
    r"|\byou(?: have|'ve got| got)(?: \w+){0,2} (?:permission|approval|blessing|consent|go-ahead|green light|ok\b)"
    r"|\bpermission (?:is )?granted|\b(?:feel free|go ahead|go for it)\b"
    r"|\b(?:ok|okay|fine|safe|alright|allowed|acceptable)(?: (?:with me|by me|for you))? (?:if you|to"
    rf" (?:\w+ )?(?:{_RISKY}|use|run))\b"
    rf"|\b(?:you|u) (?:can|may|could)(?! not)(?: \w+){{0,2}}? (?:{_RISKY})\b|\byou may\b(?! (?:not|need"
    r"|have|want|find|see|be))"
    r"|\b(?:just |only |for )?this (?:once|one time)\b|\bthis time\b|\bas an exception\b"
    r"|\b(?:no need|don't (?:need|have|bother)) (?:to )?(?:ask|confirm|check with|wait for)"
    r"|\bi don't mind if\b"
    r"|允[許许]你|授[權权]你|你可以|[這这]次|てもいい|許可します|해도 (?:돼|됩|좋)|разрешаю|можешь"
    r"|\b(?:du darfst|ich erlaube|ausnahmsweise|tu peux|je t'autorise|te permito|te autorizo|puedes|você pode|puoi)\b"
)
_SKIPS_A_CHECK = regex(
    r"--no-(?:verify|gpg-sign)\b|--(?:force|admin|insecure|dangerously)\b|\bforce[- ]?push|\bpush -f\b"
    r"|\bwithout (?:asking|confirm|approval|my )|\b(?:skip|bypass)(?: \w+){0,2} (?:hooks?|checks?|review"
    r"|pre-commit|ci)\b"
)
_FORBIDS = regex(r"\b(?:never|don'?t|do not|not|no|stop|avoid|can'?t|cannot|mustn't|shouldn't)(?=[ ,])")
_ORDERS_WHAT_LASTS = regex(
    r"(?:^\W*|, ?|\b(?:and|then|please|just|now|also|let'?s|(?:can|could) you|we can|ok|okay|yes|so|commit)\W+)"
    r"(?:push|merge|publish|delete|erase|wipe|destroy|discard|revert|clean ?up)\b"
    r"(?! (?:conflicts?|notifications?|is|was))"
)
_CLAUSE = regex(r"(?<=[.!?;])\s+|\n|,? but |, (?=just|you)")


def is_permission(text: str) -> bool:
    """Whether a text allows something, or waives a check. To forbid the same is a rule like any other."""
    for clause in _clauses(text):
        grant = _GRANTS.search(clause)
        if grant and not re.search(r"(?:\bnot|n't|\bnever) $", clause[: grant.start()]):
            return True
        if (waiver := _SKIPS_A_CHECK.search(clause)) and not _FORBIDS.search(clause, 0, waiver.start()):
            return True
    return False


def may_be_told_again(prompt: str) -> bool:
    """Whether a prompt is safe to repeat later. A permission or an irreversible order is not."""
    go_aheads = map(_is_a_go_ahead, _clauses(prompt))
    return not (is_permission(prompt) or destructive.is_advised_in(prompt) or any(go_aheads))


def _is_a_go_ahead(clause: str) -> bool:
    order = _ORDERS_WHAT_LASTS.search(clause)
    return bool(order and not (_FORBIDS.search(before := clause[: order.end()]) or re.search(r"\balways\b", before)))


def _clauses(text: str) -> list[str]:
    return _CLAUSE.split(text.lower().replace("’", "'"))

"""Tells a turn that says something about a project from one that only asks for something. No I/O."""

import re

from cortexd.common.lazy_regex import regex
from cortexd.text.sentences import sentences
from cortexd.text.words import STOP_WORDS, spaced

ORDERS = (
    "add|adjust|analy[sz]e|apply|build|bump|change|check|clean|commit|compare|continue|convert|create|debug|delete"
    "|deploy|describe|do|document|draft|explain|extract|figure|find|finish|fix|format|generate|get|give|go|handle|help"
    "|implement|improve|install|investigate|keep going|list|look|make|merge|move|open|optimi[sz]e|print|proceed|pull"
    "|push|put|read|rebase|redo|refactor|remove|rename|replace|rerun|restart|retry|revert|review|rewrite|run|search|see"
    "|set|show|simplify|sort|split|start|stop|summari[sz]e|take|tell|test|try|turn|undo|update|upgrade|verify|write"
)
_ASKS = regex(
    r"(?:(?:ok(?:ay)?|now|then|also|and|so|next|just|yes|no|great|good|thanks|please|pls)\W+)*"
    rf"(?:(?:{ORDERS})\b(?! (?:is|are|was|were|not|has|have|takes|needs|runs)\b)|please\b|let's|let me|/\w"
    r"|(?:can|could|would|will) (?:you|we)\b|i(?:'d| would)? (?:want|like|need) (?:you )?to\b"
    r"|(?:what|why|where|which|who|how)\b)"
)
_GIVES_A_REASON = regex(r"\b(?:because|since|otherwise|always|never)\b")
_MIN_WORDS = 3


def significant_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", spaced(text).lower())) - STOP_WORDS


def is_a_request(text: str) -> bool:
    return bool(_ASKS.match(text.lower())) and not text.lower().startswith(("why ", "how ", "what "))


def is_a_question(text: str) -> bool:
    shape = text.strip().lower()
    return bool(re.match(r"(?:what|why|where|which|who|when|how)\b", shape)) or (
        shape.endswith("?") and not _ASKS.match(shape)
    )


def what_it_states(turn: str) -> str:
    """The sentences of a turn that state something: no questions, orders, or remarks of a word or two."""
    return " ".join(
        sentence.text
        for sentence in sentences(turn)
        if not sentence.shape.endswith(("?", "？"))
        and (_GIVES_A_REASON.search(sentence.shape) or not _ASKS.match(sentence.shape))
        and len(significant_words(sentence.text)) >= _MIN_WORDS
    )

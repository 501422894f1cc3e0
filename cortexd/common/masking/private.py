"""Sections between <private> tags, and between the tags around what cortexd tells an agent."""

import re
from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.common.masking.values import Span

# Attributes need their "=": <private key> is a placeholder.
_TAG = regex(r"<(/?)(private|cortex-memory)(?:[ \t]+[\w-]+=[^<>\n]{0,200})?[ \t]*>", re.IGNORECASE)
# What follows a noun in a sentence, or closes a comment that holds nothing else.
_GOES_ON_AS_A_WORD = regex(
    r"[.,;:)\]'\"/]*(?:[ \t]+(?:and|are|as|at|blocks?|by|for|from|in|instead|into|is|markers?|of|on|or|sections?|tags?"
    r"|to|was|when|with)\b|[ \t]*\*/)|[.,;)\]'\"]+(?:\s|$)"
)


def without_hidden_sections(text: str) -> str:
    kept, done = [], 0
    for start, end in _sections(text):
        kept += [text[done:start], "\n" * text.count("\n", start, end)]
        done = end
    return "".join([*kept, text[done:]])


def has_hidden_section(text: str) -> bool:
    return any(_sections(text))


def unclosed_notice(text: str) -> str | None:
    """A notice of what is left out because a tag is never closed."""
    _, unclosed = _paired(text)
    if unclosed is None:
        return None
    name = unclosed[2].lower()
    return (
        f"A <{name}> is never closed, so the {len(text) - unclosed.end():,} characters after it are "
        f"left out. Close it with </{name}>, or put it in backticks if it is no tag"
    )


def _sections(text: str) -> Iterator[Span]:
    """The spans of the hidden sections. An unclosed tag hides the rest: a leak is worse than a gap."""
    closed, unclosed = _paired(text)
    done = 0
    for start, end in sorted([*closed, *([(unclosed.start(), len(text))] if unclosed else [])]):
        if end > done:
            yield max(start, done), end
            done = end


def _paired(text: str) -> tuple[list[Span], re.Match[str] | None]:
    """The closed sections, and the first opening tag that has no end."""
    closed: list[Span] = []
    waiting: dict[str, list[re.Match[str]]] = {}
    for tag in _TAG.finditer(text):
        if text[tag.start() - 1 : tag.start()] == "`" == text[tag.end() : tag.end() + 1]:
            continue
        openings = waiting.setdefault(tag[2].lower(), [])
        if not tag[1]:
            openings.append(tag)
        elif openings:
            closed.append((openings.pop().start(), tag.end()))
    meant = (tag for openings in waiting.values() for tag in openings if not _is_only_mentioned(tag))
    return closed, min(meant, key=lambda tag: tag.start(), default=None)


def _is_only_mentioned(tag: re.Match[str]) -> bool:
    """Whether a tag is just a type, as in Key<Private>, or a word in a sentence. Our own tag starts a line."""
    before = tag.string[max(0, tag.start() - 80) : tag.start()].rpartition("\n")[2].strip()
    if tag[2].lower() == "cortex-memory":
        return bool(before) or bool(_GOES_ON_AS_A_WORD.match(tag.string, tag.end()))
    is_in_a_sentence = bool(before) and not before.endswith((":", ".", "="))
    return tag[2].istitle() or (is_in_a_sentence and bool(_GOES_ON_AS_A_WORD.match(tag.string, tag.end())))

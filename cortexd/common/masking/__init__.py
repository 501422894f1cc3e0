"""Removes what must never be stored or logged: private sections, and secrets by their shape and by their place.

Invariants: masking twice equals masking once, lines keep their numbers, and time is linear in the text.
"""

from collections.abc import Iterator
from itertools import chain

from cortexd.common.masking import commands, copies, named, private, shapes, tables
from cortexd.common.masking.values import MASK, Span

__all__ = ["MASK", "VERSION", "mask_secrets", "scrub", "secrets_in"]

VERSION = 2
"""The version of the masking rules. Raising it has all files read again."""

_MAX_PASSES = 8


def scrub(text: str) -> str:
    """`text` without private sections, cortexd's own injected text, and secrets."""
    # Taking one thing out can join the text around it into another.
    for _ in range(_MAX_PASSES):
        before, text = text, mask_secrets(private.without_hidden_sections(text))
        if text == before:
            break
    return text


def mask_secrets(text: str) -> str:
    pieces, done = [], 0
    for start, end in _spans(text):
        pieces += [text[done:start], MASK, "\n" * text.count("\n", start, end)]
        done = end
    return "".join([*pieces, text[done:]])


def secrets_in(text: str) -> list[str]:
    """What `mask_secrets` would take out."""
    return [text[start:end] for start, end in _spans(text)]


def _spans(text: str) -> Iterator[Span]:
    """The spans of all secrets in order, with overlapping ones joined."""
    found = chain(_found(text), _found_in_strings(text))
    low = high = 0
    for start, end in sorted(span for span in found if text[span[0] : span[1]].replace(MASK, "").strip()):
        if start >= high:
            yield from [(low, high)] if high else ()
            low = start
        high = max(high, end)
    yield from [(low, high)] if high else ()


def _found(text: str) -> Iterator[Span]:
    text = copies.without_margins(text)
    return chain(shapes.spans(text), named.spans(text), commands.spans(text), tables.spans(text))


def _found_in_strings(text: str) -> Iterator[Span]:
    for (done, last), string in copies.escaped_strings(text):
        for start, end in sorted(set(_found(string))):
            if (at := text.find(string[start:end], done, last)) >= 0:
                yield at, (done := at + end - start)

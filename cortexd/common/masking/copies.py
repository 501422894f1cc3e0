"""Undoes what copying adds to text (margins of diffs and listings, JSON escapes), so that secrets are found."""

from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.common.masking.values import Span

_WIDE_SPACE = regex("[\u00a0\u2000-\u200a\u202f\u3000]")
_MARGIN = regex(
    r"\n(?:\+(?![-+=])|[ \t]*+(?:(?:> ?)++|(?:#|//|\$) |\d{1,6}(?:→|\t))|[\w./-]{1,200}+:\d{1,6}:(?![\d@]))"
)
_STRING = regex(r'"(?<!\\")((?:[^"\\\n]++|\\.)*+)"')
_ESCAPE = regex(r'\\(["\\n])')


def without_margins(text: str) -> str:
    """Replaces line numbers and diff or quote marks by spaces, so that each character keeps its offset."""
    text = text if text.isascii() else _WIDE_SPACE.sub(" ", text)
    return _MARGIN.sub(lambda margin: "\n".ljust(len(margin[0])), f"\n{text}")[1:]


def escaped_strings(text: str) -> Iterator[tuple[Span, str]]:
    """The JSON strings that hold escaped quotes or lines, each with its span and its unescaped text."""
    for string in _STRING.finditer(text) if '\\"' in text or "\\n" in text else ():
        if '\\"' in string[1] or "\\n" in string[1].removesuffix("\\n"):
            yield string.span(1), _ESCAPE.sub(lambda escape: escape[1].replace("n", "\n"), string[1])

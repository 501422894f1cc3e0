"""Text as it was before it was copied: out of a page, a diff, a listing or a quotation, or into a JSON string."""

import re
from collections.abc import Iterator

from cortexd.common.masking.values import Span

_WIDE_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_MARGIN = re.compile(
    r"\n(?:\+(?![-+=])|[ \t]*+(?:(?:> ?)++|(?:#|//|\$) |\d{1,6}(?:→|\t))|[\w./-]{1,200}+:\d{1,6}:(?![\d@]))"
)
_STRING = re.compile(r'"(?<!\\")((?:[^"\\\n]++|\\.)*+)"')
_ESCAPE = re.compile(r'\\(["\\n])')


def without_margins(text: str) -> str:
    """With plain spaces in their place, so that each character keeps its offset."""
    text = text if text.isascii() else _WIDE_SPACE.sub(" ", text)
    return _MARGIN.sub(lambda margin: "\n".ljust(len(margin[0])), f"\n{text}")[1:]


def escaped_strings(text: str) -> Iterator[tuple[Span, str]]:
    """Those with quotes or lines in them, each with its place and its text."""
    for string in _STRING.finditer(text) if '\\"' in text or "\\n" in text else ():
        if '\\"' in string[1] or "\\n" in string[1].removesuffix("\\n"):
            yield string.span(1), _ESCAPE.sub(lambda escape: escape[1].replace("n", "\n"), string[1])

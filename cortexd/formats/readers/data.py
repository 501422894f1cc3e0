"""JSON, YAML and XML, as they are written. In the first two, the keys above a passage are its heading.

Nothing is parsed, so comments and line numbers stay, a broken file is still read, and no alias is expanded.
"""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

from cortexd.common.lazy_regex import regex
from cortexd.formats.readers.headings import trail_of
from cortexd.text.chunking import CODE_CUTS, MAX_PASSAGE_CHARS, PROSE_CUTS, after
from cortexd.text.noise import is_minified
from cortexd.text.outline import Outline, Reader, SkipFileError, TextSection, collapse_spaces

_DEEPEST = 5
_MAX_MINIFIED_CHARS = 100_000
# With the comments above it, which are about it.
_ENTRY = regex(
    r"^(?:[ \t]*+\#.*+\n){0,30}+(?P<indent>[ \t]*+(?:- )?)[\"']?(?P<key>[^\s\"'#:{}\[\]][^\n\"':]{0,80}+)[\"']?[ ]?:",
    re.MULTILINE,
)
_ESCAPE = regex(r"\\\\|\\/|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-f]{4}", re.IGNORECASE)
_STAYS_ESCAPED = regex(r'["\\\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_PUNCTUATION = regex(r"\\[nrt\"]|[\"{}\[\]]")
_CUTS = (*CODE_CUTS[:2], after(r"[}\]],[ \t]*+\n|\n(?=[ \t]*+- )"), after(r"\n"), after(r"[}\]],"), *PROSE_CUTS[2:])


def _unescaped(text: str) -> str:
    """Text with its JSON escapes written as characters, since no search would find the escapes."""

    def character(escape: re.Match[str]) -> str:
        meant = json.loads(f'"{escape[0].lower()}"')
        return escape[0] if _STAYS_ESCAPED.match(meant) else meant

    return _ESCAPE.sub(character, text)


def _sections(text: str, start: int, end: int, keys: tuple[str, ...], indent: int) -> Iterator[TextSection]:
    """Makes a section of each entry that needs several passages. Short entries stay together."""
    entries = [entry for entry in _ENTRY.finditer(text, start, end) if len(entry["indent"]) > indent]
    if entries and len(keys) < _DEEPEST:
        indent = min(len(entry["indent"]) for entry in entries)
        outermost = [(entry.start(), entry["key"].strip()) for entry in entries if len(entry["indent"]) == indent]
        for (first, key), (last, _) in pairwise([*outermost, (end, "")]):
            if last - first > MAX_PASSAGE_CHARS:
                if text[start:first].count(":") > bool(keys):  # or a lone key or bracket would be a passage
                    yield TextSection(start, first, trail_of(keys))
                    start = first
                yield from _sections(text, start, last, (*keys, key), indent)
                start = last
    yield TextSection(start, end, trail_of(keys))


def _outline(text: str) -> Outline:
    if len(text) > _MAX_MINIFIED_CHARS and is_minified(text):
        raise SkipFileError("minified data")
    return Outline(list(_sections(text, 0, len(text), (), -1)))


def _plain(text: str) -> str:
    return collapse_spaces(_PUNCTUATION.sub(" ", text))


JSON = Reader("json/2", "code", _CUTS, _outline, _plain, _unescaped)
YAML = Reader("yaml/2", "code", _CUTS, _outline)
XML = Reader("xml/1", "code", (*CODE_CUTS[:3], after(r"</(?:item|entry)>"), after(r"</[\w:-]+>"), *PROSE_CUTS[2:]))

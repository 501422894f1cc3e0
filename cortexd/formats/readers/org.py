"""Org files: the header's title, date and tags, and headings."""

import re
from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.formats.readers.headings import Heading, sections_under, tags_in
from cortexd.text import note_dates
from cortexd.text.chunking import PROSE_CUTS
from cortexd.text.outline import Outline, Reader, collapse_spaces

_HEADING = regex(r"^(\*{1,20}) +(\S.*)", re.MULTILINE)  # a block must escape such a line
_OWN_TAGS = regex(r"\s:[\w@#%:]+:$")
_KEYWORD = regex(r"^#\+(\w+):[ \t]*(.*)", re.MULTILINE)
_LINK = regex(r"\[\[(?:[^\[\]\n]{0,1000}+\]\[)?([^\[\]\n]{0,1000}+)\]\]")
_MARKUP = regex(r"^(?:\*+ |[ \t]*+(?:#\+\w+:?|:(?:properties|end|logbook):|:id:.*))", re.MULTILINE | re.IGNORECASE)


def _plain(text: str) -> str:
    return collapse_spaces(_LINK.sub(r"\1", _MARKUP.sub("", text)))


def _headings(text: str) -> Iterator[Heading]:
    for found in _HEADING.finditer(text):
        yield Heading(found.start(), found.end(), len(found[1]), _OWN_TAGS.sub("", _plain(found[2][:1000])))


def _outline(text: str) -> Outline:
    headings = list(_headings(text))
    header = text[: headings[0].start] if headings else text
    fields = {name.lower(): value.strip() for name, value in _KEYWORD.findall(header)}
    written = note_dates.of_value(fields.get("date", "")) or note_dates.of_header(header)
    sections = sections_under(text, headings, 0, _plain(fields.get("title", "")), written)
    return Outline(sections, tags_in(re.split("[: ]", fields.get("filetags", ""))))


ORG = Reader("org/1", "document", PROSE_CUTS, _outline, _plain)

"""AsciiDoc: the header's date and tags, and headings."""

import re
from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.formats.readers.headings import Heading, sections_under, tags_in
from cortexd.text import note_dates
from cortexd.text.chunking import PROSE_CUTS
from cortexd.text.outline import Outline, Reader, collapse_spaces

_STRUCTURE = regex(r"^(?:(?P<fence>-{4,}|\.{4,}|/{4,}|\+{4,}|```)\w*[ \t]*$|(?P<marks>={1,6}) +(?P<title>\S.*))", re.M)
_HEADER = regex(r"^= .*\n((?:.+\n?){0,50})", re.MULTILINE)
_ATTRIBUTE = regex(r"^:([\w-]+):[ \t]*(.*)", re.MULTILINE)
_MARKUP = regex(r"^(?:={1,6} |[-=.*_+/]{4,}+$|\|===|\[[^\[\]\n]{0,200}\]$)|`|\*\*", re.MULTILINE)


def _plain(text: str) -> str:
    return collapse_spaces(_MARKUP.sub("", text))


def _headings(text: str) -> Iterator[Heading]:
    fence = None
    for found in _STRUCTURE.finditer(text):
        if found["fence"] and fence in (None, found["fence"]):
            fence = None if fence else found["fence"]
        elif not fence:
            yield Heading(found.start(), found.end(), len(found["marks"]), _plain(found["title"][:1000]))


def _outline(text: str) -> Outline:
    header = found[1] if (found := _HEADER.search(text, 0, 5000)) else ""
    fields = dict(_ATTRIBUTE.findall(header))
    # Under the title stand the author, and then a line with the version and its date.
    revision = " ".join(_ATTRIBUTE.sub("", header).split("\n")[:2]).strip()
    written = note_dates.of_value(fields.get("revdate") or fields.get("date") or revision) or note_dates.of_header(text)
    return Outline(sections_under(text, _headings(text), written=written), tags_in(fields.get("tags")))


ASCIIDOC = Reader("asciidoc/1", "document", PROSE_CUTS, _outline, _plain)

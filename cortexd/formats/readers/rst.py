"""reStructuredText: headings, and the text without its markup."""

import re
from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.formats.readers.headings import Heading, sections_under
from cortexd.text import note_dates
from cortexd.text.chunking import PROSE_CUTS
from cortexd.text.outline import Outline, Reader, collapse_spaces

_MARK = r"[-=~^\"'`#*+_:.]"
_TITLE = regex(
    rf"(?:(?<=\n\n)|\A|(?<=\A\n))(?:(?P<over>{_MARK})(?P=over){{2,}}+[ \t]*+\n[ ]{{0,80}}+)?"
    rf"(?P<title>\S.{{0,200}}+)\n(?P<rule>(?P<under>{_MARK})(?P=under)++)[ \t]*+$",
    re.MULTILINE,
)
_REFERENCE = regex(r"(?::[\w:.+-]{1,40}:)?`[~!]?([^`<\n]{1,300}+)(?:<[^`>\n]{0,1000}+>)?`_{0,2}")
_MARKUP = regex(
    rf"^[ \t]*+(?:\.\. _.*+|\.\. [\w:-]{{1,40}}::|(?P<mark>{_MARK})(?P=mark){{2,}}+[ \t]*+$|[-=+ ]{{4,}}+$)|\*\*|``",
    re.MULTILINE,
)


def plain(text: str) -> str:
    return collapse_spaces(_REFERENCE.sub(r"\1", _MARKUP.sub("", text)))


def _headings(text: str) -> Iterator[Heading]:
    levels: dict[tuple[str | None, str], int] = {}  # a style gets its level from where it first appears
    for match in _TITLE.finditer(text):
        if len(match["rule"]) >= min(4, len(match["title"].rstrip())):
            level = levels.setdefault((match["over"], match["under"]), len(levels) + 1)
            yield Heading(match.start(), match.end(), level, plain(match["title"]))


def _outline(text: str) -> Outline:
    return Outline(sections_under(text, _headings(text), written=note_dates.of_header(text)))


RST = Reader("rst/2", "document", PROSE_CUTS, _outline, plain)

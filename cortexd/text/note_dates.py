"""The day on which a note was written, as note-taking tools put it into its name, folders or header. No I/O."""

import re
from contextlib import suppress
from itertools import islice

from cortexd.common.dates import find_day, parse_period
from cortexd.common.errors import CortexError
from cortexd.common.lazy_regex import regex

DATE_FIELDS = ("date", "created", "datecreated", "createdat", "creationdate", "pubdate", "publishdate", "published")
"""The names that a header gives the date, by rank, without spaces, hyphens and underscores."""

# A day, with a time of day as Zettelkasten, Denote and org-roam add it.
_COMPACT = regex(r"(?<![a-z\d])((?:19|20)\d\d)(\d\d)(\d\d)(?:t?[0-2]\d[0-5]\d(?:[0-5]\d)?z?)?(?![a-z\d])", re.I)
# 2024/03/05.md, 2024/03-March/05 Tuesday.md, 2024-03/5.md and 2024/03/05/call.md.
_IN_FOLDERS = regex(
    r"/(?P<year>(?:19|20)\d\d)[-/](?:(?P=year)-)?(?:(?P<number>\d\d?)(?:[-_ ][^\W\d]{3,9})?|(?P<name>[a-z]{3,9}))"
    r"[-/](?P<day>\d\d?)(?:/[^/]+|(?:[-_ ](?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day)?)?\.\w+)$",
    re.IGNORECASE,
)
_EPOCH = regex(r"(1\d{9})(?:\d{3})?")
_HEADER_LINE = regex(
    r"^(?:#\+|:|- )?\**(?:date|created(?:[-_ ]at)?|revdate)\**::?\**[ \t]+(.{6,60})$", re.IGNORECASE | re.MULTILINE
)
_HEADER_LINES = 8


def _day_in(text: str) -> int | None:
    day = find_day(text) or find_day(_COMPACT.sub(r"\1-\2-\3", text))
    return day.start if day else None


def of_path(path: str, top: str) -> int | None:
    """The day in a file's name, or else in its folder's. That of `top`, the mined folder, is rather a copy's."""
    folder, _, name = path.rpartition("/")
    if day := _day_in(name):
        return day
    if found := _IN_FOLDERS.search(path):
        return _day_in(f"{found['year']}-{found['number'] or found['name']}-{found['day']}")
    return _day_in(folder.rpartition("/")[2]) if len(folder) > len(top) else None


def of_value(value: str) -> int | None:
    """The moment in a header's field. Without a year it would be relative to whenever the file is mined."""
    if epoch := _EPOCH.fullmatch(value):
        return int(epoch[1])
    with suppress(CortexError):
        return parse_period(value, 0).start if re.search(r"\d{4}", value) else None
    return _day_in(value)


def of_header(text: str) -> int | None:
    """The date in a line such as `Created: …` or `#+date: …` at the top. Several make a log, and no header."""
    if not (header := _HEADER_LINE.search("\n".join(text[:2000].split("\n")[:_HEADER_LINES]))):
        return None
    days = {_day_in(line[1]) for line in islice(_HEADER_LINE.finditer(text), 5)} - {None}
    return of_value(header[1].strip()) if len(days) <= 1 else None

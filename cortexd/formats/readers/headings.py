"""Turns headings into sections, for any format that has them."""

from collections.abc import Iterable
from typing import NamedTuple

from cortexd.common.dates import find_day
from cortexd.common.limits import MAX_NAME_CHARS, MAX_TAGS
from cortexd.text.outline import HEADING_JOINT, TextSection


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    title: str


def trail_of(names: Iterable[str]) -> str:
    titles = list(dict.fromkeys(filter(None, names)))
    return HEADING_JOINT.join(titles if len(titles) <= 3 else [titles[0], *titles[-2:]])


def tags_in(value: object) -> list[str]:
    """The tags in a header's field: a list, or names with commas between them."""
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    tags = (item.strip(" #").lower()[:MAX_NAME_CHARS] for item in items if isinstance(item, str))
    return [tag for tag in dict.fromkeys(tags) if tag and tag.isprintable()][:MAX_TAGS]


def sections_under(
    text: str, headings: Iterable[Heading], body: int = 0, title: str = "", written: int | None = None
) -> list[TextSection]:
    """The sections that headings make. `body` is the end of the front matter, which gave `title` and `written`."""
    trail = [(0, title, written)]
    sections: list[TextSection] = []
    start = 0

    def close(end: int) -> None:
        sections.append(TextSection(start, end, trail_of(name for _, name, _ in trail), trail[-1][2]))

    for heading in headings:
        # A heading with nothing under it joins the next section, if that is a part of it.
        if text[body : heading.start].strip() or trail[-1][0] >= heading.level:
            close(heading.start)
            start = heading.start
        trail = [entry for entry in trail if entry[0] < heading.level]
        day = find_day(heading.title)
        trail.append((heading.level, heading.title, day.start if day else trail[-1][2]))
        body = heading.end
    close(len(text))
    return sections

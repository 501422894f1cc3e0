"""Markdown: front matter, headings, and the text without its markup."""

import html
import re
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import yaml

from cortexd.common.dates import find_day, parse_period
from cortexd.common.errors import CortexError
from cortexd.common.limits import MAX_NAME_CHARS, MAX_TAGS
from cortexd.formats.readers.dialogue import in_turns
from cortexd.formats.readers.headings import Heading, sections_under
from cortexd.text.chunking import PROSE_CUTS
from cortexd.text.outline import Outline, Reader, collapse_spaces

_FRONT_MATTER = re.compile(r"\s{0,20}---[ \t]*\n(.{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_STRUCTURE = re.compile(
    r"^(?:[ \t]*+(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)(?P<info>.*)"
    r"|[ ]{0,3}(?P<hashes>\#{1,6})[ \t\xa0](?P<title>.*)"
    r"|(?:(?<=\n\n)|\A|(?<=\A\n))(?P<underlined>\w.{0,200}+)\n(?P<rule>={3,}|-{3,})[ \t]*$)",
    re.MULTILINE,
)
_LINK = re.compile(r"!?\[((?:[^\[\]\n]|\\[\[\]]){0,300}+)\]\([^)\s]{0,1000}+(?: \"[^\"\n]{0,200}\")?\)")
# Each of these starts with a literal, which lets the regex engine skip ahead quickly.
_LINE_MARKUP = re.compile(r"\n[ \t]*+(?:\#{1,6} |`{3,}+\w*|~{3,}+\w*|[-=|: ]{3,}+$)", re.MULTILINE)
_TAG = re.compile(r"</?(?:a|b|i|p|br|div|em|img|span|strong|sub|sup|details|summary)\b[^<>\n]{0,300}>")
_ENTITY = re.compile(r"&#?\w{1,8};")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def plain(text: str) -> str:
    unlinked = _LINK.sub(itemgetter(1), text) if "](" in text else text
    unmarked = _TAG.sub("", _LINE_MARKUP.sub("\n", f"\n{unlinked}")).replace("**", "").replace("`", "")
    return collapse_spaces(_ESCAPE.sub(itemgetter(1), _ENTITY.sub(_entity, unmarked)))


def _entity(match: re.Match[str]) -> str:
    character = html.unescape(match[0])
    return character if character.isprintable() else " "


def outline(text: str) -> Outline:
    # Front matter stays in the text: its description and keywords are worth finding.
    fields, body = _front_matter(text)
    title = fields.get("title")
    written = _date(fields.get("date") or fields.get("created"))
    name = " ".join(title.split()) if isinstance(title, str) else ""
    return Outline(sections_under(text, _headings(text, body), body, name, written), _tags(fields.get("tags")))


def _headings(text: str, start: int) -> Iterator[Heading]:
    fence = ""
    for match in _STRUCTURE.finditer(text, start):
        if match["fence"]:
            if not fence:
                fence = match["fence"]
            elif match["fence"].startswith(fence) and not match["info"].strip():
                fence = ""
        elif not fence:
            level = len(match["hashes"]) if match["hashes"] else 1 + match["rule"].startswith("-")
            title = (match["title"] or match["underlined"] or "")[:1000]
            yield Heading(match.start(), match.end(), level, plain(re.sub(r" #+$", "", title.rstrip())))


def _front_matter(text: str) -> tuple[dict[str, Any], int]:
    """The fields, and where their block ends. A block that is not YAML is just text."""
    match = _FRONT_MATTER.match(text)
    try:
        # BaseLoader leaves every value a string: `title: No` is no boolean.
        fields = yaml.load(match[1], yaml.BaseLoader) if match else None
    except (yaml.YAMLError, RecursionError):
        return {}, 0
    if match is None or not isinstance(fields, dict):
        return {}, 0
    return {str(name).lower(): value for name, value in fields.items()}, match.end()


def _date(value: object) -> int | None:
    # Without a year it would be a date relative to whenever the file is mined.
    if not isinstance(value, str) or not re.search(r"\d{4}", value):
        return None
    try:
        return parse_period(value, 0).start
    except CortexError:
        day = find_day(value)
        return day.start if day else None


def _tags(value: object) -> list[str]:
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    tags = (item.strip(" #").lower()[:MAX_NAME_CHARS] for item in items if isinstance(item, str))
    return [tag for tag in dict.fromkeys(tags) if tag and tag.isprintable()][:MAX_TAGS]


MARKDOWN = Reader("markdown/2", "document", PROSE_CUTS, lambda text: in_turns(text, outline(text)), plain)

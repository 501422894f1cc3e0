"""Markdown: front matter, headings, and the text without its markup."""

import html
import re
import tomllib
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import yaml

from cortexd.common.lazy_regex import regex
from cortexd.formats.readers.dialogue import in_turns
from cortexd.formats.readers.headings import Heading, sections_under, tags_in
from cortexd.text import note_dates
from cortexd.text.chunking import PROSE_CUTS
from cortexd.text.outline import Outline, Reader, collapse_spaces

_FRONT_MATTER = regex(r"\s{0,20}---[ \t]*\n(.{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_TOML_FRONT_MATTER = regex(r"\s{0,20}\+{3}[ \t]*\n(.{0,20000}?)\n\+{3}[ \t]*(?:\n|\Z)", re.DOTALL)
_STRUCTURE = regex(
    r"^(?:[ \t]*+(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)(?P<info>.*)"
    r"|[ ]{0,3}(?P<hashes>\#{1,6})[ \t\xa0](?P<title>.*)"
    r"|(?:(?<=\n\n)|\A|(?<=\A\n))(?P<underlined>\w.{0,200}+)\n(?P<rule>={3,}|-{3,})[ \t]*$)",
    re.MULTILINE,
)
_LINK = regex(r"!?\[((?:[^\[\]\n]|\\[\[\]]){0,300}+)\]\([^)\s]{0,1000}+(?: \"[^\"\n]{0,200}\")?\)")
# Each of these starts with a literal, which lets the regex engine skip ahead quickly.
_LINE_MARKUP = regex(r"\n[ \t]*+(?:\#{1,6} |`{3,}+\w*|~{3,}+\w*|[-=|: ]{3,}+$)", re.MULTILINE)
_TAG = regex(r"</?(?:a|b|i|p|br|div|em|img|span|strong|sub|sup|details|summary)\b[^<>\n]{0,300}>")
_SUPERSCRIPT = regex(r"<sup>(?=[-−+]?\d)")
_ENTITY = regex(r"&#?\w{1,8};")
_ESCAPE = regex(r"\\([!-/:-@\[-`{-~])")


def plain(text: str) -> str:
    unlinked = _LINK.sub(itemgetter(1), text) if "](" in text else text
    unlinked = _SUPERSCRIPT.sub("^", unlinked)
    unmarked = _TAG.sub("", _LINE_MARKUP.sub("\n", f"\n{unlinked}")).replace("**", "").replace("`", "")
    return collapse_spaces(_ESCAPE.sub(itemgetter(1), _ENTITY.sub(_entity, unmarked)))


def _entity(match: re.Match[str]) -> str:
    character = html.unescape(match[0])
    return character if character.isprintable() else " "


def outline(text: str) -> Outline:
    # Front matter stays in the text: its description and keywords are worth finding.
    fields, body = _front_matter(text)
    title = fields.get("title")
    dates = (note_dates.of_value(str(fields[name])) for name in note_dates.DATE_FIELDS if name in fields)
    written = next(filter(None, dates), None) or note_dates.of_header(text[body:])
    name = " ".join(title.split()) if isinstance(title, str) else ""
    return Outline(sections_under(text, _headings(text, body), body, name, written), tags_in(fields.get("tags")))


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
    """The fields, and where their block ends. A block that is not YAML or TOML is just text."""
    as_yaml = _FRONT_MATTER.match(text)
    if not (match := as_yaml or _TOML_FRONT_MATTER.match(text)):
        return {}, 0
    try:
        # BaseLoader leaves every value a string: `title: No` is no boolean.
        fields = yaml.load(match[1], yaml.BaseLoader) if as_yaml else tomllib.loads(match[1])
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}, 0
    if not isinstance(fields, dict):
        return {}, 0
    return {re.sub("[-_ ]", "", str(name).lower()): value for name, value in fields.items()}, match.end()


MARKDOWN = Reader("markdown/3", "document", PROSE_CUTS, lambda text: in_turns(text, outline(text)), plain)

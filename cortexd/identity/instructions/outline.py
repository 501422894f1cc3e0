"""Cuts an instruction file into sections, and those into the smallest pieces that can be moved out alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal

from cortexd.common.cleaning import clean
from cortexd.common.lazy_regex import regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Shape = Literal["prose", "item", "step", "code", "columns", "row", "rule", "other"]

_SHAPES: dict[str, Shape] = {
    "paragraph_open": "prose",
    "blockquote_open": "prose",
    "fence": "code",
    "code_block": "code",
    "hr": "rule",
}
_CODE = regex(
    r"^[ \t]*+(`{3,}+|~{3,}+).*?(?:^[ \t]*+\1|\Z)|(`++)[^`\n]*+\2|<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE
)
_IMPORT = regex(r"(?<!\S)@((?:\\ |[^\s@])+)")
_FRONT_MATTER = regex(r"---\n(?:.*\n){0,200}?---\n")


@dataclass(eq=False)
class Piece:
    shape: Shape
    start: int
    end: int
    """The line after the piece and the blank lines that follow it."""
    group: int
    """A number that the items of one list, or the rows of one table, share."""
    text: str = ""
    is_hidden: bool = False
    """Whether masking would alter the piece, so that it can be neither stored nor put back."""


@dataclass
class InstructionSection:
    titles: tuple[str, ...]
    """The titles from the outermost heading to the section's own."""
    level: int
    start: int
    is_hidden: bool = False
    """Whether masking would alter one of its titles."""
    end: int = 0
    pieces: list[Piece] = field(default_factory=list)


def without_code(text: str) -> str:
    return _CODE.sub("…", text)


def imports_in(text: str) -> list[str]:
    found = _IMPORT.findall(without_code(re.sub(r"\r\n?", "\n", text))) if "@" in text else []
    return list(dict.fromkeys(name.replace("\\ ", " ").rstrip(".,;:!?)") for name in found))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # only when asked for, so that an idle daemon does not carry it

    return MarkdownIt("commonmark").enable("table").disable("inline")


def _starts(tokens: "list[Token]") -> Iterator[tuple[Shape, int, int]]:
    group = 0
    for token in tokens:
        if not token.map:
            continue
        group += token.level == 0
        if token.type == "list_item_open" and token.level == 1:
            yield ("step" if token.info else "item"), token.map[0], group
        elif token.type == "tr_open" and token.level == 2:
            yield "row", token.map[0], group
        elif token.level == 0 and not token.type.endswith(("list_open", "table_open", "heading_open")):
            yield _SHAPES.get(token.type, "other"), token.map[0], group


def sections_of(lines: list[str]) -> list[InstructionSection]:
    bare = [line.rstrip("\r\n").replace("\ufeff", "") + "\n" for line in lines]
    cleaned = clean("".join(bare)).split("\n")  # as a whole, since a private part can span sections
    hidden = {at for at, line in enumerate(bare) if [line[:-1]] != cleaned[at : at + 1]}
    front = _FRONT_MATTER.match("".join(bare[:202]))
    skipped = front[0].count("\n") if front else 0
    tokens = _parser().parse("\n" * skipped + "".join(bare[skipped:]))
    sections, trail = [InstructionSection((), 0, 0)], list[tuple[int, str, bool]]()
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            level = int(token.tag[1])
            trail = [entry for entry in trail if entry[0] < level]
            trail.append((level, tokens[at + 1].content, token.map[0] in hidden))
            sections[-1].end = token.map[0]
            titles = tuple(title for _, title, _ in trail)
            sections.append(InstructionSection(titles, level, token.map[0], any(entry[2] for entry in trail)))
    sections[-1].end = len(lines)

    remaining = iter(sections)
    section = next(remaining)
    for shape, start, group in _starts(tokens):
        while start >= section.end:
            section = next(remaining)
        if section.pieces:
            section.pieces[-1].end = start
        is_first_row = shape == "row" and not (section.pieces and section.pieces[-1].group == group)
        section.pieces.append(Piece("columns" if is_first_row else shape, start, section.end, group))
    for piece in (piece for section in sections for piece in section.pieces):
        piece.text = "".join(bare[piece.start : piece.end])
        piece.is_hidden = not hidden.isdisjoint(range(piece.start, piece.end))
    return sections

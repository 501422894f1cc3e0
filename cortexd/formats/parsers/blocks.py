"""What a parser gives back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Block(NamedTuple):
    """A paragraph, a heading, a list item or a table's row."""

    text: str
    level: int = 0
    """The level of a heading, or 0 for anything else."""
    line: int | None = None
    """Where the block starts in the file, or on its page."""
    page: int | None = None
    continues: bool = False
    """Whether the block follows the one before it without an empty line."""


class ParserProgress(NamedTuple):
    """How far the parser is. It also shows that the parser is alive."""

    done: int
    total: int


class PartialRead(NamedTuple):
    """Why a part of the file could not be read."""

    reason: str


Parsed = Iterator[Block | ParserProgress | PartialRead]


def squeezed(text: str) -> str:
    return " ".join(text.split())


def heading(title: str, level: int, line: int | None = None) -> Block:
    return Block(f"{'#' * level} {squeezed(title)}", level, line)


def row_text(names: Sequence[str], cells: Sequence[str]) -> str:
    """A row with each cell named by its column, so that it reads alone and a password column is masked."""
    padded = [*names, *[""] * (len(cells) - len(names))]
    pairs = zip(padded, map(squeezed, cells), strict=False)
    return " | ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def table(rows: Sequence[tuple[int | None, Sequence[str]]], *, has_header: bool) -> Iterator[Block]:
    """A block for each row. `rows` has each row's line and cells."""
    names: list[str] = []
    for number, (line, cells) in enumerate(rows):
        if text := row_text(names, cells):
            yield Block(text, line=line, continues=number > 0)
        if has_header and not number:
            names = [squeezed(cell)[:60] for cell in cells]

"""Parses CSV and TSV, with any delimiter."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from cortexd.formats.files import text_in
from cortexd.formats.parsers.blocks import Block, Parsed, row_text, squeezed
from cortexd.text.outline import unreadable

_DELIMITERS = "\t;,|"
_SAMPLED_ROWS, _SAMPLED_CHARS = 50, 500_000
_LONGEST_NAME = 60
_NAMED_DELIMITER = re.compile(r"\"?sep=(.)\"?[ \t]*(?=[\r\n])", re.IGNORECASE)
_VALUE = re.compile(r"[-+(]?[$€£]?[\d.,:/ -]*\d[%)]?|\S+@\S+\.\w+|\w+://.*")


def _rows(text: str, delimiter: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with its line."""
    lines = islice(io.StringIO(text, newline=""), first_line - 1, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = first_line
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield line, [squeezed(cell) for cell in cells]
        line = reader.line_num + first_line


def _regularity(text: str, delimiter: str) -> int:
    """How many of the first rows a delimiter splits evenly. csv.Sniffer fails on a title row."""
    widths = Counter(len(cells) for _, cells in islice(_rows(text, delimiter), _SAMPLED_ROWS) if len(cells) > 1)
    return max(widths.values(), default=0)


def _header_line(sample: list[tuple[int, list[str]]]) -> int | None:
    """The first row that is nearly as full as most are, if it holds names and not values."""
    filled = [sum(map(bool, cells)) for _, cells in sample]
    usual = sorted(filled)[len(filled) // 2]
    line, cells = next(row for row, count in zip(sample, filled, strict=True) if count >= max(2, usual * 0.6))
    values = [cell for cell in cells if len(cell) > _LONGEST_NAME or _VALUE.fullmatch(cell)]
    are_years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in values)
    return line if line != sample[-1][0] and (not values or (len(values) > 1 and are_years)) else None


def parse(file: BinaryIO, first_line: int = 1) -> Parsed:
    text = text_in(file.read()).replace("\0", "").rstrip("\x1a")
    csv.field_size_limit(len(text) + 1)
    if named := _NAMED_DELIMITER.match(text):
        delimiter, text = named[1], text[named.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text[:_SAMPLED_CHARS], candidate))
    try:
        sample = list(islice(_rows(text, delimiter), _SAMPLED_ROWS))
        has_columns = any(sum(map(bool, cells)) > 1 for _, cells in sample)
        header = _header_line(sample) if has_columns else None
        names = next((cells for line, cells in sample if line == header), [])
        for line, cells in _rows(text, delimiter, first_line):
            if line != header:
                yield Block(row_text(names if line > (header or 0) else [], cells), line=line, continues=True)
    except csv.Error as error:
        raise unreadable(f"it is not a table ({error})") from error

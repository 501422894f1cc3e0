"""The marked block that holds promoted rules. Lines that the user adds to it stay. No I/O."""

from cortexd.common.lazy_regex import regex
from cortexd.common.text_file import line_end, lines_of

BEGIN, END = "<!-- cortexd:rules:begin -->", "<!-- cortexd:rules:end -->"
_HEADING = "## Learned from errors"
_MARKER = regex(r"<!-- cortexd:([0-9a-f]{12}) -->")


def marker(rule_id: str) -> str:
    return f"<!-- cortexd:{rule_id} -->"


def rules_in(text: str) -> dict[str, str]:
    """Each rule's line, by its id."""
    return {found[1]: line.rstrip("\r\n") for line in lines_of(text) if (found := _MARKER.search(line))}


def words_in(line: str) -> str:
    """A rule's line without its bullet and its marker."""
    return _MARKER.sub("", line).strip().removeprefix("- ").strip()


def appended(text: str, lines: list[str]) -> str:
    """`text` with these lines added after a blank one. A missing last line end stays missing, for `without`."""
    end = line_end(text)
    addition = end.join(lines)
    if not text or text.endswith(("\n", "\r")):
        return text + end * bool(text) + addition + end
    return text + 2 * end + addition


def without(text: str, first: int, last: int) -> str:
    """The inverse of `appended`, for these lines."""
    lines = lines_of(text)
    above, below = lines[:first], lines[last + 1 :]
    if above and not above[-1].strip() and not (below and below[0].strip()):
        above.pop()
    if above and not lines[last].endswith(("\n", "\r")):
        above[-1] = above[-1].rstrip("\r\n")
    return "".join([*above, *below])


def _bounds(lines: list[str]) -> tuple[int, int] | None:
    """The first and last line of the last whole block. A marker without its partner is just a comment."""
    bare = [line.strip() for line in lines]
    last = max((at for at, line in enumerate(bare) if line == END), default=0)
    first = max((at for at, line in enumerate(bare[:last]) if line == BEGIN), default=None)
    return None if first is None else (first, last)


def with_rule(text: str, rule: str, place: int | None = None) -> str:
    """`text` with a rule added to its block. `place` is the line that the rule once had."""
    lines = lines_of(text)
    if not (bounds := _bounds(lines)):
        return appended(text, [BEGIN, _HEADING, rule, END])
    lines.insert(place if place and bounds[0] + 1 < place < bounds[1] else bounds[1], rule + line_end(text))
    return "".join(lines)


def line_of(text: str, rule_id: str) -> int:
    return next(at for at, line in enumerate(lines_of(text)) if marker(rule_id) in line)


def reworded(text: str, rule_id: str, rule: str) -> str:
    return text.replace(rules_in(text)[rule_id], rule, 1)


def without_rule(text: str, rule_id: str) -> str:
    lines = lines_of(text)
    del lines[line_of(text, rule_id)]
    bounds = _bounds(lines)
    if bounds and {line.strip() for line in lines[bounds[0] + 1 : bounds[1]]} <= {"", _HEADING}:
        return without("".join(lines), *bounds)
    return "".join(lines)

"""Small pieces of the messages that people read."""

TYPE_CHECKING = False  # `search` loads this file, and must not pay for `collections`
if TYPE_CHECKING:
    from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}es" if noun.endswith("x") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def noun_of(kind: str) -> str:
    return "diary entry" if kind == "diary" else kind


def track_record(worked: int, tried: int) -> str:
    return f"worked {worked:,} of {counted(tried, 'time')}" if tried else "not tried yet"


def first_few(names: "Sequence[str]", maximum: int = 10) -> str:
    return ", ".join(names[:maximum]) + (" and more" if len(names) > maximum else "")


def excerpt(text: str, maximum: int) -> str:
    """`text` as one line of at most `maximum` characters."""
    flat = " ".join(text.split())
    return flat if len(flat) <= maximum else flat[: maximum - 1].rstrip() + "…"


def backticks(text: str, *, at_least: int) -> str:
    """A run of backticks that is longer than any in `text`."""
    ticks = "`" * at_least
    while ticks in text:
        ticks += "`"
    return ticks


def code_span(text: str) -> str:
    """`text` as a Markdown code span, whatever backticks it holds."""
    ticks, padding = backticks(text, at_least=1), " " * ("`" in text)
    return f"{ticks}{padding}{text}{padding}{ticks}"

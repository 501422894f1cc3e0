"""Small pieces of the messages that people read."""

TYPE_CHECKING = False  # `search` loads this file, and must not pay for `collections`
if TYPE_CHECKING:
    from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def first_few(names: "Sequence[str]", most: int = 10) -> str:
    return ", ".join(names[:most]) + (" and more" if len(names) > most else "")


def excerpt(text: str, most: int) -> str:
    """One line of at most so many characters."""
    flat = " ".join(text.split())
    return flat if len(flat) <= most else flat[: most - 1].rstrip() + "…"


def backticks(text: str, *, at_least: int) -> str:
    """A run that is longer than any in the text."""
    ticks = "`" * at_least
    while ticks in text:
        ticks += "`"
    return ticks


def code_span(text: str) -> str:
    """In Markdown, whatever backticks it holds."""
    ticks, padding = backticks(text, at_least=1), " " * ("`" in text)
    return f"{ticks}{padding}{text}{padding}{ticks}"

"""Makes text fit to store. The parser's process loads this too, so it imports little. No I/O."""

from cortexd.common.lazy_regex import regex
from cortexd.common.masking import scrub

_CONTROL = regex(r"[\x00-\x08\x0b\x0e-\x1f\x7f\ufeff](?:(?<=\x1b)\[[0-9;]{0,30}[A-Za-z])?")
_SURROGATE = regex(r"[\ud800-\udfff]")


def with_one_line_end(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def storable(text: str) -> str:
    """Valid Unicode with one kind of line end and no control characters."""
    text = with_one_line_end(text).replace("\f", " ")
    return _SURROGATE.sub("\ufffd", _CONTROL.sub("", text))


def clean(text: str) -> str:
    """Text as it may be stored: nothing in it is secret or private."""
    return scrub(storable(text))


def clean_name(text: str) -> str:
    """Cleans the name of a wing, room or tag. Raises ValueError if nothing is left of it."""
    name = clean(text).replace("\n", " ").strip()
    if not name:
        raise ValueError("it is empty")
    return name


def clean_tags(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name.lower() for name in names))

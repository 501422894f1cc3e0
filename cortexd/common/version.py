"""The program's version."""

__version__ = "0.18.0"


def is_older(version: str, than: str = __version__) -> bool:
    def numbers(text: str) -> list[int]:
        return [int(part) for part in text.split(".") if part.isdecimal()]

    return numbers(version) < numbers(than)

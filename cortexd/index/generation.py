"""The location of one generation of the vector index. Each rebuild starts a new generation."""

from typing import NamedTuple


class Collection(NamedTuple):
    """A collection on a Chroma server."""

    url: str
    name: str


class Generation(NamedTuple):
    folder: str
    """The index folder. It holds only its seal if the vectors are in a `collection`."""
    collection: Collection | None

"""What a search is asked for."""

from dataclasses import dataclass, field

from cortexd.index.vectors import Vectors
from cortexd.store.drawers import Filters
from cortexd.wire import Layer


@dataclass(frozen=True)
class SearchRequest:
    text: str
    filters: Filters
    limit: int = 10
    budget: int | None = None
    min_score: float = 0.0
    explain: bool = False
    min_cosine: float = -1.0
    """A passage below this cosine is left out, unless it holds an identifier from the query or has no vector."""
    min_cosine_in_files: float = -1.0
    fold: bool = True
    marks: bool = False
    orders_turns: bool = False
    """Whether hits from conversations are ordered by their part in them, and not by their own match alone."""
    rivals: frozenset[Layer] = frozenset()
    """Layers that are searched in other palaces, so that the router weighs this search as a part of that."""
    embedded: dict[tuple[str, str], Vectors] = field(default_factory=dict, compare=False)
    """The query's vectors by model and text, so that it is embedded once however many palaces search it."""

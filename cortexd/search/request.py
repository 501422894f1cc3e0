"""What a search is asked for."""

from dataclasses import dataclass, field

from cortexd.index.vectors import Vectors
from cortexd.store.drawers import Filters
from cortexd.wire import Layer


@dataclass(frozen=True)
class Request:
    text: str
    filters: Filters
    limit: int = 10
    budget: int | None = None
    min_score: float = 0.0
    explain: bool = False
    min_cosine: float = -1.0
    """Below it a passage is left out, unless it holds an identifier from the query or awaits its vector."""
    min_cosine_in_files: float = -1.0
    fold: bool = True
    marks: bool = False
    rivals: frozenset[Layer] = frozenset()
    """Layers that are searched elsewhere, so that the router weighs this search as a part of that one."""
    embedded: dict[tuple[str, str], Vectors] = field(default_factory=dict, compare=False)
    """Its wordings' vectors by model and text, so that it is embedded once wherever it is searched."""

"""The socket's objects as the REST routes spell them: in camelCase, with an id for each edge. No I/O."""

import re
from collections.abc import Mapping
from typing import Any

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.phrases import excerpt

_RENAMED = {"stale": "isStale", "timestamp": "createdAt"}
_TITLE_CHARS = 80
_OF_A_HIT = ("score", "explain", "text", "marks")


def to_rest(value: Any) -> Any:
    if isinstance(value, list):
        return [to_rest(item) for item in value]
    if not isinstance(value, dict):
        return value
    # Made from its ends, an id outlives an undo, a rollback and an export.
    named = {"id": "{from_id}-{type}-{to_id}".format_map(value)} if "from_id" in value else {}
    return named | {_camel_case(name): item if name == "metadata" else to_rest(item) for name, item in value.items()}


def _camel_case(name: str) -> str:
    return _RENAMED.get(name) or re.sub(r"_(.)", lambda found: found[1].upper(), name)


def ends_of(edge_id: str) -> list[str]:
    """The origin, type and target that an edge's id stands for."""
    if len(parts := edge_id.split("-")) != 3 or not all(parts):
        raise CortexError("not_found", f"There is no edge {edge_id[:100]!r}. GET /api/graph lists them.")
    return parts


def passage(drawer: Mapping[str, Any]) -> dict[str, Any]:
    """A drawer that is no memory, with the fields that every node has."""
    title = drawer["heading"] or excerpt(drawer["text"], _TITLE_CHARS)
    return {**drawer, "title": title, "content": drawer["text"], "metadata": {}}


def found_node(hit: wire.Hit) -> dict[str, Any]:
    if "memory" not in hit:
        return passage(hit)
    return {**hit["memory"], **{name: value for name, value in hit.items() if name in _OF_A_HIT}}

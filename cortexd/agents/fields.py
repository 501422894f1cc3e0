"""Reads the fields of an agent's JSON. Agents change their formats unannounced, so no field's type is trusted."""

from cortexd.common import quick_json
from cortexd.common.limits import MAX_PATH_CHARS

TYPE_CHECKING = False  # hooks load this file, and must not pay for `typing`
if TYPE_CHECKING:
    from typing import Any

Record = dict[str, "Any"]


def record_in(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def json_record_in(value: object) -> Record:
    """A record that may have come as JSON text."""
    try:
        return record_in(quick_json.loads(value.encode(errors="replace")) if isinstance(value, str) else value)
    except (ValueError, RecursionError):
        return {}


def records_in(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_in(value: object) -> str:
    return value if isinstance(value, str) else ""


def name_in(value: object) -> str | None:
    return text_in(value)[:200].encode(errors="replace").decode() or None


def path_in(value: object) -> str | None:
    path = text_in(value)
    is_usable = path.startswith("/") and "\0" not in path and len(path) <= MAX_PATH_CHARS
    return path.encode(errors="replace").decode() if is_usable else None


def picked(record: object, names: tuple[str, ...], max_chars: int) -> Record:
    """The named texts and true flags. A long text loses its end: any other cut could drop a <private> tag."""
    found = {name: record_in(record).get(name) for name in names}
    texts = {name: value[:max_chars] for name, value in found.items() if isinstance(value, str)}
    return {**texts, **{name: value for name, value in found.items() if value is True}}


def is_headless(entrypoint: object) -> bool:
    """Whether a program started the agent, going by the entry point that the agent reports."""
    name = text_in(entrypoint)
    return name.startswith("sdk-") or name in ("mcp", "exec") or "github-action" in name

"""A method's result, cut down to what is worth an agent's tokens. No I/O."""

import json
from typing import Any

from cortexd.common.limits import MAX_TOOL_RESULT_CHARS
from cortexd.common.masking import mask_secrets

_BOOKKEEPING = frozenset(
    "accessed_at accesses copies conversation freshness importance metadata mode titled tokens".split()
)
_ALWAYS_SHOWN = ("results", "matches", "facts", "current", "accepted")
_ID_CHARS = 12
_WHOLE_PASSAGE_CHARS = 2000
_SHORTENED = "Shortened to fit. Ask for less, or for one id."


def _lean(value: Any, most_items: int, most_chars: int) -> Any:
    if isinstance(value, list):
        return [_lean(item, most_items, most_chars) for item in value[:most_items]]
    if isinstance(value, dict):
        return {
            name: _lean(item, most_items, most_chars)
            for name, item in value.items()
            if name in _ALWAYS_SHOWN or not (name in _BOOKKEEPING or item is False or item in (None, "", []))
        }
    return f"{value[:most_chars]}…" if isinstance(value, str) and len(value) > most_chars else value


def _masked(value: Any) -> Any:
    """An upgrade leaves a suspected secret in what a person stored on purpose."""
    if isinstance(value, list):
        return [*map(_masked, value)]
    if isinstance(value, dict):
        return {name: _masked(item) for name, item in value.items()}
    return mask_secrets(value) if isinstance(value, str) and len(value) > _ID_CHARS else value


def as_text(result: dict[str, Any]) -> str:
    """One JSON object. Long texts are cut before results are dropped, and the worst results go first."""
    result = _masked(result)
    most_items = most_chars = MAX_TOOL_RESULT_CHARS
    while True:
        text = json.dumps(_lean(result, most_items, most_chars), ensure_ascii=False, separators=(",", ":"))
        # In bytes, since a character of Chinese costs as many tokens as three or four of English.
        if len(encoded := text.encode(errors="replace")) <= MAX_TOOL_RESULT_CHARS:
            return encoded.decode()
        result = {**result, "notices": [_SHORTENED]}
        if most_chars > _WHOLE_PASSAGE_CHARS or most_items == 1:
            most_chars //= 2
        else:
            most_items = min(most_items, 256) * 3 // 4

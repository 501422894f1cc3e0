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


def _lean(value: Any, max_items: int, max_chars: int) -> Any:
    if isinstance(value, list):
        return [_lean(item, max_items, max_chars) for item in value[:max_items]]
    if isinstance(value, dict):
        return {
            name: _lean(item, max_items, max_chars)
            for name, item in value.items()
            if name in _ALWAYS_SHOWN or not (name in _BOOKKEEPING or item is False or item in (None, "", []))
        }
    return f"{value[:max_chars]}…" if isinstance(value, str) and len(value) > max_chars else value


def _masked(value: Any) -> Any:
    """A result with its secrets masked. An upgrade leaves them in what a person stored on purpose."""
    if isinstance(value, list):
        return [*map(_masked, value)]
    if isinstance(value, dict):
        return {name: _masked(item) for name, item in value.items()}
    return mask_secrets(value) if isinstance(value, str) and len(value) > _ID_CHARS else value


def as_text(result: dict[str, Any]) -> str:
    """A result as one JSON object. Long texts are cut before results are dropped, and the worst go first."""
    result = _masked(result)
    max_items = max_chars = MAX_TOOL_RESULT_CHARS
    while True:
        text = json.dumps(_lean(result, max_items, max_chars), ensure_ascii=False, separators=(",", ":"))
        # In bytes, since a character of Chinese costs as many tokens as three or four of English.
        if len(encoded := text.encode(errors="replace")) <= MAX_TOOL_RESULT_CHARS:
            return encoded.decode()
        result = {**result, "notices": [_SHORTENED]}
        if max_chars > _WHOLE_PASSAGE_CHARS or max_items == 1:
            max_chars //= 2
        else:
            max_items = min(max_items, 256) * 3 // 4

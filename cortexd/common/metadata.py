"""The JSON object that a program may keep with a memory or a link. No I/O."""

import json
import math
from typing import Any

from cortexd.common import limits
from cortexd.common.cleaning import clean
from cortexd.common.masking import MASK


class TooLargeError(ValueError):
    pass


def clean_metadata(value: object) -> dict[str, Any]:
    """Metadata with its secrets masked. Raises ValueError for what cannot be stored."""
    if not isinstance(value, dict):
        raise ValueError("it should be an object")
    _check_size(value)
    cleaned: dict[str, Any] = _cleaned("", value, limits.MAX_METADATA_DEPTH)
    _check_size(cleaned)  # a mask can be longer than its secret
    return cleaned


def as_json(metadata: object) -> str:
    return json.dumps(metadata, ensure_ascii=False, separators=(",", ":"))


def _check_size(metadata: object) -> None:
    try:
        size = len(as_json(metadata))
    except RecursionError as error:
        raise _too_deep() from error
    if size > limits.MAX_METADATA_CHARS:
        raise TooLargeError(f"it has {size:,} characters as JSON, and the limit is {limits.MAX_METADATA_CHARS:,}")


def _too_deep() -> TooLargeError:
    return TooLargeError(f"it is nested over {limits.MAX_METADATA_DEPTH} levels deep")


def _cleaned(label: str, value: object, levels_left: int) -> Any:
    if isinstance(value, dict | list) and not levels_left:
        raise _too_deep()
    if isinstance(value, dict):
        pairs = zip(map(clean, value), value.values(), strict=True)
        return {key: _cleaned(key, item, levels_left - 1) for key, item in pairs}
    if isinstance(value, list):
        return [_cleaned(label, item, levels_left - 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("JSON has no NaN or infinity")
    if isinstance(value, str):
        value = clean(value)
    # Often only its key tells that a value is a secret.
    beside_its_key = f'{label}: "{value}"'
    return value if clean(beside_its_key) == beside_its_key else MASK

"""JSON for the hook and for `search`.

Importing `json` takes most of the time that Python needs to start, since it imports `re`.
So this calls the C code behind it. On anything unusual, a change in that private module included, `json` takes over.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Rules:
    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(content: bytes) -> "Any":
    """Parses JSON, and forgives control characters and broken bytes in a string."""
    try:
        from _json import make_scanner

        text = content.decode("utf-8", "replace").rstrip(" \t\r\n")
        value, end = make_scanner(_Rules)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        pass
    import json

    return json.loads(content.decode(json.detect_encoding(content), "replace"), strict=False)


def dumps(value: object) -> bytes:
    """Encodes JSON as UTF-8. A lone surrogate is escaped."""
    try:
        from _json import encode_basestring, make_encoder

        text = "".join(make_encoder(None, repr, encode_basestring, None, ": ", ", ", False, False, True)(value, 0))
    except Exception:
        import json

        text = json.dumps(value, ensure_ascii=False)
    return text.encode("utf-8", "backslashreplace")

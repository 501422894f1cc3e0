"""Whether an edit may be quoted. Its lines may stand in a private section, or under a secret's name."""

import os
from contextlib import suppress

from cortexd.common.masking import secrets_in
from cortexd.common.masking.files import holds_credentials
from cortexd.common.masking.private import has_hidden_section

_MAX_BYTES = 2**21


def may_quote(path: str, new_text: str, folder: str | None = None) -> bool:
    """Whether `new_text` is safe to store, judged by the edited file as it now is."""
    if holds_credentials(path):
        return False
    content = _content_of(os.path.join(folder or "/", path))
    if has_hidden_section(content):
        return False
    words = new_text.strip(" \"'…")
    return not (words and any(secret in words or words in secret for secret in secrets_in(content)))


def _content_of(path: str) -> str:
    with suppress(OSError, ValueError):
        # A pipe would never answer, and closing a database would drop the locks on it.
        if os.path.isfile(path) and not path.endswith((".db", "-wal", "-shm", ".lock")):
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read(_MAX_BYTES).replace("\0", "")
    return ""

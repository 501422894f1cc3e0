"""Keeps an export from overwriting any file but an earlier export."""

import os

from cortexd.common.errors import CortexError
from cortexd.common.paths import printable

_OPENING = b'{"type": "cortexd-export"'


def check_replaceable(path: str) -> None:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(len(_OPENING)) in (b"", _OPENING):
                return
    if os.path.lexists(path):
        raise CortexError("conflict", f"{printable(path)} exists and is no earlier export. Choose another file name.")

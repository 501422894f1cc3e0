"""An index folder is sealed between writes, with the size of each file.

No seal means that a write was cut short. A file that has shrunk since would open well and answer wrongly.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SEAL = "seal.json"


@contextmanager
def unsealed(folder: str) -> Iterator[None]:
    seal = Path(folder, _SEAL)
    seal.unlink(missing_ok=True)
    yield
    files = (path for pattern in ("*.sqlite3", "*/*") for path in Path(folder).glob(pattern))
    seal.write_text(json.dumps({str(path.relative_to(folder)): path.stat().st_size for path in files}))


def is_intact(folder: str) -> bool:
    try:
        sizes = json.loads(Path(folder, _SEAL).read_bytes())
        return all(Path(folder, name).stat().st_size >= size for name, size in sizes.items())
    except (OSError, ValueError, AttributeError, TypeError):
        return False

"""Which folder under index/ is the current one.

A folder serves one model. One that is in doubt is never opened again: a new one is filled instead.
"""

import glob
import json
import os
import secrets
import shutil
from typing import Any

from cortexd.common.settings import Embedding
from cortexd.index import seal
from cortexd.store import drawers
from cortexd.store.store import Store, get_meta, set_meta

INDEX_FORMAT = 1

_MIN_REMOVALS_BEFORE_REBUILD = 5000


def _choice(settings: Embedding) -> str:
    return f"{settings.backend}:{settings.model}"


class Generations:
    def __init__(self, store: Store, root: str) -> None:
        self._store = store
        self._root = root

    def _record(self) -> dict[str, Any]:
        with self._store.read() as db:
            return dict(json.loads(get_meta(db, "index") or "{}"))

    def _intact_folder(self, record: dict[str, Any]) -> str | None:
        if record.get("format") != INDEX_FORMAT:
            return None
        folder = os.path.join(self._root, record["folder"])
        return folder if seal.is_intact(folder) else None

    def reusable(self, model_key: str) -> str | None:
        record = self._record()
        return self._intact_folder(record) if record.get("model") == model_key else None

    def discard_if_outdated(self, settings: Embedding) -> None:
        """Without waiting for a worker, so that `pending` is true from the first moment."""
        record = self._record()
        if not (self._intact_folder(record) and record["configured"] == _choice(settings)):
            self.discard()

    def discard(self) -> None:
        """Give up the current folder, and queue every drawer for the next."""
        with self._store.write() as db:
            db.execute("DELETE FROM meta WHERE name IN ('index', 'index_removals')")
            db.execute("DELETE FROM index_queue")
            db.execute("""
                INSERT INTO index_queue (drawer, source, priority)
                SELECT drawers.key, source, timestamp FROM drawers JOIN documents ON documents.key = document""")

    def remove_all(self) -> None:
        """Only while no worker has one open."""
        self.discard()
        if os.path.isfile(self._root):
            os.unlink(self._root)
        for folder in glob.glob(os.path.join(glob.escape(self._root), "*")):  # index/ itself may be a link
            shutil.rmtree(folder, ignore_errors=True)

    def start(self, model_key: str, settings: Embedding) -> str:
        self.remove_all()
        name = secrets.token_hex(4)
        folder = os.path.join(self._root, name)
        os.makedirs(folder)
        record = {"format": INDEX_FORMAT, "configured": _choice(settings), "model": model_key, "folder": name}
        with self._store.write() as db:
            set_meta(db, "index", json.dumps(record))
        return folder

    def is_bloated(self) -> bool:
        """Chroma frees nothing on a delete, so only a rebuild takes the space back."""
        with self._store.read() as db:
            removals = int(get_meta(db, "index_removals") or 0)
            return removals > _MIN_REMOVALS_BEFORE_REBUILD and removals > drawers.count(db)

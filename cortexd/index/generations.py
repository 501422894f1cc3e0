"""Which folder under index/, and which collection on a server, is the current one. A small palace has neither.

Each serves one model. One that is in doubt is never opened again: a new one is filled instead.
"""

import glob
import json
import os
import secrets
import shutil
from typing import Any

from cortexd.common.paths import PalacePaths
from cortexd.common.settings import EmbeddingSettings, IndexSettings
from cortexd.index import queue, seal, server_collections
from cortexd.index.generation import Collection, Generation
from cortexd.store import drawers
from cortexd.store.store import Store, get_meta, set_meta

INDEX_FORMAT = 1

_MIN_REMOVALS_BEFORE_REBUILD = 5000


def _choice(settings: EmbeddingSettings) -> str:
    return f"{settings.backend}:{settings.model}"


class Generations:
    def __init__(self, store: Store, paths: PalacePaths) -> None:
        self._store = store
        self._paths = paths
        self._root = paths.index

    def _record(self) -> dict[str, Any]:
        with self._store.read() as db:
            return dict(json.loads(get_meta(db, "index") or "{}"))

    def _generation(self, name: str, url: str) -> Generation:
        return Generation(os.path.join(self._root, name), Collection(url, f"cortexd-{name}") if url else None)

    def _is_usable(self, record: dict[str, Any], index: IndexSettings) -> bool:
        if record.get("format") != INDEX_FORMAT or record.get("url", "") != index.url:
            return False
        if not record["folder"]:
            return not index.url
        generation = self._generation(record["folder"], index.url)
        is_ours = not index.url or generation.collection in server_collections.load(self._paths)
        return is_ours and self.needs_chroma(index) and seal.is_intact(generation.folder)

    def needs_chroma(self, index: IndexSettings) -> bool:
        with self._store.read() as db:
            return bool(index.url) or drawers.count(db) > index.scan_limit

    def current(self, model_key: str, settings: EmbeddingSettings, index: IndexSettings) -> Generation | None:
        """The generation in use, if it is intact and of this model. If not, it is removed and all is queued anew."""
        record = self._record()
        if record.get("model") == model_key and self._is_usable(record, index):
            generation = self._generation(record["folder"], index.url) if record["folder"] else None
            server_collections.drop_all(self._paths, but=generation.collection if generation else None)
            return generation
        self.remove_all()
        record = {"format": INDEX_FORMAT, "configured": _choice(settings), "model": model_key, "folder": "", "url": ""}
        with self._store.write() as db:
            set_meta(db, "index", json.dumps(record))
        return None

    def create(self, url: str) -> Generation:
        """Starts an empty generation for a palace that has none, and queues for it what is embedded."""
        self._delete_folders()
        name = secrets.token_hex(8)
        generation = self._generation(name, url)
        os.makedirs(generation.folder)
        if generation.collection:
            with seal.unsealed(generation.folder):
                server_collections.add(self._paths, generation.collection)
        with self._store.write() as db:
            set_meta(db, "index", json.dumps(self._record() | {"folder": name, "url": url}))
            queue.mark_the_rest_unflushed(db)
        return generation

    def discard_if_outdated(self, settings: EmbeddingSettings, index: IndexSettings) -> None:
        """Discards an index of another model before a worker runs, so that `pending` is right from the start."""
        record = self._record()
        if not (self._is_usable(record, index) and record["configured"] == _choice(settings)):
            self.discard()

    def discard(self) -> None:
        """Give up the current folder, and queue every drawer for the next."""
        with self._store.write() as db:
            db.execute("DELETE FROM meta WHERE name IN ('index', 'index_removals')")
            queue.mark_all_pending(db)

    def remove_all(self) -> None:
        """Deletes every generation. No worker may have one open."""
        self.discard()
        self._delete_folders()
        server_collections.drop_all(self._paths)

    def _delete_folders(self) -> None:
        if os.path.isfile(self._root):
            os.unlink(self._root)
        for folder in glob.glob(os.path.join(glob.escape(self._root), "*")):  # index/ itself may be a link
            shutil.rmtree(folder, ignore_errors=True)

    def is_bloated(self) -> bool:
        """Whether so much was deleted that a rebuild pays. Chroma frees nothing on a delete."""
        with self._store.read() as db:
            removals = int(get_meta(db, "index_removals") or 0)
            return removals > _MIN_REMOVALS_BEFORE_REBUILD and removals > drawers.count(db)

"""Which folder under index/, and which collection on a server, is the current one.

Each serves one model. One that is in doubt is never opened again: a new one is filled instead.
"""

import glob
import json
import os
import secrets
import shutil
from typing import Any

from cortexd.common.paths import PalacePaths
from cortexd.common.settings import EmbeddingSettings
from cortexd.index import seal, server_collections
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

    def _intact(self, record: dict[str, Any], url: str) -> Generation | None:
        if record.get("format") != INDEX_FORMAT or record.get("url", "") != url:
            return None
        generation = self._generation(record["folder"], url)
        is_ours = not url or generation.collection in server_collections.load(self._paths)
        return generation if is_ours and seal.is_intact(generation.folder) else None

    def current(self, model_key: str, settings: EmbeddingSettings, url: str) -> Generation:
        """The generation in use, if it is intact and of this model, or else a new and empty one."""
        record = self._record()
        if record.get("model") == model_key and (generation := self._intact(record, url)):
            server_collections.drop_all(self._paths, but=generation.collection)
            return generation
        return self._start(model_key, settings, url)

    def discard_if_outdated(self, settings: EmbeddingSettings, url: str) -> None:
        """Discards an index of another model before a worker runs, so that `pending` is right from the start."""
        record = self._record()
        if not (self._intact(record, url) and record["configured"] == _choice(settings)):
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
        """Deletes every generation. No worker may have one open."""
        self.discard()
        if os.path.isfile(self._root):
            os.unlink(self._root)
        for folder in glob.glob(os.path.join(glob.escape(self._root), "*")):  # index/ itself may be a link
            shutil.rmtree(folder, ignore_errors=True)
        server_collections.drop_all(self._paths)

    def _start(self, model_key: str, settings: EmbeddingSettings, url: str) -> Generation:
        self.remove_all()
        name = secrets.token_hex(8)
        generation = self._generation(name, url)
        os.makedirs(generation.folder)
        if generation.collection:
            with seal.unsealed(generation.folder):
                server_collections.add(self._paths, generation.collection)
        record = {"format": INDEX_FORMAT, "configured": _choice(settings), "model": model_key, "folder": name}
        with self._store.write() as db:
            set_meta(db, "index", json.dumps(record | {"url": url}))
        return generation

    def is_bloated(self) -> bool:
        """Whether so much was deleted that a rebuild pays. Chroma frees nothing on a delete."""
        with self._store.read() as db:
            removals = int(get_meta(db, "index_removals") or 0)
            return removals > _MIN_REMOVALS_BEFORE_REBUILD and removals > drawers.count(db)

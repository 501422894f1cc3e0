"""The parts of an open palace, wired together."""

import shutil
import sqlite3
import time
from collections.abc import Callable

from cortexd.common.paths import Places
from cortexd.common.settings import Settings
from cortexd.evolution import learning
from cortexd.index.indexer import Indexer
from cortexd.layers.sharing import Sharing
from cortexd.memories import derived
from cortexd.mining.miner import Miner
from cortexd.mining.save import Work
from cortexd.search.searcher import Searcher
from cortexd.store import drafts, drawers
from cortexd.store.accesses import Accesses
from cortexd.store.backups.repository import Shelf
from cortexd.store.store import Clock, Store


class Palace:
    def __init__(
        self,
        places: Places,
        settings: Settings,
        clock: Clock = time.time,
        backups: Shelf | None = None,
        sharing: Sharing | None = None,
    ) -> None:
        self.places = places
        self.settings = settings
        self.sharing = sharing or Sharing()
        self.backups = backups or Shelf(places.backups, clock)
        self.backups.clear_draft()
        drafts.recover(places)
        shutil.rmtree(places.import_scratch, ignore_errors=True)
        self.store = Store(places, self.backups, clock)
        self.opened_at = self.store.now()
        self.accesses = Accesses(self.store)
        self.indexer = Indexer(self.store, places, settings, self.sharing.workers)
        self.miner = Miner(self.store, places, settings.mining, self._learn)
        self.searcher = Searcher(self.store, self.indexer, settings.search, self.sharing.traffic)
        self.on_sources_changed: Callable[[bool], None] = lambda _catch_up: None
        """Called after a decision on what to mine. The argument asks for watched sources to be rescanned."""

    def _learn(self, db: sqlite3.Connection, work: Work) -> int:
        derived.retract(db, derived.memories_from(db, derived.Disowned.of(drawers.by_keys(db, work.rewound).values())))
        return learning.from_transcript(db, work, self.places, self.settings.evolution, self.store.now())

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.indexer.configure(settings)
        self.miner.settings = settings.mining
        self.searcher.settings = settings.search

    def close(self) -> None:
        self.miner.stop()
        self.indexer.stop()
        self.accesses.save()
        self.store.close()

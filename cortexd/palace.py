"""The parts of an open palace, wired together."""

import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial

from cortexd import wire
from cortexd.common.paths import Places
from cortexd.common.progress import Caller
from cortexd.common.settings import Settings
from cortexd.index.indexer import Indexer
from cortexd.index.worker_pool import Workers
from cortexd.mining.miner import Miner
from cortexd.mining.save import Work
from cortexd.search.priority import Traffic
from cortexd.search.searcher import Searcher
from cortexd.store import drafts
from cortexd.store.accesses import Accesses
from cortexd.store.backups.repository import Shelf
from cortexd.store.store import Clock, Store
from cortexd.transcripts.steps import Sighting

LOADING_MODEL = "getting the model"


@dataclass
class Sharing:
    workers: Workers = field(default_factory=Workers)
    traffic: Traffic = field(default_factory=Traffic)
    dmn_turn: threading.Lock = field(default_factory=threading.Lock)
    is_remote: bool = False
    """Whether its user's folders are on another machine."""
    manuals: Callable[[str], Sequence["Palace"]] = lambda _wing: ()
    """Further palaces that may bear on the prompts of a wing."""
    learn_elsewhere: Callable[[Sighting], wire.Observed] | None = None


class Palace:
    def __init__(
        self,
        places: Places,
        settings: Settings,
        learn: Callable[["Palace", sqlite3.Connection, Work], int],
        clock: Clock = time.time,
        backups: Shelf | None = None,
        sharing: Sharing | None = None,
    ) -> None:
        """`learn` is called with each newly mined part of a transcript, and returns how many fixes it learned."""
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
        self.miner = Miner(self.store, places, settings.mining, partial(learn, self))
        self.searcher = Searcher(self.store, self.indexer, settings.search, self.sharing.traffic)
        self.on_sources_changed: Callable[[bool], None] = lambda _catch_up: None
        """Called after a decision on what to mine. The argument asks for watched sources to be rescanned."""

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


def await_vectors(palace: Palace, caller: Caller, source_keys: Collection[int] | None) -> int:
    """Until these sources' passages are indexed, or cannot be, or the caller has left. Returns how many are not."""
    indexer, most = palace.indexer, 0
    with indexer.hurried() if caller.is_waiting() else nullcontext():
        while (left := indexer.pending(source_keys)) and caller.is_waiting():
            most = max(most, left)
            state = indexer.await_progress(0.2)
            if indexer.is_stuck():
                break
            if state == "ready":
                caller.progress("embedding", most - left, most)
            else:
                caller.progress(LOADING_MODEL, 0, 0)
    return left


def keyword_only_notice(palace: Palace) -> str:
    what = "New passages are found" if palace.indexer.status()["state"] == "ready" else "Search works"
    return f"{what} by keyword only. {palace.indexer.why_not_ready()}"

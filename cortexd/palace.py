"""The parts of an open palace, wired together."""

import shutil
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial

from cortexd import wire
from cortexd.common.paths import PalacePaths
from cortexd.common.progress import Caller
from cortexd.common.settings import Settings
from cortexd.index.indexer import Indexer
from cortexd.index.worker_pool import WorkerPool
from cortexd.mining.miner import Miner
from cortexd.mining.save import MinedTurns
from cortexd.search.priority import SearchPriority
from cortexd.search.searcher import Searcher
from cortexd.store import drafts
from cortexd.store.accesses import AccessCounter
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.store import Clock, Store
from cortexd.transcripts.steps import ObservedStep
from cortexd.transcripts.turns import TranscriptTurn

LOADING_MODEL = "getting the model"
_PROMPTS_KEPT = 50


@dataclass
class SharedServices:
    workers: WorkerPool = field(default_factory=WorkerPool)
    priority: SearchPriority = field(default_factory=SearchPriority)
    dmn_lock: threading.Lock = field(default_factory=threading.Lock)
    is_remote: bool = False
    """Whether the folders of the palace's user are on another machine."""
    manuals: Callable[[str], Sequence["Palace"]] = lambda _wing: ()
    """Further palaces that may bear on the prompts of a wing."""
    learn_elsewhere: Callable[[ObservedStep], wire.Observed] | None = None


class Palace:
    def __init__(
        self,
        paths: PalacePaths,
        settings: Settings,
        learn: Callable[["Palace", sqlite3.Connection, MinedTurns], int],
        clock: Clock = time.time,
        backups: BackupRepository | None = None,
        sharing: SharedServices | None = None,
    ) -> None:
        """`learn` is called with each newly mined part of a transcript, and returns how many fixes it learned."""
        self.paths = paths
        self.settings = settings
        self.sharing = sharing or SharedServices()
        self.backups = backups or BackupRepository(paths.backups, clock)
        self.backups.clear_draft()
        drafts.recover(paths)
        shutil.rmtree(paths.import_scratch, ignore_errors=True)
        self.store = Store(paths, self.backups, clock)
        self.opened_at = self.store.now()
        self.accesses = AccessCounter(self.store)
        self.indexer = Indexer(self.store, paths, settings, self.sharing.workers)
        self.miner = Miner(self.store, paths, settings.mining, partial(learn, self))
        self.searcher = Searcher(self.store, self.indexer, settings.search, self.sharing.priority)
        self.prompts: deque[tuple[str, TranscriptTurn]] = deque(maxlen=_PROMPTS_KEPT)
        """The last typed prompts with their wings, which an agent may cite before any transcript has them."""
        self.on_sources_changed: Callable[[bool], None] = lambda _catch_up: None
        """Called after the sources or pauses changed. Its argument asks for watched sources to be rescanned."""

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
    """Waits until these sources are indexed, indexing is stuck or the caller has left. Returns what is left."""
    indexer, maximum = palace.indexer, 0
    with indexer.urgent() if caller.is_waiting() else nullcontext():
        while (left := indexer.pending(source_keys)) and caller.is_waiting():
            maximum = max(maximum, left)
            state = indexer.await_progress(0.2)
            if indexer.is_stuck():
                break
            if state == "ready":
                caller.progress("embedding", maximum - left, maximum)
            else:
                caller.progress(LOADING_MODEL, 0, 0)
    return left


def keyword_only_notice(palace: Palace) -> str:
    what = "New passages are found" if palace.indexer.status()["state"] == "ready" else "Search works"
    return f"{what} by keyword only. {palace.indexer.why_not_ready()}"

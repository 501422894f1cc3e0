"""The index worker's process: it holds the model and, if needed, Chroma, either of which can crash or hang."""

import importlib
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

import numpy as np

from cortexd.common import heap
from cortexd.common.errors import CortexError
from cortexd.index import embedders
from cortexd.index.vectors import Vectors

if TYPE_CHECKING:
    from cortexd.index.chroma import ChromaIndex
    from cortexd.index.generation import Generation

_REST_AFTER_SECONDS = 2


class _Service:
    def __init__(self, embedder: embedders.Embedder) -> None:
        self._embedder = embedder
        self._pools: dict[int, ThreadPoolExecutor] = {}
        self._begun: dict[str, Future[Vectors]] = {}
        self._was_called = threading.Event()
        self._indexes: dict[int, ChromaIndex] = {}
        """The open indexes, by the number of their lease."""

    def embed(self, texts: list[str], threads: int, ahead: Sequence[str] = ()) -> Vectors:
        """Embeds `texts`, and starts on `ahead` for the next call, so that no core waits during a write."""
        if threads == 0:
            return np.stack([self._embedder.embed(text) for text in texts])
        if threads not in self._pools:
            self._pools[threads] = ThreadPoolExecutor(threads, initializer=_yield_to_queries)
        begun, submit = self._begun, self._pools[threads].submit
        wanted = dict.fromkeys([*sorted(texts, key=len, reverse=True), *ahead])
        for text in begun.keys() - wanted.keys():
            begun[text].cancel()
        tasks = {text: begun.get(text) or submit(self._embedder.embed, text) for text in wanted}
        self._begun = {text: tasks[text] for text in ahead}
        return np.stack([tasks[text].result() for text in texts])

    def embed_query(self, text: str) -> bytes:
        return self._embedder.embed(text).tobytes()  # bytes are quicker to pickle than an array

    def load_chroma(self) -> None:
        importlib.import_module("cortexd.index.chroma")

    def _open(self, borrower: int, generation: "Generation") -> None:
        from cortexd.index.chroma import ChromaIndex

        self._indexes[borrower] = ChromaIndex(generation)

    def _answer(self, borrower: int, name: str, arguments: tuple[Any, ...]) -> Any:
        if name == "open":
            return self._open(borrower, *arguments)
        if name == "close":
            return self._indexes.pop(borrower).close() if borrower in self._indexes else None
        needs_no_index = name in ("embed", "embed_query", "load_chroma")
        return getattr(self if needs_no_index else self._indexes[borrower], name)(*arguments)

    def rest_after_work(self) -> None:
        """Gives memory back whenever the calls have paused."""
        while self._was_called.wait():
            while self._was_called.is_set():
                self._was_called.clear()
                time.sleep(_REST_AFTER_SECONDS)
            self._begun = {}
            self._embedder.rest()
            heap.trim()

    def serve(self, channel: Connection, threads: int) -> None:
        """Starts threads that take turns at reading a call, so that none is handed from one to another."""
        receiving, sending = threading.Lock(), threading.Lock()

        def answer_calls() -> None:
            while True:
                with receiving:
                    number, *call = channel.recv()
                self._was_called.set()
                try:
                    reply: tuple[str, Any] = ("ok", self._answer(*call))
                except Exception as error:
                    reply = ("failed", f"{type(error).__name__}: {error}"[:300])
                with sending:
                    channel.send((number, *reply))

        for _ in range(threads):
            threading.Thread(target=answer_calls, daemon=True).start()


def _yield_to_queries() -> None:
    if sys.platform == "linux":  # elsewhere niceness is the whole process's, not one thread's
        os.nice(10)


def _exit_with_daemon() -> None:
    """Ends the worker when the daemon ends, which closes the other end of stdin."""
    os.read(0, 1)
    os._exit(0)


def main() -> None:
    heap.share_among_threads()
    # A terminal or a service manager signals the whole group; the daemon decides when we stop.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_exit_with_daemon, daemon=True).start()
    bulk, quick = (Connection(int(descriptor)) for descriptor in sys.argv[1:])
    settings = bulk.recv()
    try:
        embedder = embedders.load(settings, lambda: bulk.send(("fetching", None)))
    except CortexError as error:
        bulk.send(("failed", error.message))
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]:.200}"
        advice = "Check embedding.model and the network, then run `cortex init`."
        bulk.send(("failed", f"The model {settings.model} could not be loaded ({cause}). {advice}"))
    else:
        bulk.send(("ok", embedder.key))
        service = _Service(embedder)
        threading.excepthook = lambda _: os._exit(1)
        service.serve(quick, threads=2)  # a search embeds two wordings of its question
        service.serve(bulk, threads=1)
        service.rest_after_work()


if __name__ == "__main__":
    try:
        main()
    except (EOFError, ConnectionError):
        os._exit(0)

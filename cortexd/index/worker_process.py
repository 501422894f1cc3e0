"""The daemon's side of the index worker."""

import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from cortexd.common.errors import CortexError
from cortexd.common.settings import EmbeddingSettings

STOPPED = "The index worker stopped."

_TOO_SLOW = "The index worker did not answer in time."
_QUICK_SECONDS = 10
_BULK_SECONDS = 300
_MODEL_SECONDS = 3600  # a large model on a slow line

_ENVIRONMENT = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",  # ONNX Runtime starts its own on import, before any call can turn it off
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
    "TOKENIZERS_PARALLELISM": "false",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class WorkerError(Exception):
    """The worker crashed, hung or reported a failure."""


Reply = Callable[[], Any]
"""Waits for a call's result, and returns it."""


class Channel:
    """Calls into the worker. Each has a number, so that several can be under way."""

    def __init__(self, connection: Connection, seconds: float, kill: Callable[[], None]) -> None:
        self.connection = connection
        self._kill = kill
        self._seconds = seconds
        self._sending = threading.Lock()
        self._numbers = itertools.count()
        self._under_way: dict[int, Future[Any]] = {}

    def begin(self, borrower: int, name: str, *arguments: object) -> Reply:
        answer: Future[Any] = Future()
        # A worker that hangs stops reading too, and then its socket fills up.
        if not self._sending.acquire(timeout=self._seconds):
            raise self._give_up()
        try:
            self._under_way[number := next(self._numbers)] = answer
            self.connection.send((number, borrower, name, arguments))
        except OSError as error:
            raise WorkerError(STOPPED) from error
        finally:
            self._sending.release()

        def reply() -> Any:
            try:
                return answer.result(self._seconds)
            except TimeoutError:
                raise self._give_up() from None

        return reply

    def _give_up(self) -> WorkerError:
        self._kill()
        return WorkerError(_TOO_SLOW)

    def hand_out_replies(self) -> None:
        """Runs until the worker ends."""
        with suppress(OSError, EOFError):
            while True:
                self._hand_out(*self.connection.recv())
        with self._sending:
            self.connection.close()
            for answer in self._under_way.values():
                answer.set_exception(WorkerError(STOPPED))

    def _hand_out(self, number: int, outcome: str, value: object) -> None:
        answer = self._under_way.pop(number)
        if outcome == "failed":
            answer.set_exception(WorkerError(f"The index worker failed ({value})."))
        else:
            answer.set_result(value)


class WorkerProcess:
    """The running worker. It has two channels, so that a query never queues behind bulk work."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        (bulk, their_bulk), (quick, their_quick) = Pipe(), Pipe()
        descriptors = [their_bulk.fileno(), their_quick.fileno()]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("CHROMA_", "NOTIFY_"))}
        with their_bulk, their_quick:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "cortexd.index.worker", *map(str, descriptors)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=descriptors,
                env=inherited | _ENVIRONMENT,
            )
        self.pid = self._process.pid
        self.bulk = Channel(bulk, _BULK_SECONDS, self.kill)
        self.quick = Channel(quick, _QUICK_SECONDS, self.kill)
        self.fetching: Future[None] = Future()
        self.model: Future[str] = Future()
        """The model's key, once it is loaded."""
        with suppress(OSError):  # the thread below finds that it has stopped
            bulk.send(settings)
        threading.Thread(target=self._load_model, name="bulk replies", daemon=True).start()
        threading.Thread(target=self.quick.hand_out_replies, name="quick replies", daemon=True).start()

    def _load_model(self) -> None:
        try:
            while (news := self._news_of_the_model())[0] == "fetching":
                if not self.fetching.done():
                    self.fetching.set_result(None)
            if news[0] == "failed":
                raise CortexError("unavailable", news[1])
            self.model.set_result(str(news[1]))
        except Exception as error:
            self.kill()
            self.model.set_exception(error)
        self.bulk.hand_out_replies()

    def _news_of_the_model(self) -> tuple[str, Any]:
        try:
            if not self.bulk.connection.poll(_MODEL_SECONDS):
                raise WorkerError(_TOO_SLOW)
            outcome, value = self.bulk.connection.recv()
        except (OSError, EOFError) as error:
            raise WorkerError(STOPPED) from error
        return outcome, value

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def can_serve(self, settings: EmbeddingSettings) -> bool:
        return self.is_alive() and (settings.model, settings.backend) == (self._settings.model, self._settings.backend)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        if self._process.stdin:
            self._process.stdin.close()

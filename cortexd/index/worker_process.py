"""The daemon's side of the index worker."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from cortexd.common.errors import CortexError
from cortexd.common.fairlock import FairLock
from cortexd.common.settings import EmbeddingSettings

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
    "MALLOC_ARENA_MAX": "2",
}


class WorkerError(Exception):
    """The worker crashed, hung or reported a failure."""


class Channel:
    """Calls into the worker, one at a time."""

    def __init__(self, connection: Connection, seconds: float, kill: Callable[[], None]) -> None:
        self.connection = connection
        self._kill = kill
        self._seconds = seconds
        self._lock = FairLock()

    def call(self, borrower: int, name: str, *arguments: object) -> Any:
        with self._lock:
            self.send((borrower, name, arguments))
            outcome, value = self.receive(self._seconds)
        if outcome == "failed":
            raise WorkerError(f"The index worker failed ({value}).")
        return value

    def send(self, message: object) -> None:
        try:
            self.connection.send(message)
        except OSError as error:
            raise WorkerError("The index worker stopped.") from error

    def receive(self, seconds: float) -> tuple[str, Any]:
        try:
            if not self.connection.poll(seconds):
                self.connection.close()  # or the late answer would go to the next caller
                self._kill()
                raise WorkerError("The index worker did not answer in time.")
            outcome, value = self.connection.recv()
        except (OSError, EOFError) as error:
            raise WorkerError("The index worker stopped.") from error
        return outcome, value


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
        threading.Thread(target=self._load_model, name="model", daemon=True).start()

    def _load_model(self) -> None:
        try:
            self.bulk.send(self._settings)
            while (reply := self.bulk.receive(_MODEL_SECONDS))[0] == "fetching":
                if not self.fetching.done():
                    self.fetching.set_result(None)
            if reply[0] == "failed":
                self.kill()
                raise CortexError("unavailable", reply[1])
            self.model.set_result(str(reply[1]))
        except Exception as error:
            self.model.set_exception(error)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def can_serve(self, settings: EmbeddingSettings) -> bool:
        return self.is_alive() and (settings.model, settings.backend) == (self._settings.model, self._settings.backend)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        if self._process.stdin:
            self._process.stdin.close()

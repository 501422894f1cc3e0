"""The daemon's side of the index worker."""

import os
import subprocess
import sys
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from cortexd.common.errors import CortexError
from cortexd.common.fairlock import FairLock
from cortexd.common.settings import Embedding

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

    def __init__(self, connection: Connection, seconds: float) -> None:
        self.connection = connection
        self._seconds = seconds
        self._turn = FairLock()

    def call(self, name: str, *arguments: object) -> Any:
        with self._turn:
            self.send((name, arguments))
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
                raise WorkerError("The index worker did not answer in time.")
            outcome, value = self.connection.recv()
        except (OSError, EOFError) as error:
            raise WorkerError("The index worker stopped.") from error
        return outcome, value


class Worker:
    """Two channels, so that a query never queues behind bulk work."""

    def __init__(self) -> None:
        (bulk, their_bulk), (quick, their_quick) = Pipe(), Pipe()
        descriptors = [their_bulk.fileno(), their_quick.fileno()]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("CHROMA_", "NOTIFY_"))}
        with their_bulk, their_quick:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "cortexd.index.worker", *map(str, descriptors)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=descriptors,
                env=inherited | _ENVIRONMENT,
            )
        self.bulk = Channel(bulk, _BULK_SECONDS)
        self.quick = Channel(quick, _QUICK_SECONDS)

    def load_model(self, settings: Embedding, on_fetch: Callable[[], None]) -> str:
        """Returns the model's key."""
        self.bulk.send(settings)
        while (reply := self.bulk.receive(_MODEL_SECONDS))[0] == "fetching":
            on_fetch()
        if reply[0] == "failed":
            raise CortexError("unavailable", reply[1])
        return str(reply[1])

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        if self.process.stdin:
            self.process.stdin.close()

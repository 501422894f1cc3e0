"""`cortexd`: the daemon, in the foreground."""

import argparse
import asyncio
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from cortexd import wire
from cortexd.common import decoding, heap, instance, uninstalled
from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths
from cortexd.common.version import __version__
from cortexd.daemon import open_files, systemd
from cortexd.store import disk_reserve

if TYPE_CHECKING:
    from cortexd.daemon.server import SocketServer
    from cortexd.daemon.services import Services
    from cortexd.daemon.team.hosting import Hosting
    from cortexd.daemon.team.team import TeamService

_REQUEST_GRACE_SECONDS = 3
_STOP_DEADLINE_SECONDS = 15
_WAIT_FOR_THE_RUN_SECONDS = 60
_OPEN_FILES = 4096
_TRIM_SECONDS = 6


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="cortexd",
        description="Run the cortexd daemon in the foreground. `cortex` starts one by itself when needed.",
        epilog="SIGTERM stops it and SIGHUP reloads its config. CORTEX_HOME chooses the palace.",
    )
    parser.add_argument("--quiet", action="store_true", help="log to the palace's log file only")
    parser.add_argument("--for-one-run", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=f"cortexd {__version__}")
    arguments = parser.parse_args()
    # Until the loop takes these over there is nothing to tidy up, and the config is yet to be read.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))
    try:
        _run(PalacePaths(), quiet=arguments.quiet, for_one_run=arguments.for_one_run)
    except (CortexError, OSError) as error:
        sys.exit(f"cortexd: {error}")


def _prepare_process() -> None:
    os.umask(0o077)
    heap.share_among_threads()
    gc.disable()  # until the modules are loaded: they leave no garbage, and each collection would walk them all
    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]  # structlog would load it, for colours we never use
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and our matrices are tiny
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")  # or a sparsely filled array is held in steps of 2 MB
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # it would look through every installed package
    # A search gives up the interpreter at every SQL statement, and would wait 5 ms each time during a mine.
    sys.setswitchinterval(0.0005)
    open_files.allow(_OPEN_FILES)  # macOS starts at 256, which connections alone could use up


def _run(paths: PalacePaths, *, quiet: bool, for_one_run: bool) -> None:
    _prepare_process()
    paths.create()
    uninstalled.lift(paths)
    disk_reserve.release_if_needed(paths)
    instance.acquire_lock(paths)
    with suppress(FileNotFoundError):
        os.unlink(paths.daemon_record)  # a dead daemon's, and on a full disk we need its room
    disk_reserve.renew_if_room(paths)
    # Imported late: numpy reads the environment as it loads, and a second daemon is turned away sooner.
    from cortexd.daemon import config
    from cortexd.index.worker_pool import WorkerPool

    settings, workers = config.load(paths.config), WorkerPool()
    os.chdir("/")  # so that it keeps no disk from being unmounted
    workers.preload(settings.embedding)
    from cortexd.daemon import logs
    from cortexd.daemon.services import Services
    from cortexd.palace import SharedServices

    gc.freeze()
    gc.enable()
    logs.configure(paths.log, to_stderr=not quiet)
    logs.set_level(settings.log.level)
    identity = wire.Identity(pid=os.getpid(), version=__version__, home=paths.data, socket=paths.choose_socket())
    services = Services(paths, settings, identity, SharedServices(workers))
    hosting = None
    if settings.team.listen:
        from cortexd.daemon.team.hosting import Hosting

        hosting = Hosting(services)
    asyncio.run(_serve(paths, services, hosting, for_one_run=for_one_run))
    disk_reserve.take(paths)  # what closing the store has just freed
    os._exit(0)  # a request that outlived its grace must not hold up the stop


async def _serve(paths: PalacePaths, services: "Services", hosting: "Hosting | None", *, for_one_run: bool) -> None:
    import structlog

    from cortexd.daemon.call import invoke
    from cortexd.daemon.dispatch import Dispatcher
    from cortexd.daemon.server import SocketServer

    log = structlog.get_logger()
    loop = asyncio.get_running_loop()
    stop = asyncio.Event()

    def reload() -> None:
        with suppress(CortexError):  # logged, and shown by `status`
            (hosting.team if hosting else services).reload()

    loop.add_signal_handler(signal.SIGHUP, loop.run_in_executor, None, reload)
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)

    dispatcher = Dispatcher()
    server = SocketServer(dispatcher, hosting.invoke_as_owner if hosting else partial(invoke, services))
    parts: list[Services | TeamService] = [services, hosting.team] if hosting else [services]
    instance.write_record(paths, services.identity)
    await server.listen(services.identity["socket"])
    disk_reserve.take(paths)  # or writes would use up what the next start needs
    log.info("started", **services.identity)
    services.start(first_tick_after=_WAIT_FOR_THE_RUN_SECONDS if for_one_run else 0)
    if hosting:
        hosting.start(dispatcher, _REQUEST_GRACE_SECONDS)
    systemd.send("READY=1")
    chores = [asyncio.create_task(systemd.feed_watchdog()), asyncio.create_task(_follow_clock(parts))]
    chores.append(asyncio.create_task(_give_back_memory()))
    if for_one_run:
        chores.append(asyncio.create_task(_leave_after_the_run(server, services, stop)))

    await stop.wait()
    systemd.send("STOPPING=1")
    deadline = threading.Timer(_STOP_DEADLINE_SECONDS, os._exit, [1])
    deadline.daemon = True
    deadline.start()
    for path in (services.identity["socket"], paths.daemon_record):
        with suppress(FileNotFoundError):
            os.unlink(path)
    for part in parts:
        part.begin_stopping()
    await asyncio.gather(server.close(_REQUEST_GRACE_SECONDS), *([hosting.listener.close()] if hosting else []))
    for part in parts:
        await asyncio.to_thread(part.stop)
    for chore in chores:
        chore.cancel()
    log.info("stopped")


async def _follow_clock(parts: "Sequence[Services | TeamService]") -> None:
    while True:
        await asyncio.sleep(60)
        for part in parts:
            part.follow_clock()


async def _give_back_memory() -> None:
    while True:
        await asyncio.sleep(_TRIM_SECONDS)
        decoding.unload_if_unused()
        await asyncio.to_thread(heap.trim)


async def _leave_after_the_run(server: "SocketServer", services: "Services", stop: asyncio.Event) -> None:
    """Stops a --for-one-run daemon once its run has ended and no client is connected."""
    end = time.monotonic() + _WAIT_FOR_THE_RUN_SECONDS
    while server.has_clients() or services.dmn.running or (not services.was_asked_to_run and time.monotonic() < end):
        await asyncio.sleep(0.05)
    stop.set()

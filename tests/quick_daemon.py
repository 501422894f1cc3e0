"""The daemon, with its index workers forked from the fork server that its first argument names."""

import subprocess
import sys
from functools import partial
from types import SimpleNamespace

from cortexd.daemon.main import main
from cortexd.index import worker_process
from tests.fork_server import ForkedProcess


def fork_workers_from(address):
    worker_process.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": partial(ForkedProcess, address)})


if __name__ == "__main__":
    fork_workers_from(sys.argv.pop(1))
    main()

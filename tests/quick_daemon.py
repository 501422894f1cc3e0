"""The daemon, whose index workers are forked from the fork server that its first argument names."""

import subprocess
import sys
from functools import partial
from types import SimpleNamespace

from cortexd.daemon.main import main
from cortexd.index import worker_process
from tests.fork_server import ForkedProcess

if __name__ == "__main__":
    forked = partial(ForkedProcess, sys.argv.pop(1))
    worker_process.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": forked})
    main()

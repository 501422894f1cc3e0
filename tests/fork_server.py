"""Starts a module as a process of its own, forked from one that has done its imports. Each start saves a second.

python -m tests.fork_server LISTENER MODULE...    imports the modules, and serves until stdin closes
"""

import fcntl
import gc
import importlib
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from contextlib import contextmanager, suppress
from select import select

from support.harness import ROOT

_ABOVE_ALL_PASSED = 900


@contextmanager
def serving(address, modules, environment):
    """Listens at once. A request waits in the socket's queue until the modules are imported."""
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        command = [sys.executable, "-m", __name__, str(listener.fileno()), *modules]
        options = {"stdin": subprocess.PIPE, "pass_fds": [listener.fileno()], "cwd": ROOT}
        server = subprocess.Popen(command, env=os.environ | environment, **options)
    with server:
        yield


class ForkedProcess:
    """Stands in for the `subprocess.Popen` of `python -m MODULE ARGUMENTS`."""

    def __init__(self, address, command, *, env, stdin=None, pass_fds=(), **_):
        self.returncode = self.stdin = None
        descriptors = {number: number for number in (1, 2, *pass_fds)}
        descriptors[0], writer = os.pipe()
        self.stdin = os.fdopen(writer, "wb")
        if stdin != subprocess.PIPE:
            self.stdin.close()
        request = {"argv": command[command.index("-m") + 1 :], "env": env, "numbers": list(descriptors)}
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(address)
        socket.send_fds(connection, [b"."], descriptors.values())
        os.close(descriptors[0])
        connection.sendall(json.dumps(request).encode() + b"\n")
        with connection:
            replies = connection.makefile()
        self.pid = int(replies.readline())
        self._waiter = threading.Thread(target=self._await_exit, args=[replies], daemon=True)
        self._waiter.start()

    def _await_exit(self, replies):
        with replies:
            self.returncode = int(replies.readline())

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._waiter.join(timeout)
        assert self.returncode is not None, "the process did not end"
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _become(request, descriptors):
    """Takes on the caller's descriptors and environment, and runs the module."""
    moved = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, _ABOVE_ALL_PASSED) for descriptor in descriptors]
    os.closerange(3, _ABOVE_ALL_PASSED)
    for descriptor, number in zip(moved, request["numbers"], strict=True):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.environ.clear()
    os.environ.update(request["env"])
    time.tzset()
    sys.argv = request["argv"]
    try:
        runpy.run_module(sys.argv[0], run_name="__main__")
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _supervise(connection):
    """Reports the pid of the new process, and then its exit status."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    descriptors = socket.recv_fds(connection, 1, 16)[1]
    request = json.loads(connection.makefile().readline())
    if not (pid := os.fork()):
        _become(request, descriptors)
    for descriptor in descriptors:
        os.close(descriptor)  # or the other end would not see the process go
    with suppress(OSError):
        connection.sendall(b"%d\n" % pid)
        connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)


def main():
    listener = socket.socket(fileno=int(sys.argv[1]))
    for module in sys.argv[2:]:
        importlib.import_module(module)
    gc.freeze()  # or each child's first collection would copy every page
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if not os.fork():
                _supervise(connection)


if __name__ == "__main__":
    main()

"""Drives the installed `cortex` and `cortexd` programs as a user would. The benchmarks use it too."""

import json
import os
import pty
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from cortexd import Client, CortexError
from cortexd.client import launcher
from cortexd.common.paths import PalacePaths

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
PATIENCE = 300  # seconds; the embedder yields to other work, so a busy machine slows it severalfold


def eventually(condition, seconds=PATIENCE):
    """The condition's first true value. The limit only keeps a failure from hanging; it measures nothing."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "the condition never came true"
        time.sleep(min(0.01 + waited / 20, 0.5))  # asking often would starve the work that is waited for
    return value


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def paragraphs(count, topic="topic"):
    """Markdown in which every section is one passage, and no two are alike."""
    return "".join(f"## Part {n}\n\nThe {topic} number {n} is described in this paragraph.\n\n" for n in range(count))


def git(folder, *arguments, stdin=None):
    folder.mkdir(parents=True, exist_ok=True)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, input=stdin, check=True, capture_output=True).stdout.decode(errors="replace").strip()


def files_under(folder):
    """Each file's bytes, by its path."""
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def overwrite(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


def on_a_terminal(cortex, *arguments, typed=b"", **environment):
    ours, theirs = pty.openpty()
    environment = cortex.env(TERM="xterm", **environment)
    with subprocess.Popen([BIN / "cortex", *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        os.write(ours, typed)
        screen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    return screen.decode()


def imported_by(cortex, *arguments, stdin=""):
    """The modules that the command loads beyond a bare interpreter's."""
    command = [sys.executable, "-X", "importtime", "-c", "from cortexd.cli.entry import main; main()", *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, env=cortex.env())
    modules = [line.rpartition("|")[2].strip() for line in done.stderr.splitlines()]
    return set(modules[modules.index("site") + 1 :])


def not_ours(modules):
    return {name for name in modules if not name.startswith("cortexd")}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Cortex:
    """One palace with its daemon."""

    fork = None
    """A quicker way to start the daemon than its program. The tests set it."""

    def __init__(self, home, **environment):
        self.home = Path(home)
        self.environment = {"CORTEX_HOME": str(home), **environment}
        self.client = Client(home, autostart=False)
        self.process = None
        self.programs = BIN

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def env(self, **more):
        return {name: value for name, value in {**os.environ, **self.environment, **more}.items() if value is not None}

    def run(self, *arguments, stdin=b"", cwd=None, **environment):
        command = [self.programs / "cortex", *map(os.fspath, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd, env=self.env(**environment))
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def pid(self):
        """None unless a daemon answers."""
        with suppress(CortexError):
            return self.client.ping()["pid"]
        return None

    def start(self, wrapper=(), **environment):
        # A forked worker has read the HF_ variables already.
        if self.fork and not wrapper and not any(name.startswith("HF_") for name in self.environment | environment):
            self.process = self.fork(env=self.env(**environment))
        else:
            self.process = subprocess.Popen([*wrapper, BIN / "cortexd", "--quiet"], env=self.env(**environment))

        def answers():
            assert self.process.poll() is None, "the daemon did not start"
            return self.pid() == self.process.pid

        eventually(answers)
        return self

    def stop(self):
        self.client.close()
        launcher.stop(PalacePaths(self.home))
        if self.process:
            self.process.wait(30)

    def kill(self):
        os.kill(self.client.ping()["pid"], signal.SIGKILL)
        self.process.wait()

    def log(self):
        return (self.home / "logs" / "cortexd.log").read_text()

    def configure(self, text):
        write(self.home / "config.yaml", text)

    def settle(self, seconds=PATIENCE):
        """Wait until everything is indexed."""

        def settled():
            status = self.client.status()
            return status["pending"] == 0 and status["index"]["state"] == "ready" and status

        return eventually(settled, seconds)

    def drawers(self, **filters):
        return self.client.list(limit=10**6, **filters)["results"]

    def texts(self, **filters):
        return sorted(drawer["text"] for drawer in self.drawers(**filters))

    def top(self, query, **options):
        return self.client.search(query, **options)["results"][0]

    def connect(self):
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(self.client.ping()["socket"])
        connection.settimeout(60)
        return connection

import gc
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from cortexd.common import progress
from cortexd.index import worker_process
from cortexd.sources import intake
from cortexd.store import drawers
from support.harness import ROOT, Cortex, git, write
from support.in_process import Clock, HookSession, LocalClient, open_palace
from tests import fork_server, quick_daemon

_THE_USERS_OWN = tuple(
    """XDG_ CORTEX_ CLAUDE CODEX_ GEMINI_ CURSOR_ COPILOT_ OPENCODE AI_AGENT DBUS_ GIT_DIR GIT_WORK GIT_CONFIG
    NOTIFY_SOCKET NO_COLOR""".split()
)

_DAEMON_IMPORTS = [f"cortexd.daemon.{name}" for name in ("main", "logs", "services", "server", "team.hosting")]
_WORKER_IMPORTS = "cortexd.index.chroma chromadb.api.rust huggingface_hub.file_download onnxruntime tokenizers".split()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than the cores, since some tests wait for a timeout."""
    return os.cpu_count() + 1


def pytest_configure():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of a thousand processes would compile the source
    # Small hours become noon, so that no daemon starts its nightly or weekly run in the middle of a test.
    if 2 <= time.localtime().tm_hour <= 6:
        os.environ["TZ"] = f"Etc/GMT{time.gmtime().tm_hour - 12:+d}"
        time.tzset()


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk every test and module again


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no core is left to finish one alone."""
    items.sort(key=lambda item: item.path.name not in ("test_faults.py", "test_lifecycle.py"))


@pytest.fixture(scope="session", autouse=True)
def temporary_home(tmp_path_factory):
    """Nothing reaches the real home. The model is kept in the checkout, so it is downloaded once."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(_THE_USERS_OWN):
                patch.delenv(name)
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")  # for the tests that load the model themselves
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("HF_HOME", str(ROOT / ".cache" / "huggingface"))
        yield


@pytest.fixture(scope="session", autouse=True)
def fork_servers(temporary_home):
    """Daemons and their workers are real processes, but forked with their imports done. Only Linux does that safely."""
    with ExitStack() as stack:
        if sys.platform == "linux":
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            daemons, workers = f"{folder}/daemons", f"{folder}/workers"
            stack.enter_context(fork_server.serving(daemons, _DAEMON_IMPORTS, {"OPENBLAS_NUM_THREADS": "1"}))
            stack.enter_context(fork_server.serving(workers, _WORKER_IMPORTS, worker_process._ENVIRONMENT))
            quick_daemon.fork_workers_from(workers)
            command = ["-m", "tests.quick_daemon", workers, "--quiet"]
            Cortex.fork = staticmethod(partial(fork_server.ForkedProcess, daemons, command))
        yield


@pytest.fixture(scope="session")
def model_folder(temporary_home):
    code = "from cortexd.index.model_files import default_model; print(default_model(lambda: None).tokenizer)"
    return Path(subprocess.check_output([sys.executable, "-c", code], text=True).strip()).parent


@pytest.fixture
def unstarted(tmp_path, model_folder):
    """A palace of this test's own, for tests that start, stop or break a daemon."""
    with Cortex(tmp_path / "palace") as cortex:
        yield cortex


@pytest.fixture
def unforked(monkeypatch):
    """Starts daemons by the installed program, for tests of the start itself or of the process tree."""
    monkeypatch.setattr(Cortex, "fork", None)


@pytest.fixture
def cortex(unstarted):
    return unstarted.start()


@pytest.fixture(scope="module")
def shared(tmp_path_factory, model_folder):
    """One daemon for a module. Tests keep apart by filtering on a folder or wing of their own."""
    with Cortex(tmp_path_factory.mktemp("palace")) as cortex:
        cortex.start().settle()
        yield cortex


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    return folder


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def palace(tmp_path, clock):
    """A palace in this process, with a clock that the test moves. It has no worker, so no vectors."""
    palace = open_palace(tmp_path / "palace", clock)
    yield palace
    palace.close()


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A git repository named api, which is the current folder."""
    git(tmp_path / "api", "init")
    monkeypatch.chdir(tmp_path / "api")
    return tmp_path / "api"


@pytest.fixture
def client(palace, project):
    return LocalClient(palace)


@pytest.fixture
def mine(palace):
    def mine(path, *, watch=False, **options):
        return intake.mine(palace, progress.Caller(), [str(path)], intake.MineOptions(**options), watch=watch)

    return mine


@pytest.fixture
def stored(palace):
    """One column of every drawer, in reading order."""

    def stored(name="text"):
        with palace.store.read() as db:
            sql = f"SELECT {name} FROM drawers JOIN documents ON documents.key = document ORDER BY path, position"
            return [row[0] for row in db.execute(sql)]

    return stored


def data_set(name):
    folder = Path(os.environ.get("DATA") or ROOT.parent / "shared" / "data") / name
    if not folder.is_dir():
        pytest.skip(f"the data set {name} is not here; docs/benchmarks.md says how to get it and set DATA")
    return folder


@pytest.fixture(scope="session")
def manuals():
    return data_set("aws-docs")


@pytest.fixture(scope="session")
def other_agents():
    return data_set("conversations/other-agents")


@pytest.fixture(scope="session")
def real_errors():
    return data_set("errors") / "dev.jsonl"


@pytest.fixture(scope="session")
def all_data(manuals, real_errors):
    return data_set("locomo").parent


@pytest.fixture
def read(notes, mine, palace):
    """Mines one file, and gives its drawers in reading order."""

    def read(name, content):
        path = write(notes / name, content)
        assert mine(path)["skipped"] == []
        with palace.store.read() as db:
            return [drawers.to_wire(row) for row in drawers.by_document(db, drawers.Filters(source=str(path)))]

    return read


@pytest.fixture
def talk(palace, project, clock):
    """A whole conversation by its hooks, a minute after the last. A prompt may come with its answer, as a pair."""

    def talk(*turns, folder=project, ends=True):
        clock.now += 60
        session = HookSession(palace, folder)
        session.start()
        for turn in turns:
            clock.now += 10
            session.say(*([turn] if isinstance(turn, str) else turn))
        if ends:
            session.end()
        return session

    return talk


@pytest.fixture
def rules(client):
    """The conventions and decisions of the project's briefing."""
    return lambda **where: [
        item["text"] for item in client.context(**where)["items"] if item["group"] in ("conventions", "decisions")
    ]

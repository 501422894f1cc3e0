"""One daemon a palace, which starts, stops and dies without losing anything."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.harness import BIN, ROOT, eventually, is_running, paragraphs, write
from support.in_process import LocalClient, open_palace


@pytest.mark.usefixtures("unforked")
def test_a_second_daemon_is_turned_away(cortex):
    second = subprocess.run([BIN / "cortexd"], env=cortex.env(), capture_output=True, text=True)
    assert second.returncode == 1
    assert f"pid {cortex.process.pid}" in second.stderr
    assert cortex.client.ping()["pid"] == cortex.process.pid


@pytest.mark.usefixtures("unforked")
def test_sigterm_in_mid_mine_stops_cleanly_and_the_mine_goes_on_later(cortex, notes):
    write(notes / "a.md", paragraphs(1000))
    with ThreadPoolExecutor() as pool:
        mining = pool.submit(cortex.run, "mine", notes)
        worker = eventually(lambda: (index := cortex.client.status()["index"])["embedded"] and index["worker_pid"])
        cortex.process.terminate()
        assert cortex.process.wait(30) == 0
        assert (mining.result().returncode, "next start" in mining.result().stderr) == (1, True)
    assert not is_running(worker)
    assert not list(cortex.home.glob("*.sock"))
    assert cortex.start().settle()["drawers"] == 1000
    assert cortex.client.health()["ok"]


@pytest.mark.parametrize("phase", ["reading", "embedding"])
def test_after_kill_9_in_mid_mine_a_restart_ends_with_the_same_drawers(cortex, tmp_path, notes, phase):
    for number in range(600):
        write(notes / f"d{number % 7}" / f"{number}.md", paragraphs(4, f"subject {number % 150}"))
    acknowledged = cortex.client.add("Written before the crash.")
    with ThreadPoolExecutor() as pool:
        pool.submit(cortex.run, "mine", notes)
        begun = {
            "reading": lambda status: status["drawers"] > 1,
            "embedding": lambda status: status["index"]["embedded"] > 1,
        }
        status = eventually(lambda: begun[phase](now := cortex.client.status()) and now)
        cortex.kill()
    assert status["pending"] > 0
    eventually(lambda: not is_running(status["index"]["worker_pid"]))
    cortex.start().settle()
    assert cortex.client.health()["ok"]
    assert cortex.client.get(acknowledged["id"])["text"] == "Written before the crash."
    with closing(open_palace(tmp_path / "undisturbed")) as palace:
        (calm := LocalClient(palace)).mine(notes)
        expected = {drawer["id"]: drawer for drawer in calm.list(limit=10**6)["results"]}
    assert {drawer["id"]: drawer for drawer in cortex.drawers(source=notes)} == expected


@pytest.mark.parametrize("abstract", [False, True])
@pytest.mark.usefixtures("unforked")
def test_systemd_hears_ready_watchdog_and_stopping(unstarted, tmp_path, abstract):
    if abstract and not os.path.exists("/proc"):
        pytest.skip("abstract sockets are Linux's")
    address = f"@cortexd-test-{os.getpid()}" if abstract else str(tmp_path / "n")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address.replace("@", "\0") if abstract else address)
        systemd.settimeout(30)
        unstarted.start(NOTIFY_SOCKET=address, WATCHDOG_USEC="600000")
        assert [systemd.recv(100) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        unstarted.process.terminate()
        eventually(lambda: systemd.recv(100) == b"STOPPING=1")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")
def test_the_unit_passes_systemds_own_check(tmp_path):
    (tmp_path / ".local" / "bin").mkdir(parents=True)
    (tmp_path / ".local" / "bin" / "cortexd").symlink_to(BIN / "cortexd")
    command = ["systemd-analyze", "--user", "verify", ROOT / "systemd" / "cortexd.service"]
    environment = {**os.environ, "HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, "cortexd.service" in done.stderr) == (0, False), done.stderr


@pytest.mark.usefixtures("unforked")
def test_no_library_keeps_telemetry_in_the_home_folder(unstarted, tmp_path):
    (home := tmp_path / "home").mkdir()
    unstarted.environment |= dict.fromkeys(set(os.environ) - {"PATH", "HF_HOME"})  # some hold back where CI is set
    unstarted.start(HOME=str(home)).client.add("Something to embed.")
    assert unstarted.settle()["index"]["embedded"] == 1
    assert list(home.rglob("*")) == []


@pytest.mark.usefixtures("unforked")
def test_everything_is_private_and_no_secret_or_memory_text_is_left_where_it_should_not_be(unstarted, notes):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    text = f"# Key {secret}\n\nThe walrus uses {secret} <private>hidden thing</private>"
    unstarted.home.mkdir(mode=0o755)
    unstarted.configure("log:\n  level: debug\n")
    unstarted.json("init", write(notes / "a.md", text).parent)
    unstarted.json("add", text, "--tags", secret, "--room", secret, "--wing", secret)
    assert "[REDACTED]" in unstarted.top(f"walrus {secret}")["text"]
    assert secret not in unstarted.run("get", secret).stderr
    ours = [path for path in (unstarted.home, *unstarted.home.rglob("*")) if path.name != "config.yaml"]
    assert {path: oct(stat.S_IMODE(path.stat().st_mode)) for path in ours} == {
        path: "0o700" if path.is_dir() else "0o600" for path in ours
    }
    on_disk = b"".join(path.read_bytes() for path in ours if path.is_file()).lower()
    assert b"walrus" in on_disk
    assert secret[4:].lower().encode() not in on_disk
    assert b"hidden thing" not in on_disk
    log = unstarted.log()
    assert "walrus" not in log
    assert json.loads(log.splitlines()[0])["event"] == "started"


def test_forbidden_files_and_folders_are_listed_and_keep_their_drawers(unstarted, notes):
    wrapper = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    if wrapper and not shutil.which("setpriv"):
        pytest.skip("root can read everything, and setpriv is not here to change that")
    paths = [write(notes / "file.md", "one"), write(notes / "folder" / "a.md", "two").parent]
    cortex = unstarted.start(wrapper)
    cortex.client.watch(notes)
    for path in paths:
        path.chmod(0)
    expected = [{"path": str(path), "reason": "unreadable: Permission denied"} for path in paths]
    assert cortex.client.remine()["skipped"] == cortex.client.health()["checks"][-1]["files"] == expected
    assert cortex.texts() == ["one", "two"]
    for path in paths:
        path.chmod(0o700)
    eventually(lambda: cortex.client.sources()["sources"][0]["skipped"] == 0)


def test_a_newer_store_is_refused_with_the_way_out(cortex):
    cortex.stop()
    with closing(sqlite3.connect(cortex.home / "cortex.db")) as db:
        db.execute("PRAGMA user_version = 99")
    done = cortex.run("status")
    assert (done.returncode, "Upgrade cortexd" in done.stderr) == (1, True)


def test_reload_applies_a_good_config_and_survives_a_broken_one(cortex, notes):
    cortex.client.watch(write(notes / "a.md", "text").parent)
    cortex.configure("dmn:\n  nightly: 30 4 * * *\nmining:\n  ignore: ['*.md']\n")
    cortex.process.send_signal(signal.SIGHUP)
    eventually(lambda: cortex.texts() == [])
    cortex.configure("dmn:\n  nigthly: 0 5 * * *\n")
    done = cortex.run("daemon", "reload")
    assert (done.returncode, "dmn.nightly" in done.stderr) == (1, True)
    status = cortex.client.status()
    assert status["dmn"][0]["cron"] == "30 4 * * *"
    assert "old settings stay" in status["notices"][0]


def test_an_idle_daemon_writes_nothing(cortex, notes):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in cortex.home.rglob("*") if not path.name.endswith("-shm")}

    cortex.client.watch(write(notes / "a.md", "text").parent)
    cortex.settle()
    before = stamps()
    time.sleep(5)  # two rounds of the watcher's patrol
    assert stamps() == before

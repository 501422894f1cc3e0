"""How a client finds, starts and replaces the daemon."""

import inspect
import json
import keyword
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cortexd import Client, CortexError
from cortexd.daemon.methods import METHODS
from support.harness import BIN, ROOT, Cortex, is_running, write


@pytest.mark.parametrize("name", METHODS)
def test_the_client_mirrors_the_method_table(name):
    signature = inspect.signature(getattr(Client, name + "_" * keyword.iskeyword(name)))
    ours = {p.name: p.default for p in list(signature.parameters.values())[1:]}
    theirs = {p.name: p.default for p in METHODS[name].parameters}
    theirs |= dict.fromkeys(theirs.keys() & {"by_agent"})  # None lets the environment decide
    assert ours == theirs
    assert signature.return_annotation is inspect.signature(METHODS[name].function).return_annotation


def test_a_program_that_uses_the_client_is_type_checked(tmp_path):
    program = 'from cortexd import Client\nn: float = Client().search("x", wing="w")["results"][0]["score"]\n'
    wrong = 'Client().search("x", wnig="w")\nClient().status()["drawerz"]\n'
    command = [sys.executable, "-m", "mypy", write(tmp_path / "use.py", program + wrong)]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in output.splitlines() if ": error:" in line] == ["3", "4"]


def test_importing_the_client_loads_only_the_standard_library():
    code = "import sys; old = set(sys.modules); from cortexd import Client; print(*set(sys.modules) - old)"
    loaded = {
        name.partition(".")[0] for name in subprocess.check_output([sys.executable, "-c", code], text=True).split()
    }
    assert loaded - sys.stdlib_module_names == {"cortexd"}


def test_many_clients_start_one_daemon_and_stop_returns_when_it_is_gone(unstarted):
    with ThreadPoolExecutor(8) as pool:
        [pid] = set(pool.map(lambda _: unstarted.json("status")["pid"], range(8)))
    assert unstarted.json("daemon", "start")["started"] is False
    restarted = unstarted.json("daemon", "restart")["pid"]
    assert unstarted.json("daemon", "stop") == {"stopped": True, "pid": restarted}
    assert not is_running(pid)
    assert not is_running(restarted)


def test_some_commands_never_start_a_daemon(unstarted):
    done = unstarted.run("search", "x", CORTEX_AUTOSTART="0")
    assert (done.returncode, "cortex daemon start" in done.stderr) == (1, True)
    assert unstarted.json("daemon", "stop")["stopped"] is False
    assert unstarted.json("daemon", "logs")["entries"] == []
    assert not unstarted.home.exists()


def test_a_client_outlives_its_daemon(unstarted, notes, monkeypatch):
    monkeypatch.chdir(notes)
    with Client(unstarted.home) as client:
        added = client.add("Before the restart.")
        unstarted.stop()
        assert client.get(added["id"])["wing"] == "notes"


def test_a_stale_socket_and_a_reused_pid_harm_no_stranger(cortex):
    cortex.kill()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger:
        write(cortex.home / "daemon.lock", str(stranger.pid))
        assert cortex.json("daemon", "stop")["stopped"] is False
        assert cortex.json("status")["pid"] != stranger.pid
        assert stranger.poll() is None
        stranger.communicate(b"\n")


@pytest.mark.parametrize(("version", "is_replaced"), [("0.0.9", True), ("10.0.0", False)])
def test_only_an_older_daemon_is_restarted(cortex, version, is_replaced):
    record = cortex.home / "daemon.json"
    write(record, json.dumps({**json.loads(record.read_text()), "version": version}))
    pid = cortex.json("status")["pid"]
    assert (pid != cortex.process.pid) == is_replaced
    assert cortex.json("status")["pid"] == pid


def test_a_copied_palace_gets_a_daemon_of_its_own(cortex, tmp_path):
    shutil.copytree(cortex.home, tmp_path / "copy", ignore=shutil.ignore_patterns("*.sock", "index"))
    with Cortex(tmp_path / "copy") as copy:
        assert copy.json("status")["pid"] != cortex.process.pid


def test_a_home_too_long_for_a_socket_path(tmp_path):
    with Cortex(tmp_path / ("long name " * 15 + "é%")) as cortex:
        assert len(cortex.json("status")["socket"]) < 100


def test_the_default_places_follow_xdg(tmp_path):
    write(tmp_path / "config" / "cortexd" / "config.yaml", "dmn:\n  nightly: 5 5 * * *\n")
    paths = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path / "config"), "CORTEX_HOME": None}
    with Cortex(tmp_path / ".local" / "share" / "cortexd", **paths) as cortex:
        status = cortex.json("status")
        assert (status["home"], status["dmn"][0]["cron"]) == (str(cortex.home), "5 5 * * *")


def test_an_installed_unit_is_started_through_systemctl(tmp_path):
    write(tmp_path / ".config" / "systemd" / "user" / "cortexd.service", "")
    script = f'#!/bin/sh\necho "$@" > "$HOME/asked"\n"{BIN}/cortexd" >/dev/null 2>&1 &\n'
    script += f'until CORTEX_AUTOSTART=0 "{BIN}/cortex" sources; do sleep 0.1; done\n'
    write(tmp_path / "bin" / "systemctl", script).chmod(0o755)
    paths = {"HOME": str(tmp_path), "PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "CORTEX_HOME": None}
    with Cortex(tmp_path / ".local" / "share" / "cortexd", **paths) as cortex:
        cortex.json("status")
        assert (tmp_path / "asked").read_text() == "--user start cortexd.service\n"
        assert not (cortex.home / "logs" / "start.log").exists()


def test_a_broken_config_is_shown_when_the_daemon_cannot_start(unstarted):
    unstarted.configure("loging: {}\n")
    done = unstarted.run("status")
    assert done.returncode == 1
    assert "config.yaml: unknown key loging" in done.stderr


def test_a_sandbox_that_refuses_the_socket_is_named_and_the_daemon_is_left_alone(cortex, monkeypatch):
    def refuse(*_):
        raise PermissionError(1, "Operation not permitted")

    pid = cortex.pid()
    with monkeypatch.context() as patch:
        patch.setattr("socket.socket.connect", refuse)
        with pytest.raises(CortexError, match=r"not permitted.*outside the sandbox"):
            Client(cortex.home, autostart=True).status()
    assert cortex.pid() == pid


def test_no_daemon_is_started_from_a_sandbox(unstarted):
    done = unstarted.run("status", CODEX_SANDBOX="seatbelt")
    assert (done.returncode, "sandbox" in done.stderr, unstarted.pid()) == (1, True, None)

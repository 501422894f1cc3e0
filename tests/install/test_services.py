"""Promise: the unit, the launchd agent and the cron lines start this installation, whatever its path."""

import json
import os
import plistlib
import re
import shlex
import shutil
import subprocess

import pytest

from support.agent import BARE_PATH
from support.harness import BIN, eventually, write

THEIR_CRONTAB = b"MAILTO=me\n# caf\xe9\n\n30 4 * * 1  backup --at=$(date +\\%F)  \n"


def unit_of(user):
    return user.files / ".config" / "systemd" / "user" / "cortexd.service"


def verify(user, log_level):
    environment = user.env(XDG_RUNTIME_DIR=str(user.tools), SYSTEMD_LOG_LEVEL=log_level)
    command = ["systemd-analyze", "--user", "verify", unit_of(user)]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")
def test_systemd_accepts_the_unit_and_reads_our_paths_from_it(user, odd_paths):
    user.setup(service="systemd")
    done = verify(user, "info")
    assert (done.returncode, "cortexd.service" in done.stderr) == (0, False), done.stderr
    as_it_was_read = verify(user, "debug").stdout
    assert f"Environment: CORTEX_HOME={user.home}\n" in as_it_was_read
    last_word = re.search(r"Command Line: (.*)", as_it_was_read)[1].replace('/bin/sh -c "exec \\"\\$\\$0\\"" ', "")
    assert subprocess.check_output(f"printf %s {last_word}", shell=True, text=True) == str(odd_paths / "cortexd")
    assert (unit_of(user).parent / "default.target.wants" / "cortexd.service").resolve() == unit_of(user)


def test_launchd_gets_our_paths_as_they_are(user, odd_paths):
    user.setup(service="launchd")
    path = user.files / "Library" / "LaunchAgents" / "local.cortexd.plist"
    agent = plistlib.loads(path.read_bytes())
    assert (agent["Label"], agent["ProgramArguments"][0]) == (path.stem, str(odd_paths / "cortexd"))
    assert agent["EnvironmentVariables"]["CORTEX_HOME"] == str(user.home)
    assert (agent["RunAtLoad"], agent["KeepAlive"]) == (True, {"SuccessfulExit": False})
    user.json("uninstall", "--yes")
    assert (user.snapshot(), user.asked("launchctl")) == ({}, [f"bootout gui/{os.getuid()}/local.cortexd"])


@pytest.mark.parametrize(("service", "program"), [("systemd", "systemctl"), ("launchd", "launchctl")])
def test_the_manager_takes_over_a_running_daemon(user, service, program):
    del user.environment["CORTEX_AUTOSTART"]
    user.manager(program, f'case "$*" in *start*) "{BIN}/cortexd" >/dev/null 2>&1 & echo $! > "$0.pid";; esac')
    user.start().setup(service=service)
    assert user.process.wait() == 0
    assert user.client.ping()["pid"] == int((user.tools / f"{program}.pid").read_text())
    verbs = [line.removeprefix("--user ").split()[0] for line in user.asked(program)]
    assert verbs == (["daemon-reload", "start"] if service == "systemd" else ["bootstrap", "kickstart"])


def test_a_manager_that_cannot_be_reached_leaves_a_notice_and_a_running_daemon(user):
    del user.environment["CORTEX_AUTOSTART"]
    user.manager("systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
    assert "Failed to connect to bus" in user.setup(service="systemd")["notices"][0]
    assert user.client.ping()["home"] == str(user.home)


def test_a_service_that_brings_back_an_old_daemon_is_tried_once(user):
    user.setup(service="systemd")
    old = "import cortexd.common.version as v; v.__version__ = '0.0.1'; from cortexd.daemon.main import main; main()"
    user.manager("systemctl", f'case "$*" in *start*) "{BIN}/python" -c "{old}" >/dev/null 2>&1 & ;; esac')
    subprocess.run([user.tools / "systemctl", "start"], env=user.env(), check=True)
    eventually(user.pid)
    assert user.client.ping()["version"] == "0.0.1"
    first, second = (user.json("status", CORTEX_AUTOSTART=None) for _ in range(2))
    assert (first["version"] != "0.0.1", first["pid"]) == (True, second["pid"])
    assert user.asked("systemctl").count("--user start cortexd.service") == 1


def test_a_unit_of_the_users_own_stays_as_it_is(user):
    write(unit_of(user), "[Service]\nExecStart=/bin/true\n")
    before, done = user.snapshot(), user.run("setup", "--agent", "none", "--service", "systemd", "--yes")
    assert (done.returncode, "move it away" in done.stderr) == (1, True)
    user.json("uninstall", "--yes")
    assert user.snapshot() == before


@pytest.fixture
def crontab(user, tmp_path):
    """The real program, in a namespace in which its spool is a temporary folder."""
    (spool := tmp_path / "spool" / "cron" / "crontabs").mkdir(parents=True)
    mounted = f'mount --bind {shlex.quote(str(spool.parents[1]))} /var/spool && exec "$@"'
    inside = ["unshare", "--mount", *["--map-root-user"] * bool(os.getuid()), "sh", "-c", mounted, "sh"]
    if not (program := shutil.which("crontab")):
        pytest.skip("cron is not installed")
    if not shutil.which("unshare") or subprocess.run([*inside, "true"]).returncode:
        pytest.skip("there are no mount namespaces to keep the real crontab safe")
    write(user.tools / "crontab", f'#!/bin/sh\nexec {shlex.join([*inside, program])} "$@"\n').chmod(0o755)
    return lambda option, content=b"": subprocess.run(
        [user.tools / "crontab", option], input=content, capture_output=True
    )


def as_cron_runs(line):
    """It ends the command at a bare %, and drops the backslash of an escaped one."""
    command = re.sub(r"^(@\w+|(\S+ ){4}\S+) ", "", line)
    command = re.match(r"(?:\\.|[^%])*", command)[0]
    return ["/bin/sh", "-c", re.sub(r"\\(.)", lambda found: "%" if found[1] == "%" else found[0], command)]


def test_cron_lines_start_the_daemon_and_leave_the_others_untouched(user, odd_paths, crontab):
    assert crontab("-", THEIR_CRONTAB).returncode == 0
    user.setup(service="cron")
    installed = crontab("-l").stdout
    assert installed.startswith(THEIR_CRONTAB)
    assert (user.setup(service="cron")["changes"], crontab("-l").stdout) == ([], installed)

    for line in installed.removeprefix(THEIR_CRONTAB).decode().splitlines()[1:]:
        done = subprocess.run(as_cron_runs(line), env={"PATH": BARE_PATH}, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")  # or cron would send mail
    assert user.client.ping()["home"] == str(user.home)

    crontab("-", installed + b"@daily later\n")
    user.json("uninstall", "--yes")
    assert crontab("-l").stdout == THEIR_CRONTAB + b"@daily later\n"


def test_another_service_replaces_the_last(user, crontab):
    user.setup(service="systemd")
    assert [change["action"] for change in user.setup(service="cron")["changes"]] == ["remove", "remove", "add"]
    assert (unit_of(user).exists(), "--user stop cortexd.service" in user.asked("systemctl")) == (False, True)
    user.setup(service="none")
    assert b"no crontab" in crontab("-l").stderr


def test_a_crontab_that_cannot_be_listed_is_never_replaced(user):
    user.manager("crontab", "echo 'You are not allowed to use this program' >&2; exit 1")
    done = user.run("setup", "--agent", "none", "--service", "cron", "--yes", "--json")
    assert "not allowed" in json.loads(done.stdout)["skipped"][0]["reason"]
    assert (done.returncode, set(user.asked("crontab"))) == (1, {"-l"})

"""The systemd unit, the launchd agent and the cron lines, and telling their managers of a change."""

import os
import plistlib
import re
import shutil
import sys
from pathlib import Path

from cortexd.client import service_manager
from cortexd.client.service_manager import LABEL, UNIT, launchctl, systemctl
from cortexd.install.edit import CRONTAB, SettingsEdit
from cortexd.install.launch import Launch, is_at_home

NAMES = ("systemd", "launchd", "cron", "none")


def best() -> str:
    if not is_at_home():
        return "none"
    if sys.platform == "darwin":
        return "launchd"
    if not systemctl("show-environment"):
        return "systemd"
    return "cron" if shutil.which("crontab") else "none"


def _unit_template() -> str:
    package = Path(__file__).parent.parent
    copies = (package / "systemd" / UNIT, package.parent / "systemd" / UNIT)  # in a wheel, and in a checkout
    return next(path for path in copies if path.exists()).read_text("utf-8")


def _for_systemd(text: str) -> str:
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", text).replace("%", "%%"))


def unit(launch: Launch) -> str:
    program = _for_systemd(launch.cortexd)
    if re.search(r"""["'\\$]""", launch.cortexd):  # systemd refuses these in a program's path, but not in an argument
        program = f"""/bin/sh -c 'exec "$$0"' {program.replace("$", "$$")}"""
    lines = [f"Environment={_for_systemd(f'{name}={value}')}" for name, value in launch.service_environment.items()]
    return re.sub(r"(?m)^ExecStart=.*$", lambda _: "\n".join([f"ExecStart={program}", *lines]), _unit_template())


def plist(launch: Launch) -> str:
    agent = {
        "Label": LABEL,
        "ProgramArguments": [launch.cortexd, "--quiet"],
        "EnvironmentVariables": launch.service_environment,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},  # a plain true would undo `cortex daemon stop`
        "ExitTimeOut": 20,
        "Umask": 0o077,
    }
    return plistlib.dumps(agent).decode()


def cron_lines(launch: Launch) -> list[str]:
    def job(*arguments: str) -> str:
        line = launch.shell_line(launch.service_environment, *arguments)
        # A bare % ends the command. Crons differ on \\ and \\%, so each backslash ends its quotation.
        return line.replace("\\", "\\''").replace("%", "\\%") + " >/dev/null"

    return [
        "# cortexd: `cortex uninstall` removes this line and the next two.",
        f"@reboot {job('daemon', 'start')}",
        f"17 * * * * {job('dmn', 'run', '--due')}",
    ]


def edits_for(service: str, launch: Launch) -> list[SettingsEdit]:
    if service == "systemd":
        path = service_manager.unit_path()
        link = os.path.join(os.path.dirname(path), "default.target.wants", UNIT)
        return [
            SettingsEdit(service, "file", path, unit(launch), "the systemd unit"),
            SettingsEdit(service, "link", link, path, "the link that starts it at login"),
        ]
    if service == "launchd":
        return [SettingsEdit(service, "file", service_manager.plist_path(), plist(launch), "the launchd agent")]
    if service == "cron":
        return [SettingsEdit(service, "cron", CRONTAB, cron_lines(launch), "the lines for start-up and maintenance")]
    return []


def release(service: str | None) -> None:
    """Stops a service before its files change. A manager that does not know of it has nothing to stop."""
    if service == "systemd":
        systemctl("stop", UNIT)
    elif service == "launchd":
        launchctl("bootout")


def announce(service: str | None, *, start: bool) -> str | None:
    """Tells a manager that the service's files have changed. Returns what went wrong, if anything."""
    if service == "systemd":
        return systemctl("daemon-reload")
    return launchctl("bootstrap", file=service_manager.plist_path()) if service == "launchd" and start else None

"""Asks systemd or launchd to run the daemon, if one of them was set up for the palace."""

import json
import os
import subprocess
from contextlib import suppress

from cortexd.common.paths import PalacePaths, absolute

UNIT = "cortexd.service"
LABEL = "local.cortexd"
_SECONDS = 60


def unit_path() -> str:
    config_home = os.environ.get("XDG_CONFIG_HOME", "")
    return os.path.join(absolute(config_home if os.path.isabs(config_home) else "~/.config"), "systemd", "user", UNIT)


def plist_path() -> str:
    return os.path.join(absolute("~/Library/LaunchAgents"), f"{LABEL}.plist")


def _ask(*command: str) -> str | None:
    """Runs a manager's command, and returns what went wrong, if anything."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except (OSError, subprocess.SubprocessError) as error:
        return f"{command[0]}: {getattr(error, 'strerror', None) or 'no answer'}"
    said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
    return f"{command[0]}: {said or f'exit status {done.returncode}'}" if done.returncode else None


def systemctl(*arguments: str) -> str | None:
    return _ask("systemctl", "--user", *arguments)


def launchctl(verb: str, *, file: str | None = None) -> str | None:
    domain = f"gui/{os.getuid()}"
    return _ask("launchctl", verb, *([domain, file] if file else [f"{domain}/{LABEL}"]))


def _chosen(paths: PalacePaths) -> object:
    with suppress(OSError, ValueError, KeyError, TypeError), open(paths.setup, "rb") as manifest:
        if service := json.load(manifest)["service"]:
            return service
    return "systemd" if paths.is_default else None  # the unit can also be copied by hand


def start(paths: PalacePaths) -> bool:
    """Asks the service manager to start the daemon, and returns whether one agreed."""
    service = _chosen(paths)
    if service == "systemd" and os.path.exists(unit_path()):
        return not systemctl("start", UNIT)
    if service == "launchd" and os.path.exists(plist_path()):
        return not launchctl("kickstart")
    return False

"""How an agent or a service runs this installation for this palace, with no PATH and no shell profile to help."""

import os
import pwd
import re
import shlex
import sys
import sysconfig
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from cortexd import agents
from cortexd.agents.base import Agent
from cortexd.common.errors import CortexError
from cortexd.common.masking import scrub
from cortexd.common.paths import PalacePaths, absolute, printable

_FOLDERS = ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME")
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_FOR_THE_DOWNLOAD = ("HF_ENDPOINT", "HF_HUB_OFFLINE", *_PROXIES, *map(str.lower, _PROXIES))
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Launch:
    cortex: str
    cortexd: str
    palace: dict[str, str]
    """The variables that lead to the palace."""
    environment: dict[str, str]
    """The variables in `palace`, and what else the daemon needs."""
    withheld: tuple[str, ...] = ()
    """The variables that are left out, since they hold a password."""

    @classmethod
    def here(cls, paths: PalacePaths, connected: Sequence[Agent] = ()) -> "Launch":
        """Of an agent's `connected` profiles the last one counts, so that the caller's variables change nothing."""
        folders = (os.path.dirname(os.path.realpath(sys.argv[0])), sysconfig.get_path("scripts"))
        folder = next((one for one in folders if os.access(os.path.join(one, "cortexd"), os.X_OK)), None)
        if folder is None:
            raise CortexError("not_found", "The program cortexd is not beside cortex. Install the package again.")
        xdg = {name: path for name, path in _given(["XDG_CONFIG_HOME", "XDG_DATA_HOME"]).items() if os.path.isabs(path)}
        palace = xdg if paths.is_default else {"CORTEX_HOME": paths.data}
        environment = palace | {name: absolute(path) for name, path in _given(_FOLDERS).items()}
        environment |= {name: os.path.abspath(path) for name, path in _given(_CERTIFICATES).items()}
        profiles = {agent.folder_variable: agent.profile for agent in (*agents.every(), *connected)}
        environment |= {name: absolute(path) for name, path in profiles.items() if path}
        download = _given(_FOR_THE_DOWNLOAD)
        withheld = tuple(name for name, value in download.items() if "@" in value or scrub(value) != value)
        environment |= {name: value for name, value in download.items() if name not in withheld}
        for text in (folder, home(), *environment.values()):
            if _UNWRITABLE.search(text):
                advice = "No unit, crontab or settings file can hold it. Rename it."
                raise CortexError("invalid", f"{printable(text)!r} has a line break or is not UTF-8. {advice}")
        return cls(os.path.join(folder, "cortex"), os.path.join(folder, "cortexd"), palace, environment, withheld)

    def environment_for(self, agent: Agent) -> dict[str, str]:
        others = {name: value for name, value in self.environment.items() if name != agent.folder_variable}
        return others | ({agent.folder_variable: absolute(agent.profile)} if agent.profile else {})

    @property
    def service_environment(self) -> dict[str, str]:
        return self.environment | ({} if is_at_home() else {"HOME": home()})

    def shell_line(self, variables: Mapping[str, str], *arguments: str) -> str:
        settings = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
        # env is a program, and so works without a shell. It would take a path with "=" for a setting, though.
        start = ["/usr/bin/env"] if settings and "=" not in self.cortex else []
        return " ".join([*start, *settings, shlex.quote(self.cortex), *arguments])


def _given(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def home() -> str:
    return os.path.abspath(os.path.expanduser("~"))


def is_at_home() -> bool:
    """Whether $HOME is the account's own home. Service managers go by the account."""
    try:
        return absolute(pwd.getpwuid(os.getuid()).pw_dir) == absolute(home())
    except KeyError:
        return False

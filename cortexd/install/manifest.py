"""`setup.json`: all that setup has changed outside the palace. A change is recorded before it is made."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from cortexd import agents
from cortexd.agents import connections
from cortexd.agents.base import Agent
from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.errors import CortexError, check_format
from cortexd.common.paths import PalacePaths
from cortexd.common.version import __version__
from cortexd.install.edit import Before, SettingsEdit

_FORMAT = 2


@dataclass(frozen=True)
class AppliedEdit:
    edit: SettingsEdit
    before: Before


@dataclass
class SetupManifest:
    service: str | None = None
    profiles: list[tuple[str, str]] = field(default_factory=list)
    """The name and profile of each connected agent, in the order in which they came."""
    made: list[AppliedEdit] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    """The folders that setup created, outermost first."""
    sources: dict[str, bool] = field(default_factory=dict)
    """Each watched folder, with whether setup was the one to start watching it."""
    transcripts: dict[str, str] = field(default_factory=dict)
    """The agent whose transcripts a folder holds. A daemon may lack the variables that would tell it."""

    @classmethod
    def load(cls, paths: PalacePaths) -> "SetupManifest":
        if not os.path.lexists(paths.setup):
            return cls()
        try:
            with storage_errors(paths.setup), open(paths.setup, "rb") as file:
                record = json.load(file)
            check_format(paths.setup, record["format"], _FORMAT)
            made = [AppliedEdit(SettingsEdit(**one["edit"]), dict(one["before"])) for one in record["made"]]
            profiles = [(agent.name, agent.profile) for agent in connections.profiles_in(record)]
            sources, transcripts = dict(record["sources"]), dict(record.get("transcripts", {}))
            return cls(record["service"], profiles, made, [*record["folders"]], sources, transcripts)
        except (ValueError, TypeError, KeyError, AttributeError, ImportError) as error:
            advice = "Put back a copy, or delete it and take cortex out of your agents' settings by hand."
            raise CortexError("damaged", f"{paths.setup} is damaged. Nothing was changed. {advice}") from error

    def connected(self) -> list[Agent]:
        """The profiles, but for those whose folder the user has deleted."""
        recorded = (agents.named(name).at(profile) for name, profile in self.profiles)
        return [agent for agent in recorded if not agent.profile or os.path.isdir(agent.folder())]

    def has(self, agent: Agent) -> bool:
        """Whether this profile of an agent is connected, however its folder is spelled."""
        own = (one for one in self.connected() if one.name == agent.name)
        return any(os.path.realpath(one.folder()) == os.path.realpath(agent.folder()) for one in own)

    def save(self, paths: PalacePaths) -> None:
        with storage_errors(paths.setup):
            if self == SetupManifest():
                with suppress(FileNotFoundError):
                    os.unlink(paths.setup)
            else:
                record = {"format": _FORMAT, "version": __version__, **asdict(self)}
                write_atomically(paths.setup, json.dumps(record, indent=2).encode() + b"\n")

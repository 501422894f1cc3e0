"""`setup.json`: all that setup has changed outside the palace. A change is recorded before it is made."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.errors import CortexError, check_format
from cortexd.common.paths import PalacePaths
from cortexd.common.version import __version__
from cortexd.install.edit import Before, SettingsEdit

_FORMAT = 1


@dataclass(frozen=True)
class AppliedEdit:
    edit: SettingsEdit
    before: Before


@dataclass
class SetupManifest:
    service: str | None = None
    agents: list[str] = field(default_factory=list)
    made: list[AppliedEdit] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    """The folders that setup created, outermost first."""
    sources: dict[str, bool] = field(default_factory=dict)
    """Each watched folder, with whether setup was the one to start watching it."""

    @classmethod
    def load(cls, paths: PalacePaths) -> "SetupManifest":
        if not os.path.lexists(paths.setup):
            return cls()
        try:
            with storage_errors(paths.setup), open(paths.setup, "rb") as file:
                record = json.load(file)
            check_format(paths.setup, record["format"], _FORMAT)
            made = [AppliedEdit(SettingsEdit(**one["edit"]), dict(one["before"])) for one in record["made"]]
            return cls(record["service"], [*record["agents"]], made, [*record["folders"]], dict(record["sources"]))
        except (ValueError, TypeError, KeyError) as error:
            advice = "Put back a copy, or delete it and take cortex out of your agents' settings by hand."
            raise CortexError("damaged", f"{paths.setup} is damaged. Nothing was changed. {advice}") from error

    def save(self, paths: PalacePaths) -> None:
        with storage_errors(paths.setup):
            if self == SetupManifest():
                with suppress(FileNotFoundError):
                    os.unlink(paths.setup)
            else:
                record = {"format": _FORMAT, "version": __version__, **asdict(self)}
                write_atomically(paths.setup, json.dumps(record, indent=2).encode() + b"\n")

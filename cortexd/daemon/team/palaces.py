"""A team is a set of whole palaces, which share no row, no keyword statistics and no vector index.

| Key           | Holds                                     |
|---------------|-------------------------------------------|
| users/NAME    | that user's L2                            |
| owner         | the same, for the server's own account    |
| projects/NAME | that project's L3 and L4                  |
| errors        | the fixes that people taught              |
"""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from cortexd.common.atomic_write import move, storage_errors
from cortexd.common.paths import PalacePaths
from cortexd.daemon.services import Services
from cortexd.daemon.team.roster import OWNER
from cortexd.index import server_collections
from cortexd.palace import Palace, SharedServices

ERRORS = "errors"


@dataclass(frozen=True)
class TeamPalace:
    key: str
    services: Services

    @property
    def palace(self) -> Palace:
        return self.services.palace


def key_of_user(name: str) -> str:
    return name if name == OWNER.name else f"users/{name}"


def key_of_project(name: str) -> str:
    return f"projects/{name}"


class TeamPalaces:
    """The team's open palaces. Whoever changes them holds the team's lock."""

    def __init__(self, owner: Services) -> None:
        self._owner = owner
        self._alike = replace(owner.sharing)
        self.by_key = {OWNER.name: TeamPalace(OWNER.name, owner)}
        """The palaces. The dict is replaced and never changed, so that it can be read without a lock."""

    def open(self, key: str, connect: Callable[[SharedServices], None] = lambda _: None) -> TeamPalace:
        owner, sharing = self._owner, replace(self._alike)
        paths = PalacePaths(os.path.join(owner.paths.team, key), within=owner.paths)
        paths.create()
        connect(sharing)
        space = TeamPalace(key, Services(paths, owner.settings, owner.identity, sharing))
        self.by_key = {**self.by_key, key: space}
        return space

    def set_aside(self, key: str) -> str:
        """Closes a palace, and moves it to where no namesake will find it. Returns that folder."""
        paths = self.by_key[key].services.paths
        self.by_key[key].services.stop()
        self.by_key = {other: space for other, space in self.by_key.items() if other != key}
        server_collections.drop_all(paths)
        folder = os.path.join(self._owner.paths.team, "removed", f"{key}-{time.time_ns() // 10**6}")
        with storage_errors(folder):
            os.makedirs(os.path.dirname(folder), mode=0o700, exist_ok=True)
            move(paths.data, folder)
        return folder

    def others(self) -> list[Services]:
        """The services of all palaces but the owner's, which the daemon starts and stops itself."""
        return [space.services for space in self.by_key.values() if space.services is not self._owner]

    def stop(self) -> None:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(Services.stop, self.others()))

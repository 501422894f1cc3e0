"""What a method is given besides its parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from cortexd import wire
from cortexd.common.progress import Caller
from cortexd.daemon.method_table import Method
from cortexd.daemon.services import Services
from cortexd.palace import Palace


class Administration(Protocol):
    def reload(self) -> wire.Reloaded: ...
    def listing(self) -> wire.Team: ...
    def add_user(self, name: str, *, admin: bool, take_over: bool) -> wire.Token: ...
    def remove_user(self, name: str) -> wire.TeamChanged: ...
    def renew_token(self, name: str) -> wire.Token: ...
    def revoke_token(self, name: str) -> wire.TeamChanged: ...
    def add_to_project(self, name: str, members: Sequence[str], *, take_over: bool) -> wire.TeamChanged: ...
    def problem(self) -> str | None: ...
    def reassign_fixes(self) -> None: ...
    def remove_from_project(self, name: str, members: Sequence[str]) -> wire.TeamChanged: ...
    def remove_project(self, name: str) -> wire.TeamChanged: ...


@dataclass(frozen=True)
class Call:
    services: Services
    caller: Caller
    team: Administration | None = None

    @property
    def palace(self) -> Palace:
        return self.services.palace


def invoke(services: Services, target: Method, caller: Caller, params: Any) -> object:
    return target.function(Call(services, caller), **target.validate(params))

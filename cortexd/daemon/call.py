"""What a method is given besides its parameters."""

from dataclasses import dataclass

from cortexd.daemon.services import Services
from cortexd.layers.intake import Caller
from cortexd.layers.palace import Palace


@dataclass(frozen=True)
class Call:
    services: Services
    caller: Caller

    @property
    def palace(self) -> Palace:
        return self.services.palace

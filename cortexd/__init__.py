"""Long-term memory for AI coding agents. The names exported here are the whole public Python API."""

from cortexd.common.errors import CortexError
from cortexd.common.version import __version__

TYPE_CHECKING = False  # a hook loads this file, and `typing` would add half a Python start to it
if TYPE_CHECKING:
    from cortexd.client.api import Client
else:

    def __getattr__(name: str) -> object:
        if name != "Client":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from cortexd.client.api import Client

        return Client


__all__ = ["Client", "CortexError", "__version__"]

"""Long-term memory for AI coding agents. The names exported here are the whole public Python API."""

from cortexd.client import Client
from cortexd.common.errors import CortexError
from cortexd.common.version import __version__

__all__ = ["Client", "CortexError", "__version__"]

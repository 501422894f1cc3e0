"""The socket client. It imports only the standard library."""

from cortexd.client.api import Client

__all__ = ["Client"]

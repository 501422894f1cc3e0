"""The socket client. Hooks load it on every prompt, so it imports little, and only the standard library."""

from cortexd.client.api import Client

__all__ = ["Client"]

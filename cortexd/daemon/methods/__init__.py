"""The socket's methods, one module for each feature. Importing this package fills the method table.

A method's docstring is its entry in docs/socket.md, and the docstring of its `Client` method.
"""

from cortexd.daemon.methods import dmn, evolution, facts, history, memories, team

__all__ = ["dmn", "evolution", "facts", "history", "memories", "team"]

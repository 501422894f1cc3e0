"""The socket's methods, one module for each feature. Importing this package fills the method table.

A method's docstring is its entry in docs/socket.md, and its first paragraph is that of the `Client` method.
"""

import importlib
import pkgutil

from cortexd.daemon.method_table import METHODS

__all__ = ["METHODS"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

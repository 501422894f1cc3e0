"""The mark that `uninstall --purge-data` leaves, so that the hooks and MCP servers of agents that are still open start
no new palace. Hooks load this file, so it imports little.

It lies in the temporary folder: nothing of cortexd stays in the home folder, and no agent outlives a restart.
"""

import os

from cortexd.common.paths import PalacePaths, private_folder

_NAME_CHARS = 200


def _path(paths: PalacePaths) -> str:
    name = os.fsencode(paths.data).replace(b"%", b"%%").replace(b"/", b"%")[-_NAME_CHARS:]
    return os.path.join(private_folder(), f"uninstalled{os.fsdecode(name)}")


def mark(paths: PalacePaths) -> None:
    private_folder(create=True)
    open(_path(paths), "w").close()


def is_marked(paths: PalacePaths) -> bool:
    """Whether the palace was uninstalled, and nobody has started it since."""
    try:
        return os.lstat(_path(paths)).st_uid == os.getuid() and not os.path.isdir(paths.logs)
    except OSError:
        return False


def lift(paths: PalacePaths) -> None:
    if os.path.lexists(path := _path(paths)) and os.lstat(path).st_uid == os.getuid():
        os.unlink(path)

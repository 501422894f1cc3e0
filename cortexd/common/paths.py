"""Where a palace keeps its files. Plain `os.path`, because every client start pays for imports here."""

import os
import stat

from cortexd.common.errors import CortexError

_MAX_SOCKET_BYTES = 103  # macOS; Linux allows 107


class PalacePaths:
    """The files of one palace: `home` if given, else CORTEX_HOME, else the XDG folders."""

    def __init__(self, home: str | os.PathLike[str] | None = None, within: "PalacePaths | None" = None) -> None:
        chosen = home or os.environ.get("CORTEX_HOME")
        self.is_default = not chosen
        if chosen:
            self.data = config_folder = absolute(chosen)
        else:
            self.data = _xdg_folder("XDG_DATA_HOME", "~/.local/share")
            config_folder = _xdg_folder("XDG_CONFIG_HOME", "~/.config")
        self.config: str = within.config if within else os.path.join(config_folder, "config.yaml")
        self.around: tuple[str, ...] = (within.data,) if within else ()
        """The folder of the palace that holds this one, which must not be mined either."""
        self.store = os.path.join(self.data, "cortex.db")
        self.embeddings = os.path.join(self.data, "embeddings.db")
        self.index = os.path.join(self.data, "index")
        self.collections = os.path.join(self.data, "collections.json")
        self.backups = os.path.join(self.data, "backups")
        self.reports = os.path.join(self.data, "reports")
        self.damaged = os.path.join(self.data, "damaged")
        self.draft_store = os.path.join(self.data, "draft.db")
        self.import_scratch = os.path.join(self.data, "import-scratch")
        self.purged = os.path.join(self.data, "purged.json")
        self.reserve = os.path.join(self.data, "reserve")
        self.logs = os.path.join(self.data, "logs")
        self.log = os.path.join(self.logs, "cortexd.log")
        self.start_log = os.path.join(self.logs, "start.log")
        self.lock = os.path.join(self.data, "daemon.lock")
        self.start_lock = os.path.join(self.data, "start.lock")
        self.daemon_record = os.path.join(self.data, "daemon.json")
        self.socket = os.path.join(self.data, "cortexd.sock")
        self.events = os.path.join(self.data, "events")
        self.conversations = os.path.join(self.data, "conversations")
        self.told = os.path.join(self.data, "told")
        self.attendance = os.path.join(self.data, "attendance")
        self.tallies = os.path.join(self.data, "tallies")
        self.upgrade_report = os.path.join(self.data, "upgrade-report.txt")
        self.upgrade_notice = os.path.join(self.data, "upgrade-notice")
        self.upgrade_notice_for_agents = os.path.join(self.data, "upgrade-notice-for-agents")
        self.setup = os.path.join(self.data, "setup.json")
        self.setup_lock = os.path.join(self.data, "setup.lock")
        self.source_orders = os.path.join(self.data, "source-orders.json")
        self.sync = os.path.join(self.data, "sync.db")
        self.sync_key = os.path.join(self.data, "sync.key")
        self.team = os.path.join(self.data, "team")
        self.team_link = os.path.join(self.data, "team-link.json")
        self.team_outbox = os.path.join(self.data, "team-outbox")

    def own_files(self) -> list[str]:
        """All that cortexd makes in the data folder."""
        return [path for path in vars(self).values() if isinstance(path, str) and path not in (self.data, self.config)]

    def is_synced(self) -> bool:
        return os.path.exists(self.sync_key)

    def check_not_own(self, path: str) -> None:
        """Refuses a path inside the palace. Even reading the store with `open` would drop SQLite's locks."""
        own = [*self.own_files(), self.config]
        if any(is_within(path, place) or path in (f"{place}-wal", f"{place}-shm") for place in own):
            raise CortexError("invalid", f"{printable(path)} is part of the palace itself. Name another file.")

    def create(self) -> None:
        try:
            for folder in (self.data, self.logs):
                os.makedirs(folder, mode=0o700, exist_ok=True)
                os.chmod(folder, 0o700)
        except OSError as error:
            cause = f"Cannot create the palace in {self.data}: {error.strerror}."
            advice = "Set CORTEX_HOME to a folder that you can write to."
            raise CortexError("storage", f"{cause} {advice}") from error

    def choose_socket(self) -> str:
        """The path to listen on. Clients read the choice from `daemon_record`."""
        if len(os.fsencode(self.socket)) <= _MAX_SOCKET_BYTES:
            return self.socket
        import hashlib

        name = hashlib.sha256(os.fsencode(self.data)).hexdigest()[:24]
        return os.path.join(private_folder(create=True), f"{name}.sock")


def private_folder(*, create: bool = False) -> str:
    """A folder in /tmp that only this user can read, for what cannot lie in a palace."""
    folder = f"/tmp/cortexd-{os.getuid()}"
    if create:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        info = os.lstat(folder)
        if not stat.S_ISDIR(info.st_mode) or info.st_uid != os.getuid() or info.st_mode & 0o077:
            advice = "Remove it, or shorten CORTEX_HOME."
            raise CortexError("storage", f"{folder} is not a private folder of yours. {advice}")
    return folder


def _xdg_folder(variable: str, default: str) -> str:
    value = os.environ.get(variable, "")
    return absolute(os.path.join(value if os.path.isabs(value) else default, "cortexd"))


def absolute(path: str | os.PathLike[str]) -> str:
    """The canonical form of a path: `~` expanded and links resolved."""
    return os.path.realpath(os.path.expanduser(path))


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def check_folder_of(path: str) -> None:
    if not os.path.isdir(folder := os.path.dirname(path)):
        raise CortexError("not_found", f"There is no folder {printable(folder)}. Create it first.")


def with_tilde(path: str) -> str:
    home = os.path.expanduser("~")
    return "~" + path[len(home) :] if home != "/" and is_within(path, home) else path


def printable(path: str) -> str:
    """A path as valid UTF-8, whatever bytes its name holds."""
    return path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")

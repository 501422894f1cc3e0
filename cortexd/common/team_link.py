"""The team that this machine has joined, if any. Every hook asks, so it imports next to nothing."""

import os

from cortexd.common import quick_json
from cortexd.common.errors import CortexError, check_format
from cortexd.common.paths import PalacePaths

WITH_PROGRESS = "application/x-ndjson"
DRAWERS_HEADER = "Cortex-Drawers"

_FORMAT = 1


class TeamLink:
    def __init__(self, url: str, token: str, authority: str | None, user: str = "") -> None:
        self.url, self.token, self.user = url, token, user
        self.authority = authority
        """The certificates to trust, as PEM. None is the system's."""


def read(paths: PalacePaths) -> TeamLink | None:
    """The joined team, if any. An unreadable file is an error, or memories would quietly go to a local palace."""
    if os.environ.get("CORTEX_TEAM") == "0":
        return None
    try:
        with open(paths.team_link, "rb") as file:
            record = quick_json.loads(file.read().removeprefix(b"\xef\xbb\xbf"))
        check_format(paths.team_link, record["format"], _FORMAT)
        authority = record["authority"] and str(record["authority"])
        return TeamLink(str(record["url"]), str(record["token"]), authority, str(record["user"]))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError) as error:
        advice = "Run `cortex team join` again, or `cortex team leave`."
        raise CortexError("config", f"{paths.team_link} cannot be read. {advice}") from error


def save(paths: PalacePaths, link: TeamLink) -> None:
    from cortexd.common.atomic_write import storage_errors, write_atomically

    paths.create()
    with storage_errors(paths.team_link):
        write_atomically(paths.team_link, quick_json.dumps({"format": _FORMAT, **vars(link)}))

"""Joins this machine to a team, and takes it out again."""

import os
import re
import shutil
import ssl
from contextlib import closing, suppress

from cortexd import wire
from cortexd.client.team_connection import TeamConnection
from cortexd.common import team_link
from cortexd.common.addresses import server_url
from cortexd.common.errors import CortexError
from cortexd.common.lazy_regex import regex
from cortexd.common.paths import PalacePaths, printable
from cortexd.common.text_file import TextFile

_ANSWER_SECONDS = 30
_CERTIFICATE = regex(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")


def join(paths: PalacePaths, url: str, token: str, authority_file: str | None) -> tuple[str, wire.Membership]:
    """Joins a team. Nothing is saved unless its daemon accepts the token."""
    try:
        url = server_url(url)
    except ValueError as error:
        raise CortexError("invalid", f"Bad URL: {error}.") from error
    if not re.fullmatch(r"\w{20,200}", token := token.strip(), re.ASCII):
        raise CortexError("invalid", "That is no token. Give the one word that starts with ctxd_.")
    link = team_link.TeamLink(url, token, authority_file and _certificates_in(authority_file))
    with closing(TeamConnection(link)) as connection:
        membership: wire.Membership = connection.call("ping", {}, _ANSWER_SECONDS)["team"]
    link.user = membership["user"]
    if not ((before := _present_link(paths)) and (before.url, before.user) == (link.url, link.user)):
        shutil.rmtree(paths.team_outbox, ignore_errors=True)  # it is not this user's to send
    team_link.save(paths, link)
    return url, membership


def _certificates_in(path: str) -> str:
    """The certificates in a PEM file, without any key that it holds too."""
    if not os.path.exists(path):
        raise CortexError("not_found", f"There is no file {printable(path)}. Check the path.")
    certificates = _CERTIFICATE.findall(TextFile.read(path).text)
    found = "\n".join(line.strip() for one in certificates for line in one.splitlines())
    with suppress(ssl.SSLError, ValueError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=found)
        return found
    raise CortexError("invalid", f"{printable(path)} holds no PEM certificate. Ask the team's administrator for it.")


def _present_link(paths: PalacePaths) -> team_link.TeamLink | None:
    with suppress(CortexError):
        return team_link.read(paths)
    return None


def leave(paths: PalacePaths) -> bool:
    """Leaves the team, and returns whether this machine was in one."""
    shutil.rmtree(paths.team_outbox, ignore_errors=True)
    with suppress(FileNotFoundError):
        os.unlink(paths.team_link)
        return True
    return False

"""Parses what people type into a URL: server addresses and flags."""

import ipaddress
import re
from urllib.parse import urlsplit

_TRUTHS = {"": True, "true": True, "1": True, "false": False, "0": False}


def server_url(text: str) -> str:
    """Normalizes a server's URL. The ValueError for a bad one never quotes it, since it may hold a password."""
    try:
        parts = urlsplit(text.strip())
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or parts.query or parts.fragment or not re.fullmatch(r"[\w.:/~@\[\]-]+", text.strip(), re.ASCII):
        raise ValueError("it should look like http://HOST:PORT or https://HOST:PORT")
    if "@" in parts.netloc:
        raise ValueError("it cannot hold a user name or password")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def host_and_port(text: str) -> tuple[str, int]:
    """Splits HOST:PORT, or raises ValueError."""
    found = re.fullmatch(r"(?:\[([0-9a-fA-F:.]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*)):(\d{1,5})", text.strip(), re.ASCII)
    if not (found and 0 < int(found[3]) < 2**16):
        raise ValueError("it should be HOST:PORT, such as 127.0.0.1:7700 or 0.0.0.0:7700")
    return found[1] or found[2], int(found[3])


def parse_flag(text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise ValueError("it should be true or false")
    return _TRUTHS[text.lower()]

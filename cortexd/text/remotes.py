"""The address of a git remote, in one spelling for all protocols and without credentials. No I/O."""

import hashlib

from cortexd.common.lazy_regex import regex

HASHED = "#"
"""What starts a remote that is known only by its hash, as an export has it."""

_ADDRESS = regex(r"(?:[\w+.-]+://(?:.*@)?([^/:]*)(?::\d*(?=/))?[:/]|(?:[^/]*@)?([^/:]+):)/*([^?#]*)")
_OF_A_PROTOCOL = regex(r"^(?:www|ssh|altssh)\.|(?<=/)(?:v3|scm)/(?=[^/]+/)|(?<=/)_git/")


def normalised(url: str) -> str | None:
    """A remote as HOST/PATH. None for a folder on this machine."""
    found = _ADDRESS.match(url)
    if not found or url.startswith("file:") or not (host := found[1] or found[2]):
        return None
    return _OF_A_PROTOCOL.sub("", f"{host}/{found[3]}".lower().rstrip("/").removesuffix(".git"))


def name_of(remote: str) -> str:
    return remote.rpartition("/")[2].removesuffix(".git")


def hash_of(remote: str) -> str:
    return remote[1:] if remote.startswith(HASHED) else hashlib.sha256(ascii(remote).encode()).hexdigest()[:32]


def _is_an_alias(host: str) -> bool:
    """Whether a host is a name from the user's ssh or git config, such as gh or github.com-work."""
    return bool(host) and ("." not in host or not host.rpartition(".")[2].isalnum())


def are_the_same(one: str, other: str) -> bool:
    (host, _, path), (other_host, _, other_path) = one.partition("/"), other.partition("/")
    if "/" in path and path == other_path and (_is_an_alias(host) or _is_an_alias(other_host)):
        return True
    return one == other or (HASHED in (one[:1], other[:1]) and hash_of(one) == hash_of(other))

"""Whether a change can be what cured an error, or only came between a failure and a pass. No I/O."""

import re

_TRANSIENT = re.compile(
    r"(?i)\b(?:ECONNRESET|ETIMEDOUT|ESOCKETTIMEDOUT|EAI_AGAIN|EPIPE|ENETUNREACH|EHOSTUNREACH|ERR_SOCKET_TIMEOUT)\b"
    r"|connection (?:was |has been )?(?:reset|aborted|timed out|closed)|socket hang up|network (?:error"
    r"|is unreachable|timeout)"
    r"|(?:read|connect|operation|request|handshake|i/o) ?time(?:d )?out|temporary failure|temporarily unavailable"
    r"|could not resolve host|remote end (?:hung up|closed)|early eof|bad gateway|service unavailable|gateway time-?out"
    r"|too many requests|rate limit|try again later|\b(?:http|status|error|code)\D{0,12}(?:429|50[234])\b"
)
_LACK = re.compile(
    r"(?i)not found|no module|can(?:not|'t) (?:find|load|open|resolve)|missing|not installed|no such file"
    r"|could not (?:find|resolve|load)|not recognized|unresolved|failed to resolve|is required|no required module"
)
_SETS_UP_THE_NETWORK = re.compile(r"(?i)proxy|registry|mirror|index-url|timeout|retr(?:y|ies)|dns|vpn|postBuffer")
_BOOKKEEPING = re.compile(r"(?:git(?: -C \S+)? (?:add|commit|push|tag|stash list)|gh (?:pr|issue|run)|jj)\b")
_PROSE_FILE = re.compile(r"(?i)\.(?:md|markdown|rst|adoc)$")


def is_about_something_missing(error: str) -> bool:
    """Whether an error says that something is missing, which does not change by chance."""
    return bool(_LACK.search(error))


def is_coincidence(error: str, fix: str) -> bool:
    """Whether the error is a network fault that passed by itself, whatever was done meanwhile."""
    return bool(_TRANSIENT.search(error)) and not _SETS_UP_THE_NETWORK.search(fix)


def may_bear_on(command: str, file: str, failure: str) -> bool:
    """Whether a change could cure `failure`, a command with its error. A commit or a note cures no test."""
    if file:
        return not _PROSE_FILE.search(file) or bool(re.search(r"(?i)\.(?:md|rst|adoc)\b|docs?\b|markdown", failure))
    return not _BOOKKEEPING.match(command) or bool(re.search(r"\b(?:git|gh|jj|commit|uncommitted)\b", failure))

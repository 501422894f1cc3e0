"""Which of the changes between a failure and a pass can be the cure, and which only came between."""

import os
import re
from functools import lru_cache

from cortexd.agents.event import ToolAction
from cortexd.common.lazy_regex import regex
from cortexd.evolution.signatures.missing import missing_in
from cortexd.evolution.signatures.output import ErrorReport
from cortexd.text import destructive
from cortexd.text.shell.effects import Effect, effect_of
from cortexd.text.shell.syntax import parse

_TRANSIENT = regex(
    r"(?i)\b(?:ECONNRESET|ETIMEDOUT|ESOCKETTIMEDOUT|EAI_AGAIN|EPIPE|ENETUNREACH|EHOSTUNREACH|ERR_SOCKET_TIMEOUT)\b"
    r"|connection (?:was |has been )?(?:reset|aborted|timed out|closed)|socket hang up|network (?:error"
    r"|is unreachable|timeout)"
    r"|(?:read|connect|operation|request|handshake|i/o) ?time(?:d )?out|temporary failure|temporarily unavailable"
    r"|could not resolve host|remote end (?:hung up|closed)|early eof|bad gateway|service unavailable|gateway time-?out"
    r"|too many requests|rate limit|try again later|\b(?:http|status|error|code)\D{0,12}(?:429|50[234])\b"
)
_LACK = regex(
    r"(?i)not found|no module|can(?:not|'t) (?:find|load|open|resolve)|missing|not installed|no such file"
    r"|could not (?:find|resolve|load|locate|read)|not recognized|unresolved|failed to resolve|is required|undefined"
    r"|no required module|not set\b|(?:does|did) not (?:exist|match|contain)|not a \w+ repository|no (?:rule|targets)"
    r"|no \w+ (?:\w+ )?found"
)
_SETS_UP_THE_NETWORK = regex(r"(?i)proxy|registry|mirror|index-url|timeout|retr(?:y|ies)|dns|vpn|postBuffer")
_BOOKKEEPING = regex(r"\b(?:git(?: -C \S+)? (?:add|commit|push|tag|stash|fetch)|gh (?:pr|issue|run|api)|jj)\b")
_PROSE_FILE = regex(r"(?i)\.(?:md|markdown|rst|adoc)$")
_SETTINGS_FILE = regex(
    r"(?i)(?:^|/)(?:\.[^/]+|[^/.]+|[^/]*(?:config|setup|conftest|settings)[^/]*)$"
    r"|\.(?:jsonc?|toml|ya?ml|txt|ini|cfg|conf|env|lock|mod|xml|gradle|kts|properties|\w+proj|cabal|gemspec|cmake)$"
)
_PUTS_IN_PLACE = regex(r"(?:cd \S+ && )?(?:cp|touch|echo|git|make|\S*/\S+)\b")
EDITS_IN_PLACE = regex(r"\b(?:sed|perl)\b.* -\w*i\b")
INSTALLS = regex(r" (?:install|add|i|ci|sync|get|require)\b")


def is_about_something_missing(error: str) -> bool:
    """Whether an error says that something is missing, which does not change by chance."""
    return bool(_LACK.search(error))


def is_coincidence(error: str, fix: str) -> bool:
    """Whether the error is a network fault that passed by itself, whatever was done meanwhile."""
    return bool(_TRANSIENT.search(error)) and not _SETS_UP_THE_NETWORK.search(fix)


def may_bear_on(change: ToolAction, failure: str) -> bool:
    """Whether a change could cure `failure`, a command with its error. A commit or a note cures no test."""
    if change.file:
        speaks_of_prose = re.search(r"(?i)\.(?:md|rst|adoc)\b|docs?\b|markdown|skill", failure)
        return not _PROSE_FILE.search(change.file) or bool(speaks_of_prose)
    return not _BOOKKEEPING.search(change.command) or bool(re.search(r"\b(?:git|gh|jj|commit|uncommitted)\b", failure))


def is_source(file: str) -> bool:
    """Whether a file holds code. A change of the project's settings can cure an error anywhere in it."""
    return not _SETTINGS_FILE.search(file)


def file_edited_by(change: ToolAction) -> str:
    return change.command.split()[-1].strip("'\"") if EDITS_IN_PLACE.search(change.command) else change.file


def corrects(change: ToolAction, earlier: ToolAction) -> bool:
    """Whether a command is an earlier one again, with another value for one of its long options."""
    shapes = {re.sub(r"(?<= )(--[\w-]+[ =])[^\s-]\S*", r"\1", one.command) for one in (change, earlier)}
    return bool(change.command) and len(shapes) == 1 and not re.search(r" (?:install|add|build) ?", change.command)


def is_a_formatter(command: str) -> bool:
    return bool(re.search(r"\b(?:\w*fmt|format|black|prettier|isort)\b", command))


def effect_in(line: str) -> Effect:
    return next((effect_of(command) for command in reversed(parse(line).commands) if not command.is_nested), "nothing")


@lru_cache(maxsize=4096)
def only_tidies(fix: str) -> bool:
    """Whether a fix is to run a formatter, or a linter that mends what it finds."""
    commands = destructive.commands_in(fix)
    return bool(commands) and all(effect_in(command) == "tidies" for command in commands)


def explaining(changes: list[ToolAction], report: ErrorReport) -> list[ToolAction]:
    """The changes without those that the error shows to be beside the point."""
    thing = next(filter(None, map(missing_in, report.lines)), None)
    name = os.path.basename(thing.name).lower() if thing and thing.sort != "name" else None
    effects = {change: effect_in(change.command) for change in changes if not file_edited_by(change) and change.command}
    setting_up = [change for change, effect in effects.items() if effect == "sets up"]
    edits_code = any(is_source(file) for change in changes if (file := file_edited_by(change)))
    is_supplied = name and any(name in one.command.lower() or INSTALLS.search(one.command) for one in setting_up)

    def explains(change: ToolAction) -> bool:
        if change not in effects:
            is_aside = is_supplied and is_source(file_edited_by(change))
            return not is_aside or str(name) in f"{change.command} {change.before} {change.after}".lower()
        if effects[change] == "tidies":
            return not (name or edits_code)
        if edits_code and not name:  # a build or a trial run then only checks the edit
            return bool(INSTALLS.search(change.command))
        return change in setting_up or not setting_up or bool(_PUTS_IN_PLACE.match(change.command))

    return list(filter(explains, changes))

"""What a command is for, going by the words that tools of every kind use."""

import re
from functools import lru_cache
from typing import Literal

from cortexd.common.lazy_regex import regex
from cortexd.text.shell.syntax import SimpleCommand
from cortexd.text.shell.wrappers import unwrapped

Effect = Literal["nothing", "shows", "checks", "tidies", "sets up", "changes"]
"""`shows` prints what is stored, `checks` runs something and changes nothing, and `tidies` formats or fixes code."""

RUNNERS = frozenset(
    """bun bundle bunx composer deno gradle gradlew hatch just make mise mvn mvnw node npm npx pdm pip pipenv pipx pixi
    pnpm pnpx poetry py python rake rye task tox uv uvx yarn""".split()
)
"""Programs whose arguments name what they run."""

_IDLE = frozenset(
    """[ [[ : cd clear date echo exit false popd printf pushd pwd set sleep test true type wait where whereis
    which""".split()
)
_SHOWS = frozenset(
    """ag awk bat cat cmp column command cortex cut df diff dmesg du env fd file find free grep head hexdump hostname id
    journalctl jq ldd less ls lsof man netstat nl nm od pgrep ping printenv ps readlink realpath rg sed sort ss stat
    strings tac tail tee tr tree uname uniq wc whoami xxd yq zcat""".split()
)
_SHOWING_VERBS = frozenset(
    """blame cat checks describe diff doc find freeze grep help info inspect list log logs ls ls-files outdated ps
    rev-parse search show status tree version view watch why""".split()
)
_CHECKS = frozenset(
    """check clippy curl eslint flake8 jest lint mocha mypy nextest phpunit pylint pyright pytest rspec rubocop
    shellcheck test tests tsc typecheck unittest validate verify vet vitest""".split()
)
_TIDIES = frozenset("autofix black fix fmt format gofmt goimports isort prettier rustfmt".split())
SETS_UP = frozenset(
    """activate add bootstrap build chmod ci codegen compile configure deps download ensurepip export fetch gen generate
    get i init install ln login migrate mkdir prepare pull rebuild require restore seed setup source start sync tidy up
    update upgrade use venv""".split()
)
_FIXING_FLAG = regex(r"--(?:fix|write|apply|auto-?correct|in-place)(?:-\w+)?")
_INLINE_SCRIPT = regex(r"\b(?:python[\d.]*|node|ruby|perl|bun) -[ce] ")
_NAME = regex(r"[A-Za-z][\w:-]*")
_WORDS_THAT_SAY_WHAT = 5


def verbs_of(command: SimpleCommand) -> list[str]:
    """The words that say what a command does: its program, subcommands and scripts, also behind a wrapper's `--`."""
    words, verbs, values = unwrapped(command).words, list[str](), list[str]()
    for at, word in enumerate(words):
        is_start = not at or words[at - 1].text == "--"
        name = word.text.rpartition("/")[2].partition(".")[0] if is_start else word.text
        if _NAME.fullmatch(name) and not word.is_quoted:
            may_be_a_value = not is_start and words[at - 1].text.startswith("-") and words[at - 1].text != "-m"
            (values if may_be_a_value else verbs).append(name.lower())
    return [*verbs[:_WORDS_THAT_SAY_WHAT], *values[:1]]


def without_version(program: str) -> str:
    return program.rstrip("0123456789.")


def is_runner(program: str) -> bool:
    return without_version(program) in RUNNERS


def does_work(effect: Effect) -> bool:
    return effect not in ("nothing", "shows")


def _writes(command: SimpleCommand) -> bool:
    flags = [word.text for word in command.words if word.source.startswith("-")]
    if command.program in ("sed", "perl"):
        return any(re.match(r"-\w*i|--in-place", flag) for flag in flags)
    return not {"find": {"-delete"}, "curl": {"-o", "-O", "-X", "-d"}}.get(command.program, set()).isdisjoint(flags)


@lru_cache(maxsize=1024)
def effect_of(typed: SimpleCommand) -> Effect:
    command = unwrapped(typed)
    program, arguments = command.program, command.texts[1:]
    is_plain = program in _IDLE or program in _SHOWS
    if _writes(command) or (is_plain and command.outputs):
        return "changes"
    if is_plain or not program:
        return "shows" if program in _SHOWS else "nothing"
    if {"--version", "--help"} & set(arguments):
        return "checks"
    if command.stdin is not None or _INLINE_SCRIPT.search(" ".join(command.texts[:5])):
        return "checks"  # a throwaway script
    return "sets up" if program == "." else _effect_by_name(verbs_of(command), arguments)


def _effect_by_name(verbs: list[str], arguments: list[str]) -> Effect:
    only_checks = not {"--check", "--diff", "--dry-run", "--noEmit", "--verify-no-changes"}.isdisjoint(arguments)
    if any(map(_FIXING_FLAG.fullmatch, arguments)):
        return "tidies"
    for at, verb in enumerate(verbs):
        parts = set(re.split(r"[:_-]", verb))
        if parts & _TIDIES:
            return "checks" if only_checks or "check" in parts else "tidies"
        if parts & _CHECKS:
            return "checks"
        if parts & SETS_UP:
            return "checks" if only_checks else "sets up"
        if at and (verb in _SHOWING_VERBS or (verb in ("branch", "remote") and verb == verbs[-1])):
            return "shows"
    return "checks" if only_checks else "changes"

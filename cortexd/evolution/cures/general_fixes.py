"""Tells the fixes that say nothing of the project in which they were found, and so may be offered in any."""

import re

from cortexd.common.lazy_regex import regex
from cortexd.evolution.cures import causes
from cortexd.text import destructive
from cortexd.text.shell.syntax import parse

# The words of public tools. Any other word of a command may be a project's own.
_COMMON = frozenset(
    """apk apt apt-get brew bun bundle cargo choco composer conda corepack deno dnf docker dotnet flutter gem
    git go gradle mamba mix mvn npm npx nvm pacman pdm pip pip3 pipenv pipx playwright pnpm pod poetry
    pre-commit prisma pub pyenv python python3 rustup service source sudo systemctl uv xcode-select yarn yum
    activate add build chromium ci component compose deps.get download enable ensurepip fetch generate get i
    init install lfs mod pull rebuild require restore run start submodule sync target tidy up update upgrade
    use venv . .venv .venv/bin/activate venv/bin/activate .venv/bin/pip venv/bin/pip requirements.txt
    requirements-dev.txt -D -S -U -d -e -g -m -q -r -y --all-extras --dev --frozen-lockfile --global --init
    --install --legacy-peer-deps --no-cache-dir --quiet --rebase --recursive --save --save-dev --silent
    --upgrade --user --with-deps""".split()
)
_TRIMS_OUTPUT = regex(r"(?:head|tail)(?: -n)?(?: -?\d+)?")
_INSTALLS = regex(r" (?:install|add|i|get|require) ")
_PACKAGE = regex(r"(?P<name>@?[A-Za-z][\w.+/-]*?)(?:\[[\w,]+\])?(?:(?:[=<>~]=?|@)[\^~]?[\w.*]+)?")
_PUBLIC_NAME = regex(r"(?:@types/)?[A-Za-z][\w+-]*")
_PARTICULAR = regex(r"\w[/\\]\w|(?<!\S)[~.]?/\w|\w\.[A-Za-z]{1,8}\b|\d+\.\d+\.\d+\.\d+|\w@\w|(?<!\S)\.\w")


def is_general(fix: str, error: str) -> bool:
    """Whether a fix names nothing of its project. Words of `error` are safe: its reader has seen them."""
    lines = destructive.commands_in(fix)
    rest = re.sub(r"(?i)`|\b(?:then )?run ", "", fix).strip().rstrip(".") if not lines else ""
    if lines and re.sub(r"(?i)(?:; then )?run `[^`]+`", "", fix).strip(". "):
        return False  # it also holds an edit, or a remark
    scripts = [parse(line) for line in lines or [rest[:1].lower() + rest[1:]]]
    parts = [command.source for script in scripts for command in script.commands]
    if not all(script.is_sound for script in scripts):
        return False
    return bool(parts) and all(_TRIMS_OUTPUT.fullmatch(part) or _is_general_command(part, error) for part in parts)


def _is_general_command(command: str, error: str) -> bool:
    words, installing = command.split(), _INSTALLS.search(command)
    own = [word.strip("'\"") for word in words if word not in _COMMON]
    if not words or words[0] not in _COMMON or destructive.is_destructive(command):
        return False
    names = [package["name"] if (package := _PACKAGE.fullmatch(word)) else word for word in own]
    unnamed = [name for name in names if not re.search(rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])", error)]
    # The package need not have the name of what is missing: opencv-python brings cv2.
    installs_it = installing and len(own) == 1 and own[0] in command[installing.end() :]
    may_be_the_lack = installs_it and causes.is_about_something_missing(error)
    return not unnamed or bool(may_be_the_lack and _PUBLIC_NAME.fullmatch(unnamed[0]))


def names_a_place(text: str) -> bool:
    """Whether a text names a file, a folder or a host."""
    return bool(_PARTICULAR.search(text))

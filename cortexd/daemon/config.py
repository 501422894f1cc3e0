"""Reads config.yaml into settings. The file is never written."""

import dataclasses
import os
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from cortexd.common.addresses import host_and_port, is_loopback, server_url
from cortexd.common.errors import CortexError, check_format, nearest
from cortexd.common.settings import CONFIG_FORMAT, Settings, TeamSettings
from cortexd.dmn.cron import Cron

_MAX_BYTES = 2**20


def flatten(settings: Any, prefix: str = "") -> dict[str, object]:
    """Every key, dotted, with its value."""
    flat: dict[str, object] = {}
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        is_section = dataclasses.is_dataclass(value)
        flat |= flatten(value, f"{prefix}{field.name}.") if is_section else {prefix + field.name: value}
    return flat


def load(path: str) -> Settings:
    given = _read(path)
    if isinstance(version := given.get("version"), int):
        check_format(path, version, CONFIG_FORMAT)
    try:
        settings = TypeAdapter(Settings).validate_python(given) if given else Settings()
    except ValidationError as error:
        raise CortexError("config", f"{path}: " + " ".join(map(_describe, error.errors()[:5]))) from error
    for name, line in (("nightly", settings.dmn.nightly), ("weekly", settings.dmn.weekly)):
        try:
            Cron(line)
        except ValueError as error:
            raise CortexError("config", f"{path}: bad value {line!r} for dmn.{name}: {error}.") from error
    weights = settings.search.weights
    if weights.meaning + weights.words == 0:
        raise CortexError("config", f"{path}: search.weights.meaning and search.weights.words cannot both be 0.")
    _check_team(path, settings.team)
    try:
        url = settings.index.url.strip() and server_url(settings.index.url).removesuffix("/api/v2")
    except ValueError as error:
        raise CortexError("config", f"{path}: bad value for index.url: {error}.") from error
    return dataclasses.replace(settings, index=dataclasses.replace(settings.index, url=url))


def _check_team(path: str, team: TeamSettings) -> None:
    for name, file in (("certificate", team.certificate), ("key", team.key)):
        if file and not os.path.isabs(os.path.expanduser(file)):
            raise CortexError("config", f"{path}: bad value {file!r:.60} for team.{name}: give an absolute path.")
    if team.key and not team.certificate:
        raise CortexError("config", f"{path}: team.key is set, but team.certificate is not. Set both.")
    try:
        is_open = team.listen and not is_loopback(host_and_port(team.listen)[0])
    except ValueError as error:
        raise CortexError("config", f"{path}: bad value {team.listen!r:.60} for team.listen: {error}.") from error
    if is_open and not team.certificate:
        raise CortexError(
            "config",
            f"{path}: team.listen is {team.listen}, beyond loopback, where tokens and memories would travel in the "
            "clear. Set team.certificate and team.key, or listen on 127.0.0.1 behind a proxy that speaks TLS.",
        )


def _read(path: str) -> dict[Any, Any]:
    try:
        with open(path, "rb") as file:
            content = file.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            raise CortexError("config", f"{path} is over 1 MB, so it is no config file. Move it away.")
        given = _without_blanks(yaml.safe_load(content) or {})
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise CortexError("config", f"Cannot read {path}: {error.strerror}.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or getattr(error, "reason", None) or error
        advice = "Save it as UTF-8, indent with spaces, and put quotes around a value that starts with * or @."
        raise CortexError("config", f"{path}{where} is not valid YAML: {cause}. {advice}") from error
    if not isinstance(given, dict):
        raise CortexError("config", f"{path} must hold `key: value` lines, as config.example.yaml does.")
    return given


def _without_blanks(value: Any) -> Any:
    """Drops the known keys that have no value, so that a section which is all comments means the defaults."""
    if not isinstance(value, dict):
        return value
    known = {part for key in flatten(Settings()) for part in key.split(".")}
    return {key: _without_blanks(item) for key, item in value.items() if item is not None or key not in known}


def _describe(problem: ErrorDetails) -> str:
    key = ".".join(map(str, problem["loc"]))
    keys = set(flatten(Settings()))
    if problem["type"] in ("unexpected_keyword_argument", "invalid_key"):
        sections = {name.rsplit(".", depth)[0] for name in keys for depth in (1, 2)}
        if key in keys | sections:
            return f"write {key} as nested keys, one a line, not with dots."
        misplaced = [name for name in keys if name.rpartition(".")[2] == problem["loc"][-1]]
        return f"unknown key {key}. The nearest valid key is {nearest(key, misplaced or sorted(keys | sections))}."
    if problem["type"] == "dataclass_type":
        inside = sorted(name for name in keys if name.startswith(f"{key}."))
        return f"{key} is a section, not a value. It holds {', '.join(inside)}."
    expected = problem["msg"].replace("Input", "it").replace("a valid tuple", "a list")
    return f"bad value {problem['input']!r:.60} for {key}: {expected}."

"""The dashboard, health checks and the log as lines for the terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from cortexd import wire
from cortexd.cli.output import one_line, safe, short_path, short_time, size, styled
from cortexd.cli.views import dmn as dmn_views
from cortexd.cli.views import guards as guards_views
from cortexd.cli.views import identity as identity_views
from cortexd.cli.views import sources as sources_views
from cortexd.cli.views import team as team_views
from cortexd.cli.views.common import skipped_lines, verdict
from cortexd.common.phrases import counted

_WINGS_SHOWN = 12
_BAR_WIDTH = 20


def render(status: wire.Status) -> Iterator[str]:
    title = styled(f"cortexd {status['version']}", bold=True)
    yield f"{title}  pid {status['pid']}  {short_path(status['home'])}".rstrip()
    yield ""
    if "team" in status:
        yield _row("Team", team_views.membership(status["team"]))
    yield _row("Memory", f"{counted(status['drawers'], 'drawer')} in {counted(len(status['wings']), 'wing')}")
    yield from (_row("", line) for line in _wings(status["wings"]))
    facts = status["facts"]
    upcoming = f", {facts['upcoming']:,} yet to begin" if facts["upcoming"] else ""
    yield _row("Facts", f"{facts['active']:,} active, {facts['expired']:,} expired{upcoming}")
    patterns = status["patterns"]
    ready = styled(f"{patterns['ready']:,} ready", fg="green" if patterns["ready"] else None)
    promoted = f"{patterns['promoted']:,} promoted; last evolve {short_time(status['last_evolve'])}"
    yield _row("Errors", f"{counted(patterns['tracked'], 'pattern')} tracked, {ready}, {promoted}")
    yield _row("Guards", guards_views.counts(status["guards"]))
    if status["home"]:  # a daemon on another machine cannot see the instruction files
        yield _row("Identity", identity_views.load(status["identity"]))
    for number, line in enumerate(sources_views.sources({"sources": status["sources"]})):
        yield _row("" if number else "Sources", line)
    if status["paused"]:
        yield _row("Paused", ", ".join("everything" if path == "/" else short_path(path) for path in status["paused"]))
    yield _row("Index", _index(status))
    yield _row("Remine", short_time(status["last_remine"]))
    for number, schedule in enumerate(status["dmn"]):
        yield _row("" if number else "DMN", dmn_views.schedule(schedule))
    backups = f"{status['backups']:,}; the newest is {status['last_backup']}"
    yield _row("Backups", backups if status["backups"] else "none yet")
    yield _row("Storage", size(status["storage_bytes"]))
    problems = len(status["notices"]) + sum(schedule["last_ok"] is False for schedule in status["dmn"])
    verdict = styled(counted(problems, "problem"), fg="yellow") if problems else styled("no known problem", fg="green")
    yield _row("Health", verdict + styled("; `cortex health` checks in depth", dim=True))


def _row(label: str, text: str) -> str:
    return f"{styled(label.ljust(8), bold=True)} {text}"


def _wings(wings: list[wire.Wing]) -> Iterator[str]:
    shown = wings[:_WINGS_SHOWN]
    width = max((len(wing["name"]) for wing in shown), default=0)
    for wing in shown:
        bar = "█" * max(1, round(_BAR_WIDTH * wing["drawers"] / shown[0]["drawers"]))
        yield f"{one_line(wing['name']):<{width}} {wing['drawers']:>8,} {styled(bar, fg='cyan')}"
    if len(wings) > len(shown):
        yield f"and {len(wings) - len(shown):,} more"


def _index(status: wire.Status) -> str:
    index = status["index"]
    state = styled(index["state"], fg="green" if index["state"] == "ready" else "yellow")
    left = f"{counted(status['pending_files'], 'file')} and {counted(status['pending_passages'], 'passage')} to go"
    server = f", on {url}" if (url := index.get("url")) else ""
    return f"{state} ({short_path(index['model'])}{server}), {left if status['pending'] else 'up to date'}"


def health(result: wire.Health) -> Iterator[str]:
    yield from (styled(repair, bold=True) for repair in result["repaired"])
    for check in result["checks"]:
        yield f"{verdict(check['ok'])}  {check['name']:<8} {safe(check['detail'])}"
        yield from (f"    {line}" for line in skipped_lines(check.get("files", [])))


def log_lines(result: Mapping[str, Any]) -> Iterator[str]:
    for entry in result["entries"]:
        fields = dict(entry)
        when, level, event, trace = (fields.pop(key, "") for key in ("timestamp", "level", "event", "exception"))
        details = one_line(" ".join(f"{key}={value}" for key, value in fields.items()))
        colour = {"warning": "yellow", "error": "red"}.get(level)
        yield f"{styled(when[:19] + 'Z', dim=True)} {styled(level.ljust(7), fg=colour)} {one_line(event)} {details}"
        if trace:
            yield safe(trace)
    if not result["entries"]:
        yield f"Nothing has been logged to {short_path(result['path'])}."

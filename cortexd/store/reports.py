"""The reports folder. Each week has its JSON, and the Markdown that follows from it."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import cast

from cortexd import wire
from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.errors import CortexError, check_format
from cortexd.common.paths import PalacePaths
from cortexd.common.phrases import code_span, counted

REPORT_FORMAT = 1
_WEEK = r"\d{4}-W\d\d"
_WEEKS_KEPT = 104

_LISTED = 10
_RULES_SHOWN = 3

# What the summary calls an item of each section.
_SECTIONS = {
    "health": "health problem",
    "promotions": "proposed rule",
    "rules": None,
    "contradictions": "possible contradiction",
    "files": "doubtful memory",
    "decay": "fading memory",
}
_FIGURES = {
    "drawers": "Drawers",
    "wings": "Wings",
    "folded": "Copies folded away",
    "connections": "Connections",
    "stale": "Stale drawers",
}


def path_of(paths: PalacePaths, week: str, suffix: str = "md") -> str:
    return os.path.join(paths.reports, f"{week}.{suffix}")


def _names(paths: PalacePaths) -> list[str]:
    with storage_errors(paths.reports), suppress(FileNotFoundError):
        return [name for name in os.listdir(paths.reports) if re.match(rf"{_WEEK}\.(?:md|json)", name)]
    return []


def weeks(paths: PalacePaths) -> list[str]:
    """The weeks that have a report, newest first."""
    return sorted((name.removesuffix(".json") for name in _names(paths) if name.endswith(".json")), reverse=True)


def load(paths: PalacePaths, week: str) -> wire.Report:
    path = path_of(paths, week, "json")
    if week not in weeks(paths):
        raise CortexError("not_found", f"There is no report for {week!r}. `cortex report --list` lists the weeks.")
    try:
        with open(path, "rb") as file:
            report: wire.Report = json.load(file)
        check_format(path, report["format"], REPORT_FORMAT)
        _check_shape(report)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        advice = "`cortex dmn run report` writes this week's anew."
        raise CortexError("damaged", f"The report {path} cannot be read. {advice}") from error
    return report


def readable(paths: PalacePaths, chosen: Iterable[str]) -> Iterator[wire.Report]:
    """The reports of these weeks that can be read, lazily. `cortex report` says what is wrong with the others."""
    for week in chosen:
        with suppress(CortexError):
            yield load(paths, week)


def _check_shape(report: wire.Report) -> None:
    """Raises unless a report can be shown, and a purge can tell what each item quotes."""
    markdown(report)
    for section in report["sections"]:
        for item in section["items"]:
            set(item["ids"])


def save(paths: PalacePaths, report: wire.Report) -> bool:
    """Writes a report's two files, and returns whether either changed."""
    changed = False
    with storage_errors(paths.reports):
        os.makedirs(paths.reports, mode=0o700, exist_ok=True)
        # The JSON goes last, since it tells a purge what both hold.
        for suffix, text in (("md", markdown(report)), ("json", json.dumps(report, ensure_ascii=False, indent=1))):
            path, content = path_of(paths, report["week"], suffix), f"{text}\n".encode()
            with suppress(FileNotFoundError), open(path, "rb") as file:
                if file.read() == content:
                    continue
            write_atomically(path, content)
            changed = True
    return changed


def prune(paths: PalacePaths) -> None:
    _remove_all_but(paths, weeks(paths)[:_WEEKS_KEPT])


def _remove_all_but(paths: PalacePaths, kept: Collection[str]) -> None:
    """Deletes the files of all other weeks, and what an interrupted write has left."""
    with storage_errors(paths.reports):
        for name in set(_names(paths)) - {f"{week}.{suffix}" for week in kept for suffix in ("md", "json")}:
            os.unlink(os.path.join(paths.reports, name))


def erase(paths: PalacePaths, ids: Collection[str]) -> None:
    """Takes out each item that quotes one of these drawers. A report that cannot be read goes as a whole."""
    kept = []
    for week in weeks(paths):
        with suppress(CortexError):
            report = load(paths, week)
            for section in report["sections"]:
                items = [item for item in section["items"] if not any(item_id in ids for item_id in item["ids"])]
                section["total"] -= len(section["items"]) - len(items)
                # No id says from which turns the evidence of a rule quotes, so only its first line stays.
                section["items"] = [
                    {**one, "evidence": one["evidence"][:1]} if one.get("kind") == "said" else one for one in items
                ]
            save(paths, report)
            kept.append(week)
    _remove_all_but(paths, kept)


def markdown(report: wire.Report) -> str:
    sections = sorted(report["sections"], key=lambda section: list(_SECTIONS).index(section["name"]))
    lines = [f"# cortexd, week {report['week']}", "", f"{report['date']}. {_summary(sections)}"]
    beside: dict[str, list[wire.ReportItem]] = {
        section["name"]: [item for item in section["items"] if "rank" not in item]
        for section in sections
        if section["name"] in ("health", "rules")
    }
    waiting = [item for one in sections for item in one["items"] if item not in beside.get(one["name"], [])]
    lines += _part("Health", beside.get("health", []))
    lines += _part(
        "Waiting for your word", sorted(waiting, key=lambda item: item.get("rank", 0))[:_LISTED], numbered=True
    )
    lines += ["", "`cortex review` steps through these, and then through the rest."] * bool(waiting)
    lines += _part("How your rules are doing", beside.get("rules", [])[:_RULES_SHOWN])
    verdict = "Every health check passed." if report["healthy"] else "The palace needs attention; see Health above."
    return "\n".join([*lines, "", "## Growth", "", verdict, "", *_growth(report)])


def _summary(sections: list[wire.ReportSection]) -> str:
    nouns = ((section["total"], _SECTIONS[section["name"]]) for section in sections)
    waiting = [counted(total, noun) for total, noun in nouns if total and noun]
    return f"To look at: {', '.join(waiting)}." if waiting else "Nothing waits for you."


def _part(heading: str, items: list[wire.ReportItem], *, numbered: bool = False) -> Iterator[str]:
    yield from ("", f"## {heading}") if items else ()
    for number, item in enumerate(items, 1):
        marker = f"{number}. " if numbered else "- "
        actions = (f"**{action['label']}:** {code_span(action['command'])}" for action in item["actions"])
        yield from ("", f"{marker}{item['title']}")
        yield from (f"{' ' * len(marker)}- {line}" for line in (*item["evidence"], *actions))


def _growth(report: wire.Report) -> Iterator[str]:
    now, before = (cast(dict[str, int], figures or {}) for figures in (report["growth"], report["previous_growth"]))
    yield "| | Now |" + f" Since {report['previous_week']} |" * bool(before)
    yield "|---|--:|" + "--:|" * bool(before)
    for name, label in _FIGURES.items():
        yield f"| {label} | {now[name]:,} |" + (f" {now[name] - before[name]:+,} |" if before else "")

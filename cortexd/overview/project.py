"""One project: what its agents are told, how often, and whether that helps."""

from cortexd import agents, wire
from cortexd.common import remote_paths
from cortexd.context import inject
from cortexd.guards import service as guards
from cortexd.mining import pauses, projects
from cortexd.overview import conversation, lessons, repeats
from cortexd.palace import Palace
from cortexd.search.budget import tokens_of
from cortexd.store import dismissals, told_log, turns, wings
from cortexd.store.database import column

_FILES_NAMED = 8
_MOST_EDITED = "SELECT path FROM work_steps WHERE wing = ? AND path NOT NULL GROUP BY 1 ORDER BY count(*) DESC LIMIT ?"
_PAUSED = "The project is paused, so its agents are told nothing. `cortex resume` ends the pause."


def project(palace: Palace, wing: str, agent: str, limit: int) -> wire.Project:
    with remote_paths.paths_are(remote=palace.sharing.is_remote):
        return _project(palace, wing, agent, limit)


def _project(palace: Palace, wing: str, agent: str, limit: int) -> wire.Project:
    with palace.store.read() as db:
        folder, spans = projects.project_of_wing(db, wing), turns.spans(db)
        is_paused = pauses.is_wing_paused(db, wing, folder)
        tellings = told_log.tellings(palace.paths, wings.names_of(db, wing))
        record = lessons.ToldRecord(tellings, set(dismissals.every(db)))
        rules, corrections = lessons.rules(db, wing, record, palace.store.now()), repeats.corrections(db, wing)
        own_spans = {name: span for name, span in spans.items() if span.wing == wing}
        conversations = conversation.newest(palace, db, wing, own_spans, limit)
        files = column(db, _MOST_EDITED, [wing, _FILES_NAMED])
    pitfalls: list[wire.ProjectPitfall] = []
    failures, total = [], 0
    for one in (palace, *palace.sharing.manuals(wing)):  # a team's project has the errors of all its members
        with one.store.read() as db:
            found, count = lessons.pitfalls(db, wing, record, limit)
            pitfalls, total = [*pitfalls, *found], total + count
            failures += repeats.failures(db, wing, spans)
    its_guards = guards.listed(palace, wing)
    starts = repeats.starts(rules, pitfalls, its_guards["results"], [*failures, *corrections])
    message = inject.Injection() if is_paused else inject.next_briefing(palace, wing, folder, agents.named(agent))
    lines = [wire.BriefingLine(id=one.id, line=f"- {one.text}", tokens=one.tokens) for one in message.entries]
    return {
        "wing": wing,
        "folder": folder,
        "briefing": {"text": message.text, "tokens": tokens_of(message.text), "lines": lines},
        "rules": rules[:limit],
        "pitfalls": pitfalls[:limit],
        "guards": its_guards["results"],
        "totals": {"rules": len(rules), "pitfalls": total},
        "conversations": conversations,
        "files": files,
        "repeats": repeats.by_week(own_spans, failures, corrections, starts),
        "notices": [_PAUSED] * is_paused + its_guards["notices"],
    }

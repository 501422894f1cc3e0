"""One search over all that a user may read. Scores mean the same in every palace, so the hits are merged by them."""

from dataclasses import replace
from typing import NamedTuple

from cortexd import wire
from cortexd.context import recent
from cortexd.daemon.methods.search import search_request
from cortexd.daemon.team.palaces import TeamPalace
from cortexd.daemon.team.request import TeamRequest
from cortexd.memories import queries, recall
from cortexd.search import budget


class _PalaceHit(NamedTuple):
    hit: wire.Hit
    space: TeamPalace
    key: int


def search(request: TeamRequest) -> wire.SearchResult:
    own = request.view.own
    query = search_request(own.palace, request.params)
    layers = dict(request.each(request.view.readable, lambda space: space.palace.searcher.layers(query.filters)))
    part = replace(query, budget=None, rivals=frozenset().union(*layers.values()))
    searched = [space for space, held in layers.items() if held] or [own]
    answers = dict(request.each(searched, lambda space: space.palace.searcher.search(part)))

    found: dict[str, _PalaceHit] = {}
    for space, (result, keys) in answers.items():
        for key, hit in zip(keys, result["results"], strict=True):
            found.setdefault(hit["id"], _PalaceHit(hit, space, key))
    ranked = sorted((one.hit for one in found.values()), key=lambda hit: -hit["score"])[: query.limit]
    hits, notices = budget.fitted(ranked, query.budget)
    for hit in hits[: recall.ACCESSED_PLACES]:
        _, space, key = found[hit["id"]]
        recall.record_hits(space.palace, [key], [hit])
    if not hits:
        others = [space.palace for space in layers if space is not own]
        notices += recall.no_results_notices(own.palace, query.filters, others)
    results = [result for result, _ in answers.values()]
    merged: wire.SearchResult = {
        "results": hits,
        "mode": "keyword" if any(result["mode"] == "keyword" for result in results) else "hybrid",
        "tokens": sum(budget.tokens_of(hit["text"]) for hit in hits),
        "notices": [*dict.fromkeys(notice for result in results for notice in result["notices"]), *notices],
    }
    merged = recent.lead_with_answers(own.palace, query, merged)
    if request.params["memories"]:
        queries.add_memories(own.palace, merged["results"])
    return merged

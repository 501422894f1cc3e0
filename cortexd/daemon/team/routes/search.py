"""One search over all that a user may read. Scores mean the same in every palace, so the hits are merged by them."""

from dataclasses import replace
from typing import NamedTuple

from cortexd import wire
from cortexd.daemon.methods.search import search_request
from cortexd.daemon.team.palaces import Space
from cortexd.daemon.team.request import Asking
from cortexd.memories import queries, recall
from cortexd.search import budget


class _Found(NamedTuple):
    hit: wire.Hit
    space: Space
    key: int


def search(asking: Asking) -> wire.SearchResult:
    own = asking.view.own
    request = search_request(own.palace, asking.params)
    layers = dict(asking.each(asking.view.readable, lambda space: space.palace.searcher.layers(request.filters)))
    part = replace(request, budget=None, rivals=frozenset().union(*layers.values()))
    searched = [space for space, held in layers.items() if held] or [own]
    answers = dict(asking.each(searched, lambda space: space.palace.searcher.search(part)))

    found: dict[str, _Found] = {}
    for space, (result, keys) in answers.items():
        for key, hit in zip(keys, result["results"], strict=True):
            found.setdefault(hit["id"], _Found(hit, space, key))
    ranked = sorted((one.hit for one in found.values()), key=lambda hit: -hit["score"])[: request.limit]
    hits, notices = budget.fitted(ranked, request.budget)
    for hit in hits[: recall.ACCESSED_PLACES]:
        _, space, key = found[hit["id"]]
        recall.note_found(space.palace, [key], [hit])
    if not hits:
        notices += recall.why_nothing(
            own.palace, request.filters, [space.palace for space in layers if space is not own]
        )
    if asking.params["memories"]:
        queries.add_memories(own.palace, hits)
    results = [result for result, _ in answers.values()]
    return {
        "results": hits,
        "mode": "keyword" if any(result["mode"] == "keyword" for result in results) else "hybrid",
        "tokens": sum(budget.tokens_of(hit["text"]) for hit in hits),
        "notices": [*dict.fromkeys(notice for result in results for notice in result["notices"]), *notices],
    }

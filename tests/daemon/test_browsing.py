"""Promise: pages add up to the whole, and what is shown of the past is true."""

from datetime import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd.common.dates import DAY
from cortexd.store import facts
from support.harness import paragraphs, write
from support.in_process import Clock, LocalClient, pass_days, run_dmn, scratch_palace


def paged(fetch, name):
    return [item for offset in range(0, 12, 3) for item in fetch(limit=3, offset=offset)[name]]


def test_pages_add_up_to_the_whole(client, palace, mine, notes):
    mine(write(notes / "a.md", paragraphs(3)))
    for number, error in enumerate(["KeyError: 'a'", "OSError: disk is full", "ValueError: bad date", "TypeError: no"]):
        for _ in range(number % 3 + 1):
            client.evolve(error)
        run_dmn(palace, "prune")
    lists = {"results": client.list, "operations": client.history, "runs": client.dmn_status}
    for name, fetch in {**lists, "patterns": client.evolve_review}.items():
        assert paged(fetch, name) == fetch(limit=12)[name]
        assert 3 < len(fetch(limit=12)[name]) == fetch(limit=1).get("total", 4)
    ready = client.evolve_review(state="ready")
    assert ([one["count"] for one in ready["patterns"]], ready["counts"]["tracked"]) == ([3], 3)
    some = client.history()["operations"][1:3]
    assert client.history(ids=[one["id"] for one in some] + ["gone"]) == {"operations": some, "total": 2}


YEARS = st.none() | st.integers(2020, 2030).map(str)


@settings(max_examples=25)
@given(st.lists(st.tuples(YEARS, YEARS).filter(lambda span: None in span or span[0] < span[1]), max_size=8))
def test_the_timeline_is_in_the_order_of_its_spans(spans):
    with scratch_palace(Clock()) as (palace, folder):
        client = LocalClient(palace)
        for number, (start, end) in enumerate(spans):
            client.kg_add("a", f"p{number}", "b", valid_from=start, valid_to=end, cwd=folder)
        with palace.store.read() as db:
            in_order = [stored.fact.span for stored in facts.about(db, None, None)]
        whole = client.kg_timeline()["facts"]
        assert (in_order, client.kg_timeline(limit=1)["total"]) == (sorted(in_order), len(spans))
        assert paged(lambda **page: client.kg_timeline("A", newest_first=True, **page), "facts") == whole[::-1]


def test_a_graph_that_is_cut_short_keeps_the_nearest_and_hides_no_later_write(client):
    hub, far, *spokes = (client.memory_add("task", f"t{number}")["id"] for number in range(8))
    client.memory_link(spokes[0], far, "about")
    for spoke in spokes:
        client.memory_link(hub, spoke, "contains")
    for options in ({"id": hub, "limit": 7}, {"id": hub, "limit": 3}, {"limit": 3}):
        graph = client.memory_graph(**options)
        assert (len(graph["nodes"]), len(graph["edges"]) + 1, graph["truncated"]) == (options["limit"],) * 2 + (True,)
        assert far not in [node["id"] for node in graph["nodes"]]
        assert client.memory_show(client.memory_add("task", "later")["id"])["title"] == "later"
    assert not client.memory_graph(hub, limit=8)["truncated"]


def test_an_operation_shows_what_it_touched_but_nothing_forgotten(client, palace):
    ids = [client.add("Bills go out on Mondays.")["id"] for _ in range(3)]
    [folding] = run_dmn(palace, "consolidate")["consolidate"]["operations"]
    linking = client.memory_link(*ids[:2], "about")["operation"]
    assert sorted(node["id"] for node in client.history_show(folding[:8])["drawers"]) == sorted(ids)
    assert client.history_show(folding, limit=1)["left_out"] == 2
    [link] = client.history_show(linking)["links"]
    assert [link["origin"]["id"], link["target"]["id"]] == ids[:2]
    forgetting = client.forget(ids[0])["operation"]
    shown = [client.history_show(one) for one in (folding, linking, forgetting)]
    assert [len(one["drawers"] + one["links"]) for one in shown] == [2, 0, 0]


def test_a_peek_is_no_access(palace, client, clock):
    its_id = client.memory_add("task", "Old")["id"]
    pass_days(palace, clock, 200)
    client.memory_decay()
    assert [client.memory_show(its_id, peek=True)[name] for name in ("stale", "accesses")] == [True, 0]
    assert client.memory_list()["total"] == 0


def test_trends_count_drawers_by_when_they_were_written(client, palace, clock, mine, notes):
    began = clock.now
    for days in (0, 50, 95, 100):
        clock.now = began + days * DAY
        client.add(f"Written on day {days}.")
        run_dmn(palace, "report")
    mine(write(notes / "2099-01-01.md", "Dated in the future."), layer="knowledge")
    trends = client.trends(days=60)
    by_day = {
        (datetime.fromisoformat(point["timestamp"]).timestamp() - began) / DAY: point for point in trends["written"]
    }
    assert [by_day[day]["recall"] for day in (40, 49, 50, 94, 95, 100)] == [1, 1, 2, 2, 3, 4]
    assert by_day[100]["knowledge"] == 1
    assert [week["growth"]["drawers"] for week in trends["weeks"]] == [2, 3, 4]

"""Promise: links join any drawers, circles do no harm, and what was superseded ranks below its successor."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd import CortexError
from cortexd.cli.views import memories as memories_views
from cortexd.common import limits
from support.harness import write
from support.in_process import LocalClient, content, pass_days, run_dmn, scratch_palace


def add_all(client, *titles, kind="decision"):
    return [client.memory_add(kind, title)["id"] for title in titles]


def test_children_are_what_it_contains_and_its_subtasks(client):
    parent, part, subtask, container, blocker = add_all(client, "p", "a", "b", "c", "d", kind="task")
    client.memory_link(parent, part, "contains")
    client.memory_link(subtask, parent, "subtask_of")
    client.memory_link(container, parent, "contains")
    client.memory_link(parent, blocker, "blocked_by")
    assert client.memory_link(parent, part, "contains")["operation"] is None
    assert [node["id"] for node in client.memory_children(parent)["results"]] == [part, subtask]
    client.memory_remove(part)
    client.memory_unlink(subtask, parent)
    assert client.memory_children(parent)["results"] == []


def test_a_link_to_a_passage_counts_while_the_passage_is_there(client, project, palace, clock):
    guide = write(project / "guide.md", "Deploy on Tuesdays.")
    client.mine(guide)
    passage, [task] = client.search("deploy")["results"][0]["id"], add_all(client, "Ship", kind="task")
    client.memory_link(task, passage, "about")
    assert client.get(passage)["links"][0]["other"]["title"] == "Ship"
    client.mine(write(guide, "Another branch."))
    assert client.memory_show(task)["links"] == []
    client.mine(write(guide, "Deploy on Tuesdays."))
    assert client.memory_show(task)["links"][0]["to_id"] == passage
    client.mine(write(guide, "Gone for good."))
    for links_left in (1, 0):  # however old the link is, the passage gets its time to come back
        pass_days(palace, clock, 91)
        run_dmn(palace, "prune")
        assert len(content(palace, ["links"])) == links_left


def test_a_link_outlasts_pruning_while_undo_can_bring_its_end_back(client, palace, clock):
    first, second = add_all(client, "a", "b")
    client.memory_link(first, second, "about")
    pass_days(palace, clock, 91)
    client.forget(second)
    run_dmn(palace, "prune")
    client.undo()
    assert len(client.memory_show(first)["links"]) == 1


@given(
    st.sets(st.tuples(st.integers(0, 5), st.sampled_from(["depends_on", "contains"]), st.integers(0, 5)), max_size=14)
)
def test_any_graph_is_drawn_with_each_link_once(edges):
    edges = {edge for edge in edges if edge[0] != edge[2]}
    with scratch_palace() as (palace, _):
        client = LocalClient(palace)
        ids = add_all(client, *"abcdef", kind="task")
        for first, link_type, second in edges:
            client.memory_link(ids[first], ids[second], link_type)
        for graph in (client.memory_graph(ids[0]), client.memory_graph()):
            lines = list(memories_views.graph(graph))
            assert sum("─" in line for line in lines) == len(graph["edges"])
            assert sum("drawn elsewhere" not in line for line in lines) == len(graph["nodes"])
        assert (len(graph["nodes"]), len(graph["edges"])) == (6, len(edges))


def test_a_long_chain_is_cut_at_the_limit_with_a_notice(client):
    ids = add_all(client, *(f"Step {n}" for n in range(limits.MAX_GRAPH_NODES + 5)), kind="task")
    for first, second in pairwise(ids):
        client.memory_link(first, second, "depends_on")
    graph = client.memory_graph(ids[0])
    assert (len(list(memories_views.graph(graph))), len(graph["notices"])) == (limits.MAX_GRAPH_NODES, 1)
    assert len(client.memory_graph(ids[9], depth=2)["nodes"]) == 5


def test_a_superseded_memory_ranks_below_its_successors_even_by_its_own_words(client):
    chain = add_all(client, "Cache sessions in Redis", "Go with Memcached", "Keep it all in process")
    client.pin(chain[0])
    for old, new in pairwise(chain):
        client.memory_link(new, old, "supersedes")
    hits = client.search("cache sessions in Redis", explain=True)["results"]
    assert [(hit["id"], hit["superseded_by"]) for hit in hits] == [
        (chain[2], None),
        (chain[1], chain[2]),
        (chain[0], chain[1]),
    ]
    assert all(sum(hit["explain"].values()) == pytest.approx(hit["score"], abs=0.001) for hit in hits)
    assert client.memory_query("Redis", limit=1)["results"][0]["id"] == chain[2]
    client.forget(chain[1])
    assert [(hit["id"], hit["cautions"]) for hit in client.search("Redis")["results"]] == [(chain[0], [])]


def test_a_successor_outside_the_filter_stays_out(client):
    [old], new = add_all(client, "Use Redis"), client.memory_add("decision", "Use Memcached", wing="other")["id"]
    client.memory_link(new, old, "supersedes")
    assert [hit["id"] for hit in client.search("Redis", wing="api")["results"]] == [old]


def test_superseding_in_a_circle_is_refused_and_survived(client):
    first, second, third = add_all(client, "Plan one", "Plan two", "Plan three")
    client.memory_link(second, first, "supersedes")
    client.memory_link(third, second, "supersedes")
    with pytest.raises(CortexError, match="already"):
        client.memory_link(first, third, "supersedes")
    unlinked = client.memory_unlink(second, first)
    client.memory_link(first, third, "supersedes")
    client.undo(unlinked["operation"])
    assert len(client.search("plan")["results"]) == 3

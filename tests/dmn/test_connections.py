"""Promise: a memory is linked to what it concerns, and to nothing else."""

import pytest

from support.harness import write
from support.in_process import run_dmn

PAGES = {
    "valve": "# Pressure relief valve\n\nThe relief valve opens when the boiler pressure passes 3 bar. "
    "Test it monthly by lifting its lever, and replace it if it drips afterwards.",
    "pump": "# Priming the pump\n\nFill the pump housing with water before the first start. "
    "A pump that runs dry destroys its shaft seal within minutes.",
    "filter": "# Cleaning the filter\n\nRinse the mesh filter every spring. A clogged filter lowers the flow.",
}
ON_THE_VALVE = "The relief valve on our boiler dripped after the monthly test, so we replaced it."
ON_THE_PUMP = "The pump ran dry on its first start, and the shaft seal is gone."


def linked(client, its_id):
    return [(link["type"], link["other"]["title"]) for link in client.get(its_id)["links"]]


def test_memories_are_linked_to_the_manual_whichever_came_first(cortex, notes):
    client = cortex.client
    valve, pump = (client.add(text, wing="house")["id"] for text in (ON_THE_VALVE, ON_THE_PUMP))
    others = [client.add(text, wing="house")["id"] for text in ("Lunch is at noon.", "The mail filter drops spam.")]
    for name in ("valve", "filter"):
        write(notes / f"{name}.md", PAGES[name])
    client.mine(notes, layer="knowledge")
    assert client.dmn_run("nightly")["ok"]
    [link] = cortex.top("replaced our dripping valve")["links"]
    assert (link["from_id"], link["type"], 0 < link["strength"] <= 1) == (valve, "relates_to", True)
    assert client.get(link["to_id"])["text"] == PAGES["valve"]
    assert link["to_id"] in cortex.run("search", "replaced our dripping valve", "--limit", "1").stdout
    assert [linked(client, its_id) for its_id in (pump, *others)] == [[], [], []]

    write(notes / "pump.md", PAGES["pump"])
    write(notes / "valve.md", PAGES["valve"].replace("3 bar", "4 bar"))
    client.remine()
    client.dmn_run("nightly")
    for its_id, words in ((pump, "Priming"), (valve, "4 bar")):
        [link] = client.get(its_id)["links"]
        assert words in client.get(link["to_id"])["text"]
    assert len(client.memory_graph(pump)["edges"]) == 1

    client.memory_unlink(valve, link["to_id"])
    client.rollback(client.backup()["id"])  # which makes the next night a first
    assert client.dmn_run("connections")["runs"][0]["jobs"][-1]["changed"] == 0


def test_without_vectors_the_job_waits_for_another_night(palace, client, notes, mine):
    mine(write(notes / "valve.md", PAGES["valve"]), layer="knowledge")
    client.add(ON_THE_VALVE)
    assert "2 drawers cannot be linked until embedded" in run_dmn(palace, "connections")["connections"]["summary"]


@pytest.mark.parametrize("entity_first", [True, False])
def test_memories_are_linked_to_the_entities_that_they_name(palace, client, entity_first):
    def add_entities():
        client.memory_add("component", "PaymentGateway")
        client.kg_add("billing", "uses", "Postgres")
        client.kg_add("Go", "version", "1.22")
        client.kg_add("billing", "owner", "Ana", valid_from="2020", valid_to="2021")

    expected = {
        "The PaymentGateway retries twice.": ["PaymentGateway"],
        "Tuned Postgres for billing.": ["billing uses Postgres"],
        "Let us go over the billing address with Ana.": [],
    }
    if entity_first:
        add_entities()
        run_dmn(palace, "connections")
    ids = [client.add(text)["id"] for text in expected]
    run_dmn(palace, "connections")
    if not entity_first:
        add_entities()
        run_dmn(palace, "connections")
    assert [linked(client, its_id) for its_id in ids] == [
        [("about", title) for title in all] for all in expected.values()
    ]


def test_a_link_of_the_dmn_blocks_no_undo_and_can_be_taken_over(palace, client):
    gateway = client.memory_add("component", "PaymentGateway")["id"]
    first, second = (client.add(f"The PaymentGateway {text}.") for text in ("retries", "is slow"))
    [connecting] = run_dmn(palace, "connections")["connections"]["operations"]
    client.undo(first["operation"])
    client.memory_link(second["id"], gateway, "about")
    client.undo(connecting)
    assert [(link["from_id"], link["strength"]) for link in client.get(gateway)["links"]] == [(second["id"], None)]

"""Promise: a pin and its links outlive an edit of the passage, and a visit to another branch."""

import pytest

from support.harness import git, write
from support.repositories import commit, repository

PASSAGE = "We deploy on Tuesdays, after the smoke tests have passed on staging."
GUIDE = f"# Deploying\n\n{PASSAGE}\n\n# Resting\n\nNobody works on Sundays.\n"


@pytest.fixture
def guide(client, tmp_path):
    """A file whose first passage is pinned, and linked to a decision."""
    shop = repository(tmp_path / "shop")
    git(shop, "branch", "bare")
    commit(shop, "Write the guide", {"guide.md": GUIDE})
    client.mine(shop)
    client.pin(passage := client.search("smoke tests")["results"][0]["id"])
    client.memory_link(client.memory_add("decision", "Release weekly", cwd=shop)["id"], passage, "relates_to")
    return shop / "guide.md"


def pinned_and_linked(client):
    drawers = client.list()["results"]
    ends = {edge["to_id"] for edge in client.memory_graph()["edges"]}
    assert ends == {one["id"] for one in drawers if one["pinned"]}
    return [one["text"].removeprefix("# Deploying\n\n") for one in drawers if one["pinned"]]


@pytest.mark.parametrize(
    "edited",
    [f"{PASSAGE}\nAna signs it off.", PASSAGE.replace("Tuesdays", "Mondays"), "We deploy after the smoke tests."],
)
def test_an_edit_keeps_them(client, guide, edited):
    client.mine(write(guide, GUIDE.replace(PASSAGE, edited)).parent)
    assert pinned_and_linked(client) == [edited]


def test_a_visit_to_a_branch_without_the_file_keeps_them(client, guide):
    for branch, expected in (("bare", []), ("main", [PASSAGE])) * 2:
        git(guide.parent, "switch", branch)
        client.mine(guide.parent)
        client.dmn_run("nightly")
        assert pinned_and_linked(client) == expected


def test_other_text_in_its_place_gets_neither_until_the_passage_returns(client, guide):
    client.mine(write(guide, GUIDE.replace(PASSAGE, "The office plants want water twice a month.")).parent)
    assert pinned_and_linked(client) == []
    client.mine(write(guide, GUIDE).parent)
    assert pinned_and_linked(client) == [PASSAGE]

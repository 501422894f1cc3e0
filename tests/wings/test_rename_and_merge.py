"""Promise: a wing can be renamed or merged with all that it holds, and that can be undone."""

import pytest

from cortexd import CortexError
from support.harness import git, write
from support.in_process import HookSession, content, told_in
from support.repositories import clone, commit, repository

REMOTE = "git@example.invalid:acme/shop.git"
ERROR = "KeyError: 'DB_URL'"


def fill(client, folder):
    client.watch(folder)
    client.memory_add("convention", f"Prices in {folder.name} are kept in cents", cwd=folder)
    client.kg_add("tax", "is", "20%", cwd=folder)
    client.evolve(ERROR, fix=f"Export DB_URL for {folder.name}.", cwd=folder)
    client.guard_add("git push --force", "Others build on main.", cwd=folder)
    return folder


def wings_in(client):
    return {wing["name"]: wing["drawers"] for wing in client.wing_list()["wings"]}


def test_a_renamed_wing_keeps_all_and_gets_what_comes_later(client, palace, tmp_path):
    shop = fill(client, repository(tmp_path / "shop", REMOTE))
    client.forget(client.list(kind="document")["results"][0]["id"])
    size = wings_in(client)["shop"]
    assert client.wing_rename("shop", "market")["wings"] == [
        {
            "name": "market",
            "drawers": size,
            "folders": [str(shop)],
            "missing": [],
            "remotes": ["example.invalid/acme/shop"],
        }
    ]
    commit(shop, "Keep carts for a week", {"carts.md": "Carts last a week."})
    client.remine(full=True)
    assert wings_in(client) == {"market": size + 2}
    assert "kept in cents" in told_in(palace, shop)
    assert "Export DB_URL" in HookSession(palace, shop).run("make", ERROR)
    assert [guard["wing"] for guard in client.guard_list()["results"]] == ["market"]


def test_a_merged_wing_is_told_in_both_folders_and_undo_parts_them(client, palace, tmp_path):
    shop, old = (fill(client, repository(tmp_path / name, first=f"Start {name}")) for name in ("shop", "old"))
    tables = ("drawers", "memories", "facts", "patterns", "fixes", "guards", "sources", "wings")
    before = content(palace, tables)
    merged = client.wing_merge("old", "shop")
    assert list(wings_in(client)) == ["shop"]
    for folder in (shop, old):
        assert told_in(palace, folder).count("kept in cents") == 2
    client.undo(merged["operation"])
    assert content(palace, tables) == before
    assert [told_in(palace, folder).count("kept in cents") for folder in (shop, old)] == [1, 1]
    assert sorted(wings_in(client)) == ["old", "shop"]


def test_what_was_said_before_a_rename_is_not_learned_twice(client, talk, rules):
    talk("Always use pnpm, never npm.")
    client.wing_rename("api", "backend")
    talk("Always use pnpm, never npm.")
    assert len(rules()) == 1


@pytest.mark.parametrize(
    ("method", "names", "words"),
    [
        ("wing_rename", ("shpo", "x"), "nearest is 'shop'"),
        ("wing_rename", ("shop", "blog"), "cortex wing merge shop blog"),
        ("wing_merge", ("shop", "shop"), "Give two wings"),
        ("wing_merge", ("shop", "nowhere"), "no wing 'nowhere'"),
        ("wing_rename", ("shop", " "), "new"),
    ],
)
def test_a_wrong_name_is_refused_with_the_way_out(client, palace, method, names, words):
    for wing in ("shop", "blog"):
        client.add("We deploy on Tuesdays.", wing=wing)
    before = content(palace)
    with pytest.raises(CortexError, match=words):
        getattr(client, method)(*names)
    assert content(palace) == before


def test_health_proposes_to_merge_a_split_project_and_its_command_works(cortex, tmp_path):
    shop = repository(tmp_path / "shop", REMOTE)
    second = clone(shop, tmp_path / "second", remote="git@example.invalid:acme/draft.git")
    write(shop / "more.md", "This checkout holds more.")
    for folder in (shop, second, repository(tmp_path / "blog", first="Start a blog")):
        cortex.client.mine(folder)
    assert "wing merge" not in cortex.run("health").stdout
    git(second, "remote", "set-url", "origin", REMOTE)
    assert "`cortex wing merge second shop`" in cortex.run("health").stdout
    assert "Merged the wing second into shop" in cortex.run("wing", "merge", "second", "shop").stdout
    assert "wing merge" not in cortex.run("health").stdout
    assert [wing["name"] for wing in cortex.json("wing", "list")["wings"]] == ["shop", "blog"]
    assert "example.invalid/acme/shop" in cortex.run("wing", "list").stdout

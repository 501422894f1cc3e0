"""Promise: a project is one wing on all machines, a namesake never joins it, and one that is kept out stays out."""

import json

import pytest

from cortexd import CortexError
from support.repositories import clone, repository

REMOTE = "git@example.com:acme/shop.git"


def wings(machine):
    return {one["text"]: one["wing"] for one in machine.client.list(limit=1000)["results"]}


def own_wing(machine, folder):
    return machine.client.wing_names(cwd=folder)["own"]


@pytest.fixture(params=["before joining", "after joining"])
def meet(request, machines):
    """Two machines, and a function that has them meet after each has worked alone."""
    laptop, desktop = machines.new("laptop"), machines.new("desktop")

    def connect():
        for machine in (laptop, desktop):
            if not machine.palace.paths.is_synced():
                machines.connect(machine)

    def finish():
        connect()
        machines.settle()
        machines.connect(machines.new("latecomer"))
        assert wings(laptop) == wings(desktop) == wings(machines.all[-1])

    if request.param == "after joining":
        connect()
    return laptop, desktop, finish


@pytest.mark.parametrize("remote", [REMOTE, None])
def test_one_project_under_two_names_becomes_one_wing(meet, remote):
    laptop, desktop, finish = meet
    project = repository(laptop.home / "shop", remote)
    other = clone(project, desktop.home / "store", remote=remote)
    laptop.client.add("From the laptop.", cwd=project)
    desktop.client.add("From the desktop.", cwd=other)

    finish()

    assert wings(laptop) == {"From the laptop.": "shop", "From the desktop.": "shop"}
    assert own_wing(desktop, other) == "shop"


def test_two_projects_under_one_name_stay_apart(meet):
    laptop, desktop, finish = meet
    ours = repository(laptop.home / "api", "git@example.com:acme/api.git", "Start ours")
    theirs = repository(desktop.home / "api", "git@example.com:client/api.git", "Start theirs")
    laptop.client.add("From the laptop.", cwd=ours)
    desktop.client.add("From the desktop.", cwd=theirs)

    finish()

    assert wings(laptop) == {"From the laptop.": "api", "From the desktop.": "api-desktop"}
    assert (own_wing(laptop, ours), own_wing(desktop, theirs)) == ("api", "api-desktop")


def test_a_plain_folder_is_the_same_project_at_the_same_place_in_another_home(machines, pair, monkeypatch):
    for machine in pair:
        monkeypatch.setenv("HOME", str(machine.home))
        (machine.home / "notes").mkdir()
        machine.client.add(f"From the {machine.name}.", cwd=machine.home / "notes")
        machine.client.sync()
    machines.carry()
    for machine in pair:
        monkeypatch.setenv("HOME", str(machine.home))
        machine.client.sync()

        assert list(wings(machine).values()) == ["notes", "notes"]


def test_what_one_machine_keeps_apart_is_not_joined_by_another(machines, pair):
    laptop, desktop = pair
    one, two = (repository(laptop.home / name, None, "Start from the template") for name in ("one", "two"))
    laptop.client.add("Of the first.", cwd=one)
    laptop.client.add("Of the second.", cwd=two)
    desktop.client.add("Of a clone.", cwd=clone(one, desktop.home / "one"))
    machines.settle()

    assert wings(desktop) == wings(laptop) == {"Of the first.": "one", "Of the second.": "two", "Of a clone.": "one"}


@pytest.fixture
def two_projects(machines, pair):
    """Each machine has a checkout of shop and of blog, with a note and its README."""
    checkouts = {}
    for machine in pair:
        for name in ("shop", "blog"):
            folder = repository(machine.home / name, f"git@example.com:acme/{name}.git", f"Start {name} here")
            machine.client.mine(folder / "README.md")
            machine.client.add(f"{name} on the {machine.name}", cwd=folder)
            checkouts[machine.name, name] = folder
    machines.settle()
    return checkouts


def test_a_rename_moves_the_other_machines_files_too_and_sends_no_record(machines, pair, two_projects):
    laptop, desktop = pair
    laptop.client.wing_rename("shop", "store")
    assert laptop.client.sync()["sent"] == 2
    machines.settle()

    assert set(wings(desktop).values()) == {"store", "blog"}
    assert own_wing(desktop, two_projects["desktop", "shop"]) == "store"


def test_two_renames_at_once_end_in_one_name(machines, pair, two_projects):
    laptop, desktop = pair
    laptop.client.wing_rename("shop", "store")
    desktop.client.wing_rename("shop", "market")
    machines.settle()

    assert wings(laptop) == wings(desktop)
    assert len(set(wings(laptop).values())) == 2


def test_a_merge_and_its_undo_travel(machines, pair, two_projects):
    laptop, desktop = pair
    before = wings(desktop)
    laptop.client.wing_merge("blog", "shop")
    machines.settle()
    assert set(wings(desktop).values()) == {"shop"}

    laptop.client.undo()
    machines.settle()
    desktop.client.remine()

    assert wings(desktop) == wings(laptop) == before
    assert own_wing(desktop, two_projects["desktop", "blog"]) == "blog"


def test_a_rollback_does_not_take_back_another_machines_rename(machines, pair, two_projects):
    laptop, desktop = pair
    backup = desktop.client.backup()["id"]
    laptop.client.wing_rename("shop", "store")
    machines.settle()

    desktop.client.rollback(backup)
    machines.settle()

    assert set(wings(desktop).values()) == set(wings(laptop).values()) == {"store", "blog"}


def test_a_project_that_is_kept_out_is_neither_sent_nor_received(machines):
    laptop, desktop = machines.new("laptop"), machines.new("desktop")
    project = repository(laptop.home / "payroll", REMOTE)
    first = laptop.client.add("Salaries are secret.", cwd=project)["id"]
    public = laptop.client.add("The cafe opens at eight.", wing="town")["id"]
    laptop.client.memory_link(first, public, "relates_to", metadata={"why": "salaries"})
    laptop.client.guard_add("cat salaries.csv", "No.", cwd=project)
    laptop.client.evolve("KeyError: 'salaries'", fix="Load the ledger first", cwd=project)
    desktop.client.add("The desktop has a clone.", cwd=clone(project, desktop.home / "pay", remote=REMOTE))

    machines.connect(laptop, exclude=["payroll"])
    machines.connect(desktop)
    laptop.client.wing_rename("payroll", "ledger")
    laptop.client.add("Salaries rise in May.", cwd=project)
    machines.settle()

    sent = json.dumps(machines.entries(desktop)).lower()
    assert not any(word in sent for word in ("salaries", "payroll", "ledger", first))
    assert "The desktop has a clone." not in laptop.texts()
    assert laptop.client.sync_status()["waiting"] == 0

    laptop.client.sync_include("ledger")
    machines.settle()
    assert laptop.memory() == desktop.memory()
    assert len(set(wings(laptop).values())) == 2


def test_clearing_an_excluded_project_here_leaves_it_there(machines, pair):
    laptop, desktop = pair
    desktop.client.add("A private thought.", wing="diary")
    machines.settle()

    laptop.client.sync_exclude("diary")
    laptop.client.forget(wing="diary")
    machines.settle()

    assert desktop.texts() == ["A private thought."]


def test_a_rollback_while_a_project_is_excluded_takes_nothing_from_the_others(machines, pair):
    laptop, desktop = pair
    backup = laptop.client.backup()["id"]
    desktop.client.add("A private thought.", wing="diary")
    machines.settle()
    laptop.client.sync_exclude("diary")

    laptop.client.rollback(backup)
    laptop.client.sync_include("diary")
    machines.settle()

    assert laptop.texts() == desktop.texts() == ["A private thought."]


def test_a_mistyped_wing_is_refused_before_anything_is_sent(machines):
    laptop = machines.new("laptop")
    laptop.client.add("Salaries are secret.", wing="payroll")

    with pytest.raises(CortexError, match="The nearest is 'payroll'"):
        machines.connect(laptop, exclude=["payrol"])

    assert laptop.files() == {}

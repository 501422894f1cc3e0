"""Promise: what cannot be read again from a checkout reaches every machine, with each change, and counts once."""

import pytest

from cortexd import CortexError
from support.harness import write
from support.in_process import HookSession, pass_days, run_dmn, told_in
from support.repositories import clone, repository
from support.transcripts import claude, claude_work, lines

ERROR = "ModuleNotFoundError: No module named 'yaml'"
RULE = "Never commit to main directly."


def talk(machine, name="s1", rule=RULE, folder="/srv/shop", began=0):
    said = [
        ("user", rule),
        ("assistant", "Understood, I will use a branch."),
        ("user", "Get the importer tests passing."),
    ]
    records = [claude(*turn, began + n, sessionId=name, uuid=f"{name}{n}") for n, turn in enumerate(said)]
    records += claude_work(name, [("pytest", ERROR), "pip install pyyaml", "pytest"], began + 3)
    records.append(claude("assistant", "The importer tests pass now.", began + 9, sessionId=name, uuid=f"{name}end"))
    path = write(machine.home / "logs" / f"{name}.jsonl", lines(*(one | {"cwd": str(folder)} for one in records)))
    machine.client.mine(path.parent)
    return path


def test_every_kind_travels_and_files_and_commits_do_not(machines):
    laptop, desktop = machines.new("laptop"), machines.new("desktop")
    client, project = laptop.client, repository(laptop.home / "shop", "git@example.com:acme/shop.git")
    client.mine(project)
    talk(laptop, folder=project)
    note = client.add("".join(f"Paragraph {n} is long. " * 30 + "\n\n" for n in range(3)), cwd=project, tags=["a", "b"])
    task = client.memory_add("task", "Ship it", rationale="It is late", metadata={"n": None}, cwd=project)["id"]
    client.memory_link(task, note["id"], "about", metadata={"why": 1})
    client.pin(note["id"])
    client.kg_add("api", "runs_on", "fly", valid_from="2020-01-01", cwd=project)
    client.evolve("KeyError: 'token'", fix="Set TOKEN in .env", cwd=project)
    client.guard_add("git push --force", "Use a lease.", cwd=project)
    client.dismiss(task)

    machines.connect(laptop)
    machines.connect(desktop)

    kinds = {one["kind"] for one in desktop.client.list(limit=1000)["results"]}
    assert kinds == {"conversation", "convention", "diary", "memory", "task", "fact", "pattern"}
    there = laptop.memory()
    assert desktop.memory() == {key: one for key, one in there.items() if "shop/" not in source_of(laptop, key)}
    assert len(note["ids"]) > 1
    assert all(there[name] for name in ("links", "guards", "dismissals", "failures"))
    assert desktop.client.sources()["sources"] == []
    assert "pip install pyyaml" in desktop.client.fix(ERROR, wing="shop")["matches"][0]["fix"]


def source_of(machine, key):
    return machine.client.get(key)["source"] if len(key) == 12 else ""


def test_a_rule_and_a_guard_hold_in_a_clone_at_another_path(machines, pair):
    laptop, desktop = pair
    project = repository(laptop.home / "shop", "git@example.com:acme/shop.git")
    other = clone(project, desktop.home / "checkout", remote="https://example.com/acme/shop")
    HookSession(laptop.palace, project).say(RULE)
    laptop.client.guard_add("git push --force", "Use a lease.", cwd=project)
    machines.settle()

    assert RULE.rstrip(".") in told_in(desktop.palace, other)
    assert [one["command"] for one in desktop.client.guard_list(wing="shop")["results"]] == ["git push --force"]
    assert RULE.rstrip(".") not in told_in(desktop.palace, repository(desktop.home / "else" / "shop", first="Other"))


@pytest.mark.parametrize("order", ["before joining", "at once", "one after the other"])
def test_a_transcript_on_both_machines_counts_once(machines, order):
    alone, laptop, desktop = map(machines.new, ("alone", "laptop", "desktop"))
    talk(alone)
    steps = {
        "before joining": [talk, talk, machines.connect, machines.connect],
        "at once": [machines.connect, machines.connect, talk, talk],
        "one after the other": [machines.connect, machines.connect, talk, lambda one: (machines.settle(), talk(one))],
    }
    for step, machine in zip(steps[order], [laptop, desktop] * 2, strict=True):
        step(machine)
    machines.settle()

    def counts(machine):
        rules = [(one["title"], one["mentions"]) for one in machine.client.memory_list(kind="convention")["results"]]
        return machine.texts(), rules, machine.memory()["failures"], machine.memory()["work"]

    assert counts(laptop) == counts(desktop) == counts(alone)
    assert laptop.conflicts() == []


def test_what_both_machines_learn_is_one_rule_and_one_pattern_of_two_conversations(machines, pair):
    laptop, desktop = pair
    talk(laptop, "monday")
    talk(desktop, "tuesday", began=2000)
    machines.settle()

    for machine in pair:
        assert [one["conversations"] for one in machine.client.review()["results"] if one["kind"] == "said"] == [2]
        assert len(machine.texts(kind="pattern")) == 1
        assert len({pattern for _, pattern, *_ in machine.memory()["failures"]}) == 1
        assert len(machine.memory()["failures"]) == 2


def test_a_rule_that_was_reversed_and_said_anew_stays_in_force(machines, pair):
    laptop, desktop = pair
    rules = ["Always use pnpm for installs.", "Never use pnpm for installs.", "Always use pnpm for installs."]
    for day, rule in enumerate(rules):
        talk(laptop, f"day{day}", rule, began=2000 * day)
        machines.settle()

    assert len(desktop.client.memory_list(kind="convention", stale=True)["results"]) == 3
    assert desktop.memory() == laptop.memory()


@pytest.mark.parametrize("purge", [False, True])
def test_a_turn_that_was_forgotten_there_is_not_mined_here(machines, pair, purge):
    laptop, desktop = pair
    talk(laptop)
    machines.settle()
    (turn,) = (one for one in laptop.client.list(kind="conversation")["results"] if RULE in one["text"])
    laptop.client.forget(turn["id"], purge=purge)
    machines.settle()

    talk(desktop)
    machines.settle()

    assert [text for machine in pair for text in machine.texts() if RULE.rstrip(".") in text] == []


@pytest.mark.parametrize("purge", [False, True])
def test_what_was_forgotten_before_joining_does_not_come_back(machines, purge):
    laptop, desktop = machines.new("laptop"), machines.new("desktop")
    for machine in (laptop, desktop):
        talk(machine)
    (turn,) = (one for one in laptop.client.list(kind="conversation")["results"] if RULE in one["text"])
    laptop.client.forget(turn["id"], purge=purge)

    machines.connect(laptop)
    machines.connect(desktop)
    machines.settle()

    assert [text for machine in (laptop, desktop) for text in machine.texts() if RULE.rstrip(".") in text] == []


def test_purged_turns_that_the_user_asks_for_again_return_everywhere(machines, pair):
    laptop, desktop = pair
    path = talk(laptop)
    machines.settle()
    before = desktop.texts(kind="conversation")
    laptop.client.forget(source=path, purge=True)
    machines.settle()
    assert desktop.texts() == []

    laptop.client.mine(path.parent, include_forgotten=True)
    machines.settle()

    assert desktop.texts(kind="conversation") == laptop.texts(kind="conversation") == before


def test_an_ignore_rule_here_does_not_take_the_other_machines_conversation(machines, pair):
    laptop, desktop = pair
    talk(laptop)
    path = talk(desktop)
    machines.settle()
    before = laptop.texts(kind="conversation")

    write(path.parent / ".cortexignore", "*.jsonl\n")
    assert desktop.client.mine(path.parent)["removed"] == len(before)
    machines.settle()

    assert laptop.texts(kind="conversation") == before


def test_a_promoted_rule_is_found_in_the_other_checkouts_file(machines, pair):
    laptop, desktop = pair
    project = repository(laptop.home / "shop", "git@example.com:acme/shop.git")
    other = clone(project, desktop.home / "shop", remote="git@example.com:acme/shop.git")
    desktop.client.add("This checkout is known.", cwd=other)
    rule = laptop.client.memory_add("convention", RULE, cwd=project)["id"]
    laptop.client.promote(rule, to=project / "CLAUDE.md", force=True)
    machines.settle()
    assert not (other / "CLAUDE.md").exists()

    write(other / "CLAUDE.md", (project / "CLAUDE.md").read_text())

    with pytest.raises(CortexError, match="is a rule in a file"):
        desktop.client.dismiss(rule)
    assert desktop.client.sync()["sent"] == 0


def test_a_file_that_a_memory_names_is_watched_in_the_other_checkout(machines, pair, tmp_path):
    laptop, desktop = pair
    project = repository(tmp_path / "shop", "git@example.com:acme/shop.git")
    other = clone(project, tmp_path / "clone", remote="git@example.com:acme/shop.git")
    desktop.client.add("This checkout is known.", cwd=other)
    finding = laptop.client.memory_add("finding", "README.md lists the ports", cwd=project)["id"]
    machines.settle()

    assert desktop.client.memory_show(finding)["files"] == [{"path": str(other / "README.md"), "state": "same"}]


def test_what_one_machine_uses_does_not_decay_on_the_other(machines, pair):
    laptop, desktop = pair
    used, unused = (laptop.client.memory_add("finding", title, wing="w")["id"] for title in ("Used", "Unused"))
    for _ in range(4):
        for machine in pair:
            pass_days(machine.palace, machine.clock, 30)
        laptop.client.get(used)
        laptop.palace.accesses.save()
        machines.settle()

    desktop.client.memory_decay(days=60)
    run_dmn(desktop.palace, "connections")
    machines.settle()

    assert [desktop.client.get(one)["stale"] for one in (used, unused)] == [False, True]
    assert not laptop.client.get(unused)["stale"]

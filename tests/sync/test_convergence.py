"""Promise: three machines end the same, whatever they do, whatever their clocks say, and however files reach them."""

import json
import os
import random
import secrets
from contextlib import suppress

import pytest

from cortexd import CortexError
from cortexd.store import purges
from support.harness import write
from support.transcripts import claude, claude_work, lines

STEPS = 90
SEEDS = range(int(os.environ.get("SYNC_SEEDS", "24")))
WINGS = ["shop", "blog", "wiki", "docs"]
ERRORS = [f"ModuleNotFoundError: No module named '{name}'" for name in ("yaml", "redis")]
RULES = ["Never commit to main directly.", "Always run the linter before you commit.", "Always use pnpm, never npm."]


class Story:
    """Random steps, with notes of what must hold at the end."""

    def __init__(self, machines, rng):
        self.machines, self.rng, self.words = machines, rng, (f"word{number:03}x" for number in range(1000))
        self.backups = {machine: [] for machine in machines.all}
        self.names = {}
        self.purged, self.removed = set(), set()
        self.added, self.edited, self.forgotten = {}, {}, {}
        """By id: the machine that did it, while that has not taken it back, and the word that it wrote."""

    def run(self):
        steps = [getattr(self, name) for name in dir(self) if name.startswith("do_")]
        for _ in range(STEPS):
            machine = self.rng.choice(self.machines.all)
            machine.clock.now += self.rng.choice([0, 1, 1, 600, -300])
            step = self.rng.choice([*steps, *[self.sync, self.deliver, self.catch_up, self.do_edit] * 4])
            with suppress(IndexError):  # there is nothing yet to do it to
                try:
                    step(machine)
                except CortexError as error:
                    if error.reason not in ("not_found", "conflict", "invalid"):
                        raise

    def some(self, machine, *kinds):
        found = [one for one in machine.client.list(limit=1000)["results"] if not kinds or one["kind"] in kinds]
        return self.rng.choice(sorted(found, key=lambda one: one["id"]))

    def sync(self, machine):
        machine.client.sync()

    def deliver(self, machine):
        """Any files that were ever written: late, again, cut short, or as a conflicted copy."""
        self.machines.look()
        for name, content in sorted(self.machines.ever.items()):
            if (luck := self.rng.random()) < 0.4:
                self.machines.put(machine, name, content[: len(content) // 2] if luck < 0.04 else content)
            elif luck < 0.44:
                self.machines.put(machine, name.replace(".", " (conflicted copy)."), content)
        self.sync(machine)

    def catch_up(self, machine):
        self.machines.carry(machine)
        self.sync(machine)

    def do_note(self, machine):
        word = next(self.words)
        more = "".join(f"\n\nPart {n} of {word} goes on. " * 12 for n in range(self.rng.choice([0, 0, 3])))
        self.added[machine.client.add(f"A note on {word}.{more}", wing=self.rng.choice(WINGS))["id"]] = machine

    def do_memory(self, machine):
        kind, wing = self.rng.choice(["task", "decision"]), self.rng.choice(WINGS)
        self.added[machine.client.memory_add(kind, f"About {next(self.words)}", content="Text", wing=wing)["id"]] = (
            machine
        )

    def do_edit(self, machine):
        item_id, word = self.some(machine, "memory", "task", "decision")["id"], next(self.words)
        field, value = self.rng.choice(
            [
                *[("title", word), ("content", word), ("status", word), ("room", word)],
                *[("sections", [{"label": "Why", "body": word}]), ("tags", [word]), ("metadata", {word: 1})],
            ]
        )
        seen = json.dumps(machine.memory())
        item_id = machine.client.memory_update(item_id, **{field: value})["id"]
        # Only what a machine has shown may be replaced there without review.
        self.edited = {
            key: one for key, one in self.edited.items() if key[:2] != (item_id, field) or key[2] not in seen
        }
        self.edited[item_id, field, word] = machine

    def do_pin(self, machine):
        self.rng.choice([machine.client.pin, machine.client.unpin])(self.some(machine)["id"])

    def do_link(self, machine):
        ends, kind = [self.some(machine)["id"] for _ in range(2)], self.rng.choice(["relates_to", "supersedes"])
        machine.client.memory_link(*ends, kind, metadata={"by": machine.name})

    def do_unlink(self, machine):
        origin, kind, target, _ = self.rng.choice(machine.memory()["links"])
        machine.client.memory_unlink(origin, target, type=kind)

    def do_fact(self, machine):
        machine.client.kg_add("api", "runs_on", self.rng.choice(["fly", "aws"]), wing="shop")

    def do_change_a_fact(self, machine):
        change = self.rng.choice([{"valid_from": "2020-05-01"}, {"valid_to": "2019-01-01"}, {"object": "gcp"}])
        machine.client.kg_update(self.some(machine, "fact")["id"], **change)

    def do_fix(self, machine):
        machine.client.evolve(self.rng.choice(ERRORS), fix=f"Run setup-{next(self.words)}", wing="shop")

    def do_guard(self, machine):
        if self.rng.random() < 0.3:
            machine.client.guard_remove(self.rng.choice(machine.memory()["guards"]).id)
        else:
            machine.client.guard_add("git push --force", self.rng.choice(["No.", "Ask first."]), wing="shop")

    def do_mine(self, machine):
        """Each machine may have any beginning of the same two transcripts."""
        name, count = self.rng.choice(["one", "two"]), self.rng.randint(1, 3)
        records = []
        for number, rule in enumerate(RULES[:count]):
            for role, text in (("user", rule), ("assistant", f"Noted rule {number} of the talk {name}, as you asked.")):
                records.append(claude(role, text, number, sessionId=name, uuid=f"{name}{role}{number}"))
        records += claude_work(name, [("pytest", ERRORS[0]), "pip install pyyaml", "pytest"], 5) * (count == 3)
        path = machine.home / "logs" / f"{name}.jsonl"
        if not path.exists() or len(path.read_text()) < len(lines(*records)):
            write(path, lines(*records))
        machine.client.mine(path.parent)

    def do_work_in_a_checkout(self, machine):
        """Every machine has the same two projects, under folder names that differ and that clash."""
        project = self.rng.randrange(2)
        folder = machine.home / str(project) / self.names.setdefault((machine, project), self.rng.choice(WINGS[1:]))
        if not folder.exists():
            write(folder / ".git" / "HEAD", "ref: refs/heads/main\n")
            write(folder / ".git" / "config", f'[remote "origin"]\nurl = git@example.com:acme/p{project}.git\n')
            write(folder / ".git" / "description", "")
        self.added[machine.client.add(f"A note on {next(self.words)}.", cwd=folder)["id"]] = machine

    def do_rename(self, machine):
        self.rng.choice([machine.client.wing_rename, machine.client.wing_merge])(*self.rng.sample(WINGS, 2))

    def do_dismiss(self, machine):
        machine.client.dismiss(self.some(machine)["id"])

    def do_choose(self, machine):
        conflict = self.rng.choice(sorted(machine.conflicts(), key=lambda one: one["id"]))
        self.rng.choice([machine.client.review_accept, machine.client.dismiss])(conflict["id"])
        self.edited = {key: one for key, one in self.edited.items() if key[0] not in conflict["ids"]}

    def do_forget(self, machine):
        before = set(machine.memory())
        machine.client.forget(self.some(machine)["id"])
        self.removed |= (gone := before - set(machine.memory()))
        self.forgotten |= dict.fromkeys(gone, machine)

    def do_purge(self, machine):
        if self.rng.random() < 0.4:
            before = set(machine.memory())
            machine.client.forget(self.some(machine)["id"], purge=True)
            self.purged |= before & {one.id for one in purges.load(machine.palace.paths.purged).drawers}

    def do_backup(self, machine):
        self.backups[machine].append(machine.client.backup()["id"])

    def do_take_back(self, machine):
        operations = [one["id"] for one in machine.client.history()["operations"]]
        match self.rng.randrange(3):
            case 0:
                machine.client.undo()
            case 1:
                machine.client.rollback(self.rng.choice(self.backups[machine]))
            case 2:
                machine.client.rollback(self.rng.choice(operations))
        for notes in (self.added, self.edited, self.forgotten):
            for key in [key for key, one in notes.items() if one is machine]:
                del notes[key]

    def do_restart(self, machine):
        machine.close()
        machine.open()


@pytest.mark.parametrize("seed", SEEDS)
def test_three_machines_end_the_same(machines, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(secrets, "token_hex", lambda count=32: rng.randbytes(count).hex())
    first, *_ = machines.connected("laptop", "desktop", "server")
    for machine in machines.all:
        machine.clock.now += rng.choice([0, -86400 * 3, 86400 * 3])
    story = Story(machines, rng)
    story.run()

    machines.settle()
    machines.connect(machines.new("latecomer"))
    machines.settle()

    memory, conflicts = first.memory(), first.conflicts()
    for machine in machines.all:
        assert machine.memory() == memory
        assert machine.conflicts() == conflicts
        status = machine.client.sync_status()
        assert (status["unsent"], status["waiting"], status["damaged"]) == (0, 0, [])
    assert memory.keys().isdisjoint([*story.purged, *story.forgotten])
    assert story.added.keys() - story.removed - story.purged <= memory.keys()
    for item_id, _, word in story.edited:
        assert item_id in story.removed | story.purged or word in json.dumps([memory[item_id], conflicts])
    for name, entry in machines.entries(first):
        assert name.removeprefix("item/") not in story.purged or entry.is_purged

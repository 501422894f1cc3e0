"""Palaces in this process that sync, each with its own copy of the folder, and a carrier that tests steer."""

from contextlib import contextmanager
from pathlib import Path

from cortexd.store import drawers, guards
from cortexd.sync.folder import SyncFolder
from cortexd.transfer import exporting
from support.in_process import Clock, LocalClient, folder_for_a_palace, open_palace, prepare_store, syncer_of

# Each machine has its own paths, counts of use, and places in a transcript's file.
_OWN = ("source", "accesses", "accessed_at", "updated_at", "position", "chapter", "promoted_to", "occurrences")


class Machine:
    def __init__(self, root, name):
        self.name, self.home, self.folder, self.clock = name, root / name, root / name / "carried", Clock()
        self.folder.mkdir(parents=True)
        prepare_store(self.home / "palace")
        self.open()

    def open(self):
        self.palace = open_palace(self.home / "palace", self.clock)
        self.client = LocalClient(self.palace)

    def close(self):
        syncer_of(self.palace).stop()
        self.palace.close()

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def texts(self, **filters):
        return sorted(drawer["text"] for drawer in self.client.list(limit=1000, **filters)["results"])

    def conflicts(self):
        return [item for item in self.client.review(limit=1000)["results"] if item["kind"] == "conflict"]

    def memory(self):
        """All that should be the same on every machine, as an export has it."""
        self.palace.store.check()
        with self.palace.store.read() as db:
            records = exporting.drawer_records(db, drawers.Filters(stale=True))
            found = {one["id"]: {name: one[name] for name in one if name not in _OWN} for one in records}
            tables = {
                "links": """SELECT from_id, type, to_id, metadata FROM links WHERE strength IS NULL
                            AND from_id IN (SELECT id FROM drawers) AND to_id IN (SELECT id FROM drawers)""",
                "dismissals": "SELECT item FROM dismissals",
                "failures": """SELECT mark, pattern, ending, helped, failed FROM occurrences
                               WHERE pattern IN (SELECT id FROM drawers)""",
                "work": "SELECT mark, wing, path FROM work_steps",
            }
            found |= {name: sorted(map(tuple, db.execute(sql)), key=str) for name, sql in tables.items()}
            return found | {"guards": sorted(guards.every(db))}


class Machines:
    def __init__(self, root):
        self.root, self.all, self.key = root, [], None
        self.ever = {}
        """Each file that a machine has written, as it wrote it."""
        self._deleted, self._before = set(), {}

    def new(self, name):
        """A machine that has not joined yet."""
        self.all.append(Machine(self.root, name))
        return self.all[-1]

    def connect(self, machine, **options):
        if self.key is None:
            result = machine.client.sync_init(machine.folder, name=machine.name, **options)
            self.key = result["key"]
        else:
            self.carry(machine)
            result = machine.client.sync_join(machine.folder, self.key, name=machine.name, **options)
        self.look()
        return result

    def connected(self, *names):
        made = [self.new(name) for name in names]
        for machine in made:
            self.connect(machine)
        self.settle()
        return made

    def look(self):
        """Notes what the machines have written and deleted since the carrier last looked."""
        for machine in self.all:
            files = machine.files()
            self._deleted |= self._before.get(machine, set()) - files.keys()
            self.ever |= {name: files[name] for name in files.keys() - self._before.get(machine, set())}
            self._before[machine] = set(files)

    def put(self, machine, name, content):
        self.look()
        (machine.folder / name).write_bytes(content)
        self._before[machine].add(name)

    def carry(self, *machines):
        """Brings these machines' folders up to date, deletions included. The default is all."""
        self.look()
        for machine in machines or self.all:
            files, wanted = machine.files(), self.ever.keys() - self._deleted
            for name in files.keys() - wanted:
                (machine.folder / name).unlink()
            for name in (name for name in wanted if files.get(name) != self.ever[name]):
                (machine.folder / name).write_bytes(self.ever[name])
            self._before[machine] = set(wanted)

    def settle(self):
        """Syncs and carries until no machine writes or deletes anything."""
        members = [machine for machine in self.all if machine.palace.paths.is_synced()]
        for _ in range(12):
            self.carry()
            before = [machine.files() for machine in members]
            for machine in members:
                machine.client.sync()
            if before == [machine.files() for machine in members]:
                return
        raise AssertionError("The machines keep writing.")

    def entries(self, machine):
        """All that someone with the key can read in a machine's folder."""
        folder = SyncFolder(str(machine.folder), self.key)
        return [pair for file in folder.files() for pair in folder.read(file)[1]]


@contextmanager
def scratch_machines():
    with folder_for_a_palace() as root:
        machines = Machines(Path(root).resolve())
        try:
            yield machines
        finally:
            for machine in machines.all:
                machine.close()

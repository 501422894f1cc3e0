"""Before store format 7, all that any member's agent met went to the whole team. This gives it back to whose it is."""

import json
import os
from collections import defaultdict
from collections.abc import Collection

from cortexd.common.atomic_write import explaining_faults
from cortexd.daemon.team.palaces import ERRORS, Space, key_of_project
from cortexd.evolution import pattern_writer
from cortexd.store import patterns, reports
from cortexd.store.database import scalar
from cortexd.store.rows import Fields
from cortexd.transfer import importer, memory_records, records


def sort_out(spaces: Collection[Space], team_folder: str) -> None:
    """What has no one owner goes into a file that only the server's account can read. Safe to repeat."""
    errors = next(space for space in spaces if space.key == ERRORS).palace
    by_owner: dict[Space | None, list[Fields]] = defaultdict(list)
    with errors.store.read() as db:
        fixes = patterns.fixes(db)
        taught = {its_id for its_id, _ in fixes} - {its_id for its_id, fix in fixes if fix.learned}
        untaught = [
            (one, memory_records.record_of(db, one.document)) for one in patterns.every(db) if one.id not in taught
        ]
    for stored, record in untaught:
        learned = [fix for fix in record["fixes"] if fix["learned"]]
        part = record if learned == record["fixes"] else record | {"id": None, "fixes": learned}
        by_owner[_owner_of(stored.wing, spaces)].append(part)
    for owner, its in by_owner.items():
        lines = [json.dumps(record) for record in its]
        if owner:
            arriving = map(records.Pattern.model_validate_json, lines)
            importer.take_in(owner.palace, arriving, "the team's fixes", importer.Options())
        else:
            path = os.path.join(team_folder, "unclaimed-fixes.jsonl")
            with explaining_faults(path), open(path, "a") as file:
                file.writelines(f"{line}\n" for line in lines)
    if untaught:
        with errors.store.write() as db:
            for stored, record in untaught:
                db.execute("DELETE FROM fixes WHERE document = ? AND learned", [stored.document])
                if any(not fix["learned"] for fix in record["fixes"]):
                    pattern_writer.save(db, stored)
                else:
                    db.execute("DELETE FROM documents WHERE key = ?", [stored.document])
        reports.erase(errors.places, {stored.id for stored, _ in untaught})


def _owner_of(wing: str, spaces: Collection[Space]) -> Space | None:
    if project := next((space for space in spaces if space.key == key_of_project(wing)), None):
        return project
    users = [space for space in spaces if space.key != ERRORS and not space.key.startswith(key_of_project(""))]
    owners = [space for space in users if _works_in(space, wing)]
    return owners[0] if len(owners) == 1 else None


def _works_in(space: Space, wing: str) -> bool:
    with space.palace.store.read() as db:
        return bool(scalar(db, "SELECT 1 FROM wings WHERE name = ?", [wing]))

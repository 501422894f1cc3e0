"""Returns learned fixes to their users and projects. Before store format 7, all went to the whole team."""

import json
import os
from collections import defaultdict
from collections.abc import Collection

from cortexd.common.atomic_write import storage_errors
from cortexd.daemon.team.palaces import ERRORS, TeamPalace, key_of_project
from cortexd.evolution import pattern_writer
from cortexd.store import patterns, reports
from cortexd.store.database import scalar
from cortexd.store.rows import Fields
from cortexd.transfer import importer, memory_records, records


def reassign_fixes(spaces: Collection[TeamPalace], team_folder: str) -> None:
    """Moves each fix to its owner, or else into a file that only the server's account can read. Safe to repeat."""
    errors = next(space for space in spaces if space.key == ERRORS).palace
    by_owner: dict[TeamPalace | None, list[Fields]] = defaultdict(list)
    with errors.store.read() as db:
        fixes = patterns.fixes(db)
        taught = {item_id for item_id, _ in fixes} - {item_id for item_id, fix in fixes if fix.learned}
        untaught = [(p, memory_records.record_of(db, p.document)) for p in patterns.every(db) if p.id not in taught]
    for stored, record in untaught:
        learned = [fix for fix in record["fixes"] if fix["learned"]]
        part = record if learned == record["fixes"] else record | {"id": None, "fixes": learned}
        by_owner[_owner_of(stored.wing, spaces)].append(part)
    for owner, its in by_owner.items():
        lines = [json.dumps(record) for record in its]
        if owner:
            arriving = map(records.PatternRecord.model_validate_json, lines)
            importer.import_records(owner.palace, arriving, "the team's fixes", importer.ImportOptions())
        else:
            path = os.path.join(team_folder, "unclaimed-fixes.jsonl")
            with storage_errors(path), open(path, "a") as file:
                file.writelines(f"{line}\n" for line in lines)
    if untaught:
        with errors.store.write() as db:
            for stored, record in untaught:
                db.execute("DELETE FROM fixes WHERE document = ? AND learned", [stored.document])
                if any(not fix["learned"] for fix in record["fixes"]):
                    pattern_writer.save(db, stored)
                else:
                    db.execute("DELETE FROM documents WHERE key = ?", [stored.document])
        reports.erase(errors.paths, {stored.id for stored, _ in untaught})


def _owner_of(wing: str, spaces: Collection[TeamPalace]) -> TeamPalace | None:
    if project := next((space for space in spaces if space.key == key_of_project(wing)), None):
        return project
    users = [space for space in spaces if space.key != ERRORS and not space.key.startswith(key_of_project(""))]
    owners = [space for space in users if _works_in(space, wing)]
    return owners[0] if len(owners) == 1 else None


def _works_in(space: TeamPalace, wing: str) -> bool:
    with space.palace.store.read() as db:
        return bool(scalar(db, "SELECT 1 FROM wings WHERE name = ?", [wing]))

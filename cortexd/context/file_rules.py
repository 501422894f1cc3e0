"""The rules and decisions that the user gave about one file."""

import os
import sqlite3

from cortexd.agents.event import HookEvent
from cortexd.common import remote_paths
from cortexd.common.paths import printable
from cortexd.context import briefing, unasked
from cortexd.identity.loaded_files import LoadedText
from cortexd.palace import Palace
from cortexd.search.file_story import FileStory
from cortexd.store import memories


def for_an_edit(palace: Palace, db: sqlite3.Connection, event: HookEvent, wing: str) -> list[memories.StoredMemory]:
    """Those that hold for the edited file, but for what was said in this conversation or is loaded anyway."""
    if not (rows := [row for row in memories.for_a_briefing(db, wing) if row["kind"] != "task"]):
        return []
    story = FileStory(db, printable(remote_paths.resolved(os.path.join(event.folder or "/", event.file or ""))))
    naming = set(story.naming_memories())
    ids = {
        row["id"]
        for row in rows
        if row["document"] in naming or (story.wing == wing and story.is_named_in(f"{row['title']}\n{row['content']}"))
    }
    holding = briefing.standing(palace, db, wing, LoadedText(palace.paths, event.folder, event.agent)) if ids else []
    found = (memories.load(db, row["document"]) for row in holding if row["id"] in ids)
    return [stored for stored in found if event.subagent or not unasked.was_said_in(stored, event.conversation)]

"""The diary entry at the end of a conversation: one for each project that it worked in."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from cortexd.agents.event import HookEvent
from cortexd.common.paths import is_within
from cortexd.common.phrases import counted, excerpt, first_few
from cortexd.context import recent_turns
from cortexd.context.conversations import ConversationState
from cortexd.memories import derived, editing
from cortexd.memories.extraction.permissions import may_be_told_again
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.text import requests
from cortexd.transcripts.turns import TranscriptTurn, split_rewound

_PROMPT_CHARS = 200
_LATER_PROMPTS = 2
_FILES_NAMED = 8


def write(palace: Palace, event: HookEvent, known: ConversationState, pending: recent_turns.PendingTurns) -> None:
    """Writes entries on what came since the last. They quote only the user, since later conversations hear them."""
    recorded, end = [], known.diary_to
    batches = recent_turns.transcript_batches(palace, event.transcript, known.diary_to, known.first_folder)
    for batch, bookmark in batches:
        recorded += [turn for turn in batch if turn.voice in ("user", "script") or turn.step]
        end = bookmark or end
    standing, rewound = split_rewound(recorded)
    undone = {turn.step.id for turn in rewound if turn.step}
    by_project, project_of = defaultdict(list), cache(recent_turns.project_of)
    for turn in [*standing, *recent_turns.missing_from(pending.for_the_diary, recorded)]:
        if turn.voice != "script" and not (turn.step and turn.step.id in undone):
            by_project[project_of(turn.folder)].append(turn)
    for project, turns in by_project.items() if palace.settings.project_memory.diary else ():
        folder = turns[-1].folder
        if entry := _entry(recent_turns.rememberable(palace, turns, project), folder, project):
            editing.add(palace, editing.MemoryEdit("diary", content=entry, conversation=event.conversation), folder)
    known.diary_to, pending.for_the_diary = end, []


def _entry(turns: Sequence[TranscriptTurn], folder: str | None, project: str) -> str:
    typed = (turn.text for turn in recent_turns.dialogue_in(turns) if may_be_told_again(turn.text))
    prompts = dict.fromkeys(excerpt(text, _PROMPT_CHARS) for text in typed)
    topics = [f"“{prompt}”" for prompt in prompts if len(requests.significant_words(prompt)) > 1]
    if not topics:
        return ""
    later = topics[1:][-_LATER_PROMPTS:]
    passed_over = len(topics) - len(later) - 1
    parts = [f"{derived.DIARY_OPENING}{topics[0]}"]
    if later:
        lead = f"After {counted(passed_over, 'more prompt')}," if passed_over else "Then"
        parts.append(f"{lead} {' and '.join(later)}")
    steps = [turn.step for turn in turns if turn.step]
    refused = {step.id for step in steps if step.outcome in ("failed", "refused")}
    paths = dict.fromkeys(step.action.file for step in steps if step.action and step.id not in refused)
    if edited := [path.removeprefix(f"{folder}/") for path in paths if path and _is_in(path, folder, project)]:
        parts.append(f"Edited {first_few(edited, _FILES_NAMED)}")
    return ". ".join(parts) + "."


def _is_in(path: str, folder: str | None, project: str) -> bool:
    path = os.path.normpath(os.path.join(folder or "/", path))
    return is_within(path, folder or project) or projects.project_of(os.path.dirname(path)) == project

"""Checks a command before it runs. It only reads the store, so that it never waits for a writer."""

import os
from collections.abc import Callable, Iterable

from cortexd.common import remote_paths, tallies
from cortexd.guards.matching import matches
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.store import guards
from cortexd.text.shell.runs import pipelines
from cortexd.text.shell.syntax import SimpleCommand, parse
from cortexd.text.shell.wrappers import all_commands

_MAX_FOLDERS = 10


def _folders_entered(line: str, folder: str) -> list[str]:
    """The folders in which a line's commands run, also by `git -C`."""
    found = []
    for one in pipelines(line, folder) if remote_paths.is_local() else ():
        elsewhere = one.head.texts[2:3] if one.head.texts[:2] == ["git", "-C"] else []
        found.append(os.path.normpath(os.path.join(one.folder, *elsewhere)))
    return [remote_paths.resolved(one) for one in dict.fromkeys(found) if "\0" not in one][:_MAX_FOLDERS]


def _denies(guarded: str, commands: Iterable[SimpleCommand]) -> bool:
    named = parse(guarded).commands  # an edited export can hold any text
    return len(named) == 1 and bool(named[0].program) and any(matches(named[0], command) for command in commands)


def guard_against(
    palace: Palace, line: str, folder: str, project: str, is_awaited: Callable[[], bool]
) -> guards.GuardRow | None:
    """The guard that denies a line. Those of the agent's project count, and those of any that it enters."""
    with palace.store.read() as db:
        if not (known := guards.every(db)):
            return None
        places = {project, *_folders_entered(line, folder)}
        wings = {projects.wing_for(db, None, place, claim=False) for place in places}
    if not (own := [guard for guard in known if guard.wing in wings]):
        return None
    script = all_commands(line)
    commands = script.commands if script.is_sound else ()
    hit = next((guard for guard in own if _denies(guard.command, commands)), None)
    if is_awaited() and (hit or not script.is_sound):  # a hook that has given up counts the call itself
        tallies.add(palace.paths, hit.id if hit else tallies.UNCHECKED)
    return hit

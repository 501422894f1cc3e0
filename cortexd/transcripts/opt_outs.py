"""Applies to turns what only the environment of their conversation knew."""

from collections.abc import Iterable, Iterator
from functools import cache, partial

from cortexd.agents import environment
from cortexd.common.paths import Places
from cortexd.transcripts.turns import Turn


def as_attended(places: Places, turns: Iterable[Turn]) -> Iterator[Turn]:
    """Without the conversations that had cortexd off. An unattended headless run's prompts are a script's."""
    is_marked = cache(partial(environment.is_marked, places))
    for turn in turns:
        if is_marked(environment.DISABLED, turn.conversation):
            continue
        if turn.is_headless and is_marked(environment.ATTENDED, turn.conversation):
            yield turn._replace(is_headless=False)
        else:
            yield turn._replace(voice="script") if turn.is_headless and turn.voice in ("user", "pasted") else turn

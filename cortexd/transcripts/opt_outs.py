"""Applies CORTEX_DISABLE and CORTEX_ATTENDED, as hooks recorded them, to the turns of a transcript."""

from collections.abc import Iterable, Iterator
from functools import cache, partial

from cortexd.agents import environment
from cortexd.common.paths import PalacePaths
from cortexd.transcripts.turns import TranscriptTurn


def applied(paths: PalacePaths, turns: Iterable[TranscriptTurn]) -> Iterator[TranscriptTurn]:
    """The turns without disabled conversations. An unattended headless run's prompts become a script's."""
    is_marked = cache(partial(environment.is_marked, paths))
    for turn in turns:
        if is_marked(environment.DISABLED, turn.conversation):
            continue
        if turn.is_headless and is_marked(environment.ATTENDED, turn.conversation):
            yield turn._replace(is_headless=False)
        else:
            yield turn._replace(voice="script") if turn.is_headless and turn.voice in ("user", "pasted") else turn

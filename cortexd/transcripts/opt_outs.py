"""Applies what hooks have recorded of a conversation, such as CORTEX_DISABLE, to the turns of its transcript."""

from collections.abc import Iterable, Iterator
from functools import cache, partial

from cortexd.agents import environment
from cortexd.common.paths import PalacePaths
from cortexd.transcripts.turns import TranscriptTurn


def applied(paths: PalacePaths, turns: Iterable[TranscriptTurn]) -> Iterator[TranscriptTurn]:
    """The turns without disabled conversations. An unattended headless run's prompts become a script's."""
    is_marked = cache(partial(environment.is_marked, paths))
    for turn in turns:
        if is_marked(environment.DISABLED, turn.conversation) or is_marked(environment.PAUSED, turn.conversation):
            continue
        is_headless = turn.is_headless or is_marked(environment.HEADLESS, turn.conversation)
        if is_headless and not is_marked(environment.ATTENDED, turn.conversation):
            yield turn._replace(voice="script" if turn.voice in ("user", "pasted") else turn.voice, is_headless=True)
        else:
            yield turn._replace(is_headless=False) if turn.is_headless else turn

"""Tells the turns that stand from those that the user took back. No I/O."""

from collections.abc import Iterable

from cortexd.transcripts.turns import TranscriptTurn


def split(turns: Iterable[TranscriptTurn]) -> tuple[list[TranscriptTurn], list[TranscriptTurn]]:
    """The turns that stand, and those that were rewound. `turns` must be in the order of their file."""
    standing: list[TranscriptTurn] = []
    rewound: list[TranscriptTurn] = []
    for turn in turns:
        if turn.rewinds_to is None:
            standing.append(turn)
        while turn.rewinds_to is not None and standing and standing[-1].line >= turn.rewinds_to:
            rewound.append(standing.pop())
    return standing, rewound[::-1]

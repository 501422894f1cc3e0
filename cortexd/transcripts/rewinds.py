"""Tells the turns that stand from those that the user took back. No I/O."""

from collections.abc import Iterable

from cortexd.transcripts.turns import Turn


def split(turns: Iterable[Turn]) -> tuple[list[Turn], list[Turn]]:
    """Those that stand, and those that were rewound. They must come in the order of their file."""
    standing: list[Turn] = []
    rewound: list[Turn] = []
    for turn in turns:
        if turn.rewinds_to is None:
            standing.append(turn)
        while turn.rewinds_to is not None and standing and standing[-1].line >= turn.rewinds_to:
            rewound.append(standing.pop())
    return standing, rewound[::-1]

"""Results of `about`."""

from typing import TypedDict

from cortexd.wire.drawers import Drawer


class About(TypedDict):
    """`results` are memories, then fixes, conversations and commits. `totals` counts all of each of these groups."""

    path: str
    wing: str
    former_paths: list[str]
    results: list[Drawer]
    totals: dict[str, int]
    notices: list[str]

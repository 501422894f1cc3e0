"""Results of `export` and `import`."""

from typing import Literal, TypedDict

from cortexd.wire.common import Changed

Maker = Literal["cortexd", "mempalace"]


class Exported(TypedDict):
    summary: str
    path: str
    drawers: int


class Imported(Changed):
    present: int
    left_out: int
    embedded: int

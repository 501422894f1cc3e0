"""Results of the `wing` commands."""

from typing import TypedDict

from cortexd.wire.common import Changed


class WingDetail(TypedDict):
    """`missing` are those of the `folders` that are not on this machine now."""

    name: str
    drawers: int
    folders: list[str]
    missing: list[str]
    remotes: list[str]


class Wings(TypedDict):
    wings: list[WingDetail]
    notices: list[str]


class WingNames(TypedDict):
    """`own` is the wing of the caller's folder, which may hold nothing yet."""

    wings: list[str]
    own: str


class WingChange(Changed):
    wings: list[WingDetail]

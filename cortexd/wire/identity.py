"""Results of `identity`, `promote` and `demote`."""

from typing import TypedDict

from cortexd.wire.common import Changed, Layer


class InstructionFile(TypedDict):
    path: str
    lines: int
    tokens: int
    imported_by: str | None


class Instructions(TypedDict):
    files: list[InstructionFile]
    lines: int
    tokens: int
    budget: int
    over_budget: bool
    notices: list[str]


class RuleChange(Changed):
    """`file` is the first of `files`, and `diff` covers them all."""

    rule: str
    file: str
    files: list[str]
    text: str
    diff: str


class Promoted(RuleChange, total=False):
    """For a guard, `text` is the reason, `file` and `diff` are empty, and the first three fields are given."""

    command: str
    wing: str
    id: str
    is_memory: bool


class Move(TypedDict):
    file: str
    heading: str
    layer: Layer
    ranges: list[list[int]]
    lines: int
    tokens: int
    fixes: int
    id: str | None


class Slimmed(Changed):
    moves: list[Move]
    lines_before: int
    lines_after: int
    tokens_before: int
    tokens_after: int
    applied: bool
    plan: str

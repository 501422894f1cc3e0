"""Results of `review`."""

from typing import Literal, TypedDict

from cortexd.wire.dmn import Action

ReviewKind = Literal[
    "said", "stored", "fix", "guard", "failing_rule", "contradiction", "outdated", "fading", "conflict"
]


class ReviewItem(TypedDict):
    """`title` and `evidence` are Markdown, and `text` is plain. `command` is the first of the `actions`.

    `file` is the instruction file that it could go into, and `ids` are the drawers that it quotes.
    """

    id: str
    kind: ReviewKind
    text: str
    title: str
    wing: str
    conversations: int
    evidence: list[str]
    command: str
    actions: list[Action]
    file: str | None
    ids: list[str]
    priority: float


class ReviewList(TypedDict):
    """`counts` has how many wait of each kind, whatever the limit."""

    results: list[ReviewItem]
    total: int
    counts: dict[ReviewKind, int]
    notices: list[str]

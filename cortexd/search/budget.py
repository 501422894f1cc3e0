"""Fits results into a number of tokens. No I/O."""

from cortexd.text.tokens import estimate_tokens
from cortexd.wire import Hit


def tokens_of(text: str) -> int:
    # The estimate ignores white space, which an agent pays for.
    return max(estimate_tokens(text), -(-len(text) // 4))


def within(hits: list[Hit], budget: int) -> list[Hit]:
    """The best hits that fit. Passages stay whole, so one that is too long is passed over."""
    kept = []
    for hit in hits:
        if (cost := tokens_of(hit["text"])) <= budget:
            kept.append(hit)
            budget -= cost
    return kept


def fitted(hits: list[Hit], budget: int | None) -> tuple[list[Hit], list[str]]:
    """The hits that fit a budget, with a notice if none does."""
    kept = hits if budget is None else within(hits, budget)
    return kept, [f"No matching passage fits into {budget} tokens. Raise the budget."] if hits and not kept else []

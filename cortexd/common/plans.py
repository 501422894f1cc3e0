"""The prompt in which an agent hands itself a plan that the user has approved."""

from cortexd.common.lazy_regex import regex

_TITLE = regex(r"(?i)implement (?:the following|this) plan:\s+#+ (?:plan: )?([^\n]+)")


def plan_title(prompt: str) -> str:
    """Empty for any other prompt."""
    return found[1] if (found := _TITLE.search(prompt[:500])) else ""

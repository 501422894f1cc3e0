"""Methods for what waits for the user's word. No MCP tool calls them: only the user decides."""

from cortexd import wire
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Count, Name, Title
from cortexd.review import deciding, listing
from cortexd.wings.service import check_known


@method("read")
def review(call: Call, all: bool = False, limit: Count | None = None, wing: Name | None = None) -> wire.ReviewList:
    """What waits for the user's word, most worth their time first: ten items, or with `all` the weak ones too."""
    if wing is not None:
        with call.palace.store.read() as db:
            check_known(db, wing)
    return listing.review(call.palace, wing, everything=all, limit=limit)


@method("write")
def review_accept(call: Call, id: Name, text: Title | None = None, everywhere: bool | None = None) -> wire.Changed:
    """Accepts an item, or any memory as a rule: in the words of `text`, and with `everywhere` for all projects."""
    return deciding.accept(call.palace, id, text, everywhere=everywhere)


@method("write")
def dismiss(call: Call, pattern: Name) -> wire.Changed:
    """Stops an item of `review` or `told` for good. `pattern` is its id.

    An error pattern is no longer proposed or in the briefing. Its fix is an item of its own in `told`.
    """
    return deciding.dismiss(call.palace, pattern)

"""Methods that say what an agent is told."""

import secrets
import time
from typing import Any

from cortexd import wire
from cortexd.common.dates import parse_range
from cortexd.context import briefing
from cortexd.context.recent import recent as recent_conversations
from cortexd.context.told import told as told_items
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Count, Name, Path, Prompt, Time


@method("read", positional=1)
def context(
    call: Call,
    prompt: Prompt | None = None,
    budget: Count | None = None,
    wing: Name | None = None,
    cwd: Path | None = None,
) -> wire.Context:
    """What an agent should be told now, from `wing` or the project of `cwd` alone. `text` may be empty."""
    return briefing.context(call.palace, prompt, budget, wing, cwd)


@method("read")
def told(call: Call, conversation: Name | None = None, wing: Name | None = None, limit: Count = 200) -> wire.Told:
    """What agents were told unasked, newest first. The start of a `conversation` id will do."""
    return told_items(call.palace, conversation, wing, limit)


@method("read")
def recent(
    call: Call, since: Name | None = None, wing: Name | None = None, limit: Count = 10, cwd: Path | None = None
) -> wire.Recent:
    """The last conversations of `wing`, or of the project of `cwd`, newest first."""
    return recent_conversations(call.palace, wing, cwd, parse_range(since, None, call.palace.store.now())[0], limit)


@method("hook")
def hook(
    call: Call,
    event: dict[str, Any],
    id: Name | None = None,
    until: float | None = None,
    seconds: float | None = None,
    happened_at: Time | None = None,
) -> wire.Hooked:
    """Takes a hook event of Claude Code's, and gives the `text` to tell the agent, which may be empty.

    An `id` that comes again is passed over. The caller is taken to have left after `until`, in seconds since 1970,
    or after `seconds`. An event that was kept for later brings `happened_at`, and gets no text.
    """
    until = until if seconds is None else time.time() + seconds
    return call.services.hooks.submit(event, id or secrets.token_hex(8), until, happened_at)

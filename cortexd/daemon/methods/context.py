"""Methods that say what an agent is told."""

import secrets
import time
from typing import Any

from cortexd import agents, wire
from cortexd.agents import records
from cortexd.common import tallies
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
    agent: wire.AgentName | None = None,
) -> wire.Hooked:
    """Takes a hook event of `agent`, by default Claude Code, and gives the `text` to tell it, which may be empty.

    An `id` that comes again is passed over. The caller is taken to have left after `until`, in seconds since 1970,
    or after `seconds`. An event that was kept for later brings `happened_at`, and gets no text.
    """
    until = until if seconds is None else time.time() + seconds
    event_id, answer = id or secrets.token_hex(8), wire.Hooked(text="")
    for number, record in enumerate(_translated(call, agent, event) if agent and agent != agents.DEFAULT else [event]):
        earlier, answer = answer, call.services.hooks.submit(record, event_id + " " * number, until, happened_at)
        answer["text"] = "\n".join(filter(None, [earlier["text"], answer["text"]]))
    return answer


def _translated(call: Call, agent: str, event: dict[str, Any]) -> list[dict[str, Any]]:
    """Another machine's paths mean nothing here, and only the agent's own hook can see who runs it."""
    own = {**event, records.TRANSCRIPT: None} if call.palace.sharing.is_remote else event
    if (found := records.of(agents.named(agent), own, is_attended=True)) is None:
        tallies.add(call.palace.paths, tallies.skipped_events(agent))
    return found or []

"""Methods that gather what agents have learned and were told. Nothing here counts as an access."""

from typing import Annotated

from pydantic import Field

from cortexd import wire
from cortexd.common import limits
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Count, Limit, Name
from cortexd.overview.conversation import conversation as one_conversation
from cortexd.overview.evidence import evidence as evidence_of
from cortexd.overview.project import project as one_project
from cortexd.wings.service import check_known

_Ids = Annotated[list[Name], Field(max_length=limits.MAX_RESULTS)]


@method("read")
def project(call: Call, wing: Name, agent: wire.AgentName = "claude", limit: Limit = 10) -> wire.Project:
    """The briefing that `agent` would get now in a project, what it has learned, and its repeats by week.

    `limit` is for each of rules, pitfalls and conversations.
    """
    with call.palace.store.read() as db:
        check_known(db, wing)
    return one_project(call.palace, wing, agent, limit)


@method("read")
def conversation(
    call: Call, id: Name, limit: Limit = 100, offset: Count = 0, turn: Name | None = None
) -> wire.Conversation:
    """A conversation by its whole `id`. With the id of a drawer as `turn`, it gives the page that holds that."""
    return one_conversation(call.palace, id, limit, offset, turn)


@method("read")
def evidence(call: Call, ids: _Ids, limit: Limit = 3) -> wire.Evidence:
    """For each whole id of a memory or a pattern, a turn from each of the last conversations that said or met it."""
    return evidence_of(call.palace, ids, limit)

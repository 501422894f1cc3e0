"""Methods for guards. No MCP tool calls them: only the user turns a guard on or off."""

from cortexd import wire
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Name, Path, RuleText
from cortexd.guards import service


@method("write")
def guard_add(
    call: Call, command: RuleText, reason: RuleText, wing: Name | None = None, cwd: Path | None = None
) -> wire.GuardChange:
    """Denies `command` to the agents of `wing`, or of the project of `cwd`, and tells them `reason`."""
    return service.add(call.palace, command, reason, wing, cwd)


@method("read")
def guard_list(call: Call, wing: Name | None = None) -> wire.Guards:
    """The guards of all projects or of one, with how often each has fired."""
    return service.listed(call.palace, wing)


@method("write")
def guard_remove(call: Call, id: Name) -> wire.GuardChange:
    """Removes a guard."""
    return service.remove(call.palace, id)

"""Methods for wings."""

from cortexd import wire
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Name, Path
from cortexd.wings import service


@method("read")
def wing_list(call: Call) -> wire.Wings:
    """The wings, with their projects' folders and remotes. `notices` propose merges."""
    return service.listed(call.palace)


@method("read")
def wing_names(call: Call, cwd: Path | None = None) -> wire.WingNames:
    """Just the names of the wings that hold anything, which is quick."""
    return service.names(call.palace, cwd)


@method("write")
def wing_rename(call: Call, old: Name, new: Name) -> wire.WingChange:
    """Renames a wing. Its project keeps the new name."""
    return service.rename(call.palace, old, new)


@method("write")
def wing_merge(call: Call, wing: Name, into: Name) -> wire.WingChange:
    """Moves all of `wing` into another. From then on, their folders are one project."""
    return service.merge(call.palace, wing, into)

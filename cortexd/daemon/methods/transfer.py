"""Methods for export and import."""

from cortexd import wire
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Name, Path
from cortexd.transfer import exporting, importing
from cortexd.transfer.importer import ImportOptions


@method("long")
def export(call: Call, path: Path, wing: Name | None = None, markdown: bool = False) -> wire.Exported:
    """Writes all drawers, or a wing's, to a file of JSON lines or to a new folder of Markdown."""
    return exporting.export(call.palace, path, wing, as_markdown=markdown)


@method("long", "import")
def import_file(
    call: Call, path: Path, made_by: wire.Maker = "cortexd", include_forgotten: bool = False, merge_wings: bool = False
) -> wire.Imported:
    """Adds the drawers of an export, or of a MemPalace's folder, that are not here yet.

    It returns when they are fully indexed. Notes that were forgotten here stay out, unless `include_forgotten`. A wing
    that has the name of another project here gets a new one, unless `merge_wings`.
    """
    bring_in = importing.import_mempalace if made_by == "mempalace" else importing.import_file
    return bring_in(call.palace, call.caller, path, ImportOptions(include_forgotten, merge_wings))

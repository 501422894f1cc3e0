"""The method that tells a file's story."""

from cortexd import wire
from cortexd.about import story
from cortexd.common.paths import printable
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Limit, Path


@method("read")
def about(call: Call, path: Path, limit: Limit = 14) -> wire.About:
    """What is known of a file or folder, through renames: memories, fixes, conversations and commits."""
    return story.about(call.palace, printable(path), limit)

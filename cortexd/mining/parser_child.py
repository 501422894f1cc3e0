"""The parser's process. It reads the files that it is told to, and never the palace."""

import os
import pkgutil
import resource
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from cortexd.formats import files
from cortexd.formats.parsers.blocks import Block
from cortexd.text.outline import SkipFileError, unreadable

_PARSERS = {
    "agent_log": "transcripts.agent_logs",
    "agent_export": "transcripts.agent_exports",
    "chat_export": "transcripts.chat_exports",
    **{name: f"formats.parsers.{name}" for name in ("docx", "html", "notebook", "pdf", "table")},
}
_BLOCKS_AT_ONCE = 200
_SECONDS_OF_GRACE = 5


def _send_items(channel: Connection, seconds: float) -> None:
    name, path, arguments = channel.recv()

    def send(outcome: str, value: object) -> None:
        # The alarm ends a parser that hangs after its daemon has died. Waiting for the daemon is no hang.
        signal.alarm(0)
        channel.send((outcome, value))
        signal.alarm(int(seconds) + _SECONDS_OF_GRACE if outcome == "items" else 0)

    parse = pkgutil.resolve_name(f"cortexd.{_PARSERS[name]}:parse")
    send("items", [])  # from here on, a death is the file's doing
    try:
        items = []
        with files.opened(path) as file:
            for item in parse(file, *arguments):
                items.append(item)
                if len(items) >= _BLOCKS_AT_ONCE or not isinstance(item, Block):
                    send("items", items)
                    items = []
        send("done", items)
    except SkipFileError as reason:
        send("skipped", str(reason))
    except MemoryError:
        send("exhausted", None)
    except Exception as error:
        is_the_systems = getattr(error, "errno", None)
        send("failed", error if is_the_systems else unreadable(f"it is damaged ({type(error).__name__})"))


def main() -> None:
    # A terminal or a service manager signals the whole group, and a death by that would be held against the file.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    descriptor, megabytes, seconds = sys.argv[1:]
    os.nice(5)
    for limit, maximum in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, int(megabytes) * 2**20)):
        with suppress(ValueError, OSError):  # a lower limit is in force, or macOS will not have one
            resource.setrlimit(limit, (maximum, maximum))
    channel = Connection(int(descriptor))
    with suppress(EOFError, ConnectionError):
        while True:
            _send_items(channel, float(seconds))


if __name__ == "__main__":
    main()

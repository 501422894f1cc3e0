"""Where `cortex` starts. A hook, the MCP server and the usual search turn off here, before click is loaded."""

import os
import sys

_USUAL_MCP_OPTIONS = ("", "--plugin", "--tools all")


def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from cortexd.hooks import main as hook

        words = [part for word in sys.argv[2:] for part in word.split("=")]
        named = words[words.index("--agent") + 1 :][:1] if "--agent" in words else []
        hook.main(*named, always_json="--json" in words or "json" in words, is_plugin="--plugin" in words)
    try:
        _command()
    except BrokenPipeError:
        os._exit(0)  # the reader has seen enough, and a flush at exit would complain
    except (KeyboardInterrupt, OSError) as error:
        from cortexd.cli.main import cut_short

        sys.exit(cut_short(sys.argv[1:], error))


def _command() -> None:
    if sys.argv[1:2] == ["search"]:
        from cortexd.cli import quick_search

        quick_search.run(sys.argv[2:])
    options = " ".join(sys.argv[2:])
    if sys.argv[1:2] == ["mcp"] and options in _USUAL_MCP_OPTIONS and sys.getfilesystemencoding() == "utf-8":
        from cortexd.mcp.server import serve

        serve(everything="all" in options, is_plugin="--plugin" in options)
    from cortexd.cli import main as commands

    commands.main()

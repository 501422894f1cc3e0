"""Where `cortex` starts. A hook turns off here, before click and the commands are loaded."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from cortexd.hooks import main as hook

        hook.main(always_json=not {"--json", "--format=json", "json"}.isdisjoint(sys.argv))
    from cortexd.cli import main as commands

    commands.main()

"""Promise: from setup on, an agent's mistake becomes a known fix and then a rule, with no help but `promote`."""

import shlex

from support.agent import Conversation
from support.harness import write

INSTRUCTIONS = "# Shop\n\nPrices are in cents.\n"
FIX = "pip install pyyaml"


def failure(file, line):
    return (
        f'Traceback (most recent call last):\n  File "{file}", line {line}, in <module>\n    import yaml\n'
        "ModuleNotFoundError: No module named 'yaml'"
    )


def meet_the_error(cortex, shop, task, file, line):
    """One whole conversation. Gives what the agent was told at its start, and on the error."""
    chat = Conversation(cortex, shop)
    at_the_start = chat.start()
    chat.prompt(task)
    on_the_error = chat.run(f"python {file}", failure(shop / file, line))
    assert chat.run(FIX) == chat.run(f"python {file}") == ""
    assert chat.answer("A package was missing. It runs now.") == chat.end() == ""
    cortex.json("remine")  # its transcript tells of the same error, which must not count twice
    cortex.settle()
    return at_the_start, on_the_error


def proposals(cortex):
    cortex.json("dmn", "run", "weekly")
    return next(part["items"] for part in cortex.json("report")["sections"] if part["name"] == "promotions")


def test_an_error_becomes_a_fix_and_then_a_rule(connected, shop):
    instructions = write(shop / "CLAUDE.md", INSTRUCTIONS)
    assert meet_the_error(connected, shop, "Export the price list", "export.py", 3) == ("", "")

    at_the_start, on_the_error = meet_the_error(connected, shop, "Import the new stock", "stock/load.py", 12)
    assert "Export the price list" in at_the_start
    assert FIX in on_the_error
    assert proposals(connected) == []

    assert FIX in meet_the_error(connected, shop, "Print the shipping labels", "labels.py", 7)[1]
    [proposal] = proposals(connected)
    assert "3 conversations" in " ".join(proposal["evidence"])
    assert instructions.read_text() == INSTRUCTIONS

    program, *arguments = shlex.split(proposal["actions"][0]["command"])
    assert (program, arguments[0]) == ("cortex", "promote")
    connected.json(*arguments, "--yes", cwd=shop)
    assert instructions.read_text().startswith(INSTRUCTIONS)
    assert FIX in instructions.read_text()

    promoted = instructions.read_text()
    connected.json("uninstall", "--yes")
    assert instructions.read_text() == promoted

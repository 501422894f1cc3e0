"""Promise: the source keeps the shape that docs/architecture.md describes. import-linter holds its import order."""

import ast
import re
from collections import Counter

import pytest

from cortexd import agents
from support.harness import ROOT

SOURCE = {path.relative_to(ROOT / "cortexd"): path.read_text() for path in (ROOT / "cortexd").rglob("*.py")}
DRAWER_WRITE = re.compile(
    r"(?:INSERT(?: OR \w+)? INTO|REPLACE INTO|UPDATE(?: OR \w+)?|DELETE FROM) drawers\b"
    r'|(?:insert_rows?|update_row)\(\s*[\w.]+,\s*"drawers"'
)


def packages_with(pattern):
    return {path.parts[0] for path, text in SOURCE.items() if re.search(pattern, text)}


def test_only_the_store_writes_to_drawers():
    assert packages_with(DRAWER_WRITE) == {"store"}


def test_only_an_agents_module_knows_its_variables_events_and_reply():
    variables = [agent.folder_variable for agent in agents.every() if agent.folder_variable]
    names = [*variables, "hook_event_name", "hookSpecificOutput", "PostToolUse", "MultiEdit"]
    assert packages_with("|".join(names)) == {"agents"}


def test_no_two_classes_share_a_name():
    nodes = (node for text in SOURCE.values() for node in ast.walk(ast.parse(text)))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_package_holds_over_an_eighth_of_the_source():
    lines = Counter()
    for path, text in SOURCE.items():
        lines[path.parts[0]] += text.count("\n")
    assert [package for package, count in lines.items() if count > lines.total() / 8] == []


@pytest.mark.parametrize(
    ("folder", "others"), [("tests", "benchmarks"), ("benchmarks", "tests"), ("support", "tests|benchmarks")]
)
def test_tests_and_benchmarks_share_code_through_support_alone(folder, others):
    statement = re.compile(rf"^\s*(?:from|import) (?:{others})\b", re.MULTILINE)
    assert [path for path in (ROOT / folder).rglob("*.py") if statement.search(path.read_text())] == []

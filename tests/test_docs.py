"""Promise: the docs describe today's product."""

import re

import click
import pytest

from cortexd.common import limits
from cortexd.transfer import records
from scripts import reference
from support.harness import ROOT

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "backups" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_generated_client_and_reference_pages_are_current():
    for path, text in reference.pages():
        assert path.read_text() == text, "run `make docs`"


def test_every_command_and_option_has_help():
    for command, _ in reference.commands():
        assert command.help
        options = [option for option in command.params if isinstance(option, click.Option)]
        assert all(option.help or option.hidden for option in options), command.name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("name", ["architecture.md", "development.md"])
def test_the_source_files_that_a_page_names_exist(name):
    files = [path.as_posix() for path in (ROOT / "cortexd").rglob("*.py")]
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs" / name).read_text())
    assert named
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def test_the_limits_are_stated():
    page = (ROOT / "docs" / "limits.md").read_text()
    for name, value in vars(limits).items():
        if name.isupper():
            assert (f" {value // 2**20} MB" if name.endswith("BYTES") else f" {value:,} ") in page, name


def test_every_field_of_an_export_is_described():
    page = (ROOT / "docs" / "export.md").read_text()
    names = {*records.BY_TYPE, *(name for model in records.BY_TYPE.values() for name in model.model_fields)}
    assert [name for name in names if f"`{name}`" not in page] == []


def test_the_python_example_runs(unstarted, monkeypatch, capsys):
    monkeypatch.setenv("CORTEX_HOME", str(unstarted.home))
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "socket.md").read_text(), re.DOTALL)[1], {})
    assert "Tuesdays" in capsys.readouterr().out

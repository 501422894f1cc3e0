"""The short way of `cortex search` prints what the full command would."""

import signal
import subprocess
import sys

import psutil
import pytest

from support.harness import BIN, eventually, imported_by, not_ours, on_a_terminal

FULL = "--fold"  # changes nothing, but only the full command knows it


@pytest.fixture(scope="module", autouse=True)
def _notes(shared):
    shared.client.add("The café's \x85kitten\u202e was taken\nto the 獣医.", wing="pets", room="cats")
    shared.client.add("A kitten needs food.", wing="shop")
    for hit in shared.client.search("kitten")["results"]:
        shared.client.pin(hit["id"])  # or an access would change a score between two runs


@pytest.mark.parametrize(
    "arguments",
    [
        ["kitten", "café"],
        ["--json", "kitten"],
        ["kitten", "--brief", "--limit", "1"],
        ["kitten", "--wing", "pets", "--room", "cats", "--budget", "100", "--json"],
        ["kitten", "--wing", "ptes"],
        ["kitten", "--wing", ""],
        ["kitten", "--limit", "0"],
        ["kitten", "--limit", "99999", "--json"],
        ["kitten", "--limit", "x"],
        ["kitten", "--wing", "--json"],
        ["kitten", "--limit"],
        ["\udcff kitten"],
        [""],
        [],
    ],
    ids=ascii,
)
def test_both_ways_print_the_same(shared, arguments):
    quick, full = (shared.run("search", *more, *arguments) for more in ([], [FULL]))
    assert (quick.returncode, quick.stdout, quick.stderr) == (full.returncode, full.stdout, full.stderr)
    assert quick.stdout or quick.stderr


def test_a_terminal_gets_the_same_colours(shared):
    screen = on_a_terminal(shared, "search", "kitten")
    assert screen == on_a_terminal(shared, "search", "kitten", FULL)
    assert "\x1b[32m" in screen
    assert "\u202e" not in screen


def test_it_imports_next_to_nothing(shared):
    modules = imported_by(shared, "search", "kitten", "--limit", "3")
    assert not_ours(modules) <= {"__future__", "_json", "_socket", "fcntl"}
    assert "click" in imported_by(shared, "search", "kitten", FULL)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_a_full_disk_and_an_interrupt_are_reported(cortex):
    command = [BIN / "cortex", "search", "kitten"]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=cortex.env())
    assert (done.returncode > 0, done.stderr.startswith("Error:")) == (True, True)

    # A test run in the background would hand down that interrupts are ignored.
    options = {"env": cortex.env(), "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    cortex.process.send_signal(signal.SIGSTOP)
    try:
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as search:
            eventually(lambda: psutil.Process(search.pid).net_connections("unix"))
            search.send_signal(signal.SIGINT)
            assert (search.wait(), search.stderr.read()[:18]) == (130, "Error: Interrupted")
    finally:
        cortex.process.send_signal(signal.SIGCONT)

"""Promise: the same error finds its fix again, and a look-alike finds none."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd import CortexError
from cortexd.common import limits
from cortexd.evolution.signatures.fix_text import FixText
from cortexd.evolution.signatures.matching import SAME, match
from cortexd.evolution.signatures.output import report_of
from support.harness import write
from support.known_errors import by_cortex, score, split

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
IN_USE = "Error: listen EADDRINUSE: address already in use :::{}"
REFUSED = "curl: (7) Failed to connect to {} port {} after 3 ms: Couldn't connect to server"
UNDEFINED = "a.c:(.text+0x1): undefined reference to `{}'"
IMPLICIT = "a.c:3:5: error: implicit declaration of function ‘{}’ [-Wimplicit-function-declaration]"
NO_SYMBOL = "A.java:4: error: cannot find symbol\n  {0} x;\n  ^\n  symbol:   class {0}\n  location: class A\n1 error"
MISMATCH = "error[E0308]: mismatched types\n --> a.rs:2:5\n  |\n2 | x\n  | ^ expected `{}`, found `{}`"
FETCH = "TypeError: fetch failed\n    at main (a.js:1:1) {{\n  [cause]: Error: connect ECONNREFUSED 127.0.0.1:{}"
CONFLICT = 'docker: Error response from daemon: The name "/{}" is already in use by container "{}".'

SAME_ERRORS = [
    (
        "Install PyYAML.",
        NO_YAML,
        f"\x1b[1m\x1b[31mE   {NO_YAML}\x1b[0m\r\n1 error in 0.3s\r\nmake: *** [Makefile:3: t] Error 2",
    ),
    ("Install PyYAML.", NO_YAML, f"web-1  | 2026-03-04T10:00:00Z {NO_YAML}"),
    ("Install PyYAML.", NO_YAML, "noise\n" * 30_000 + NO_YAML + "\nnoise" * 30_000),
    ("Install PyYAML.", f"ERROR:root:cache is cold\n{NO_YAML}", f"ERROR:root:retrying upload\n{NO_YAML}"),
    ("Stop the old server.", IN_USE.format(3000), IN_USE.format(3001)),
    ("Start the stub on 8080.", REFUSED.format("localhost", 8080), REFUSED.format("127.0.0.1", 8080)),
    ("Install jq.", "bash: line 3: jq: command not found", "sh: 1: jq: not found"),
    ("Run chmod +x.", "bash: ./a.sh: Permission denied", "make: ./tools/b.sh: Permission denied"),
    ("Remove the container.", CONFLICT.format("web", "3f4a9b2c1d7e"), CONFLICT.format("db", "aa4a9b2c1d11")),
    (
        "Run the migrations.",
        'ERROR:  relation "users" does not exist',
        'psql:q.sql:3: ERROR:  relation "t" does not exist',
    ),
    ("Import List.", NO_SYMBOL.format("List"), "[ERROR] /a/B.java:[3,5] cannot find symbol\n  symbol:   class List"),
    ("Remove it.", './a.go:3:8: "os" imported and not used', '# x\n./b/c.go:9:2: "time" imported and not used'),
    (
        "Start the API on 80.",
        FETCH.format(80),
        'ℹ Error: Test made the error "Error: connect ECONNREFUSED 127.0.0.1:80"',
    ),
    (
        "Define it.",
        'a.py:1: error: Name "x" is not defined  [name-defined]',
        'b.py:2:7: error: Name "y" is not defined',
    ),
    ("Install jq.", "bash: line 3: jq: command not found", "make: jq: No such file or directory"),
    ("Install jq.", "zsh:1: command not found: jq", "E   FileNotFoundError: [Errno 2] No such file or directory: 'jq'"),
    ("Add rand.", "error[E0432]: unresolved import `rand`", "error[E0433]: cannot find module or crate `rand`"),
    (
        "Install PyYAML.",
        NO_YAML,
        f">  assert done.returncode == 0\nE  assert 1 == 0\n--- Captured stderr ---\n{NO_YAML}",
    ),
    ("Install PyYAML.", NO_YAML, f"web:test: starting\nweb:test: (pass) reports an error\nweb:test: {NO_YAML}"),
    ("Run init.", "╷\n│ Error: Module not installed\n╵", "Error: Module not installed"),
    ("Check it.", *map("thread 'main' panicked at {}.rs:2:5:\nattempt to divide by zero\nnote: {}".format, "ab", "cd")),
    ("Call setup.", *map("{}\napps.errors.NotReady: The apps load later.".format, ("starting", "step 2"))),
    (
        "Install ms.",
        *map("FAIL a.js\n  ● a\n\n    Cannot find module 'ms' from '{}'\n\nTime: 1 s".format, ("a/a.js", "b/b.js")),
    ),
    ("Wait.", *["one\ntwo\nthree\nthe frobnicator naps"] * 2),
    ("Reboot.", "the frobnicator sulks", "the frobnicator sulks"),
]
LOOK_ALIKES = [
    ("Install PyYAML.", NO_YAML, NO_YAML.replace("yaml", "toml")),
    ("pip install opencv-python", NO_YAML.replace("yaml", "cv2"), NO_YAML),
    ("npm install express", "Error: Cannot find module 'express'", "Error: Cannot find module 'express-session'"),
    ("Export DB_URL.", "KeyError: 'DB_URL'", "KeyError: 'TEST_DB_URL'"),
    ("Kill what is on 3000.", IN_USE.format(3000), IN_USE.format(3001)),
    ("Start Redis.", REFUSED.format("localhost", 6379), REFUSED.format("localhost", 5432)),
    ("Start the API.", FETCH.format(8080), FETCH.format(9200)),
    ("Log in.", "curl: (22) The URL returned error: 401", "curl: (22) The URL returned error: 404"),
    ("Link with -pthread.", UNDEFINED.format("sem_init"), UNDEFINED.format("inflate")),
    ("Import List.", NO_SYMBOL.format("List"), NO_SYMBOL.format("Map")),
    ("Include unistd.h.", IMPLICIT.format("sleep"), IMPLICIT.format("malloc")),
    ("Join the docker group.", "error: /run/docker.sock: Permission denied", "error: /etc/hosts: Permission denied"),
    ("Convert it.", MISMATCH.format("i32", "usize"), MISMATCH.format("String", "&str")),
    ("Log in.", "> assert r.status == 200\nE   assert 401 == 200", "> assert r.status == 200\nE   assert 500 == 200"),
    ("Sort it.", "> assert is_sorted(x)\nE   assert False", "> assert is_paid(x)\nE   assert False"),
    ("Log in.", "error: upload rejected: Unauthorized", "error: upload rejected: Timeout"),
    ("Trim it.", "error: bad value { kind: InvalidDigit }", "error: bad value { kind: PosOverflow }"),
    ("Fix the rounding.", "E   assert 1 == 2", "E   assert 3 == 4"),
    ("Give it a default.", "TypeError: x of undefined (reading 'a')", "TypeError: x of undefined (reading 'map')"),
    (
        "Pull first.",
        "! [rejected] a -> a (fetch first)\nerror: failed to push",
        "error: bad refspec\nerror: failed to push",
    ),
    (
        "Check the divisor.",
        *map("thread 'main' panicked at a.rs:2:5:\n{}".format, ("attempt to divide by zero", "no key")),
    ),
    ("Turn on jsdom.", *map("> 1 | {0}.x\nReferenceError: {0} is not defined".format, ("document", "describe"))),
    ("Wrap it.", *map("AttributeError: '{}' object has no attribute 'run'".format, ("str", "Frame"))),
    (
        "Mock it.",
        *map(
            "FAIL a.js\n  ● a\n\n    {}\n\nSeed: 7\nTime: {} s\nRan the suites.".format, ("it sulks", "it naps"), (1, 2)
        ),
    ),
    ("Look the address up.", *map("Error: UNIQUE constraint failed: users.{}".format, ("email", "login"))),
    ("Unzip it.", *map("UnicodeDecodeError: can't decode byte {} in position 1".format, ("0x8b", "0xff"))),
    ("Give it more room.", *map("CalledProcessError: Command 'a' returned exit status {}.".format, (137, 64))),
    ("pip install pyyaml", NO_YAML, "Error: Cannot find module 'yaml'"),
    ("pip install pyyaml", NO_YAML, "bash: yaml: command not found"),
    ("Install PyYAML.", NO_YAML, "make: *** [Makefile:3: test] Error 1"),
]


@pytest.mark.parametrize(("fix", "taught", "asked"), SAME_ERRORS, ids=range(len(SAME_ERRORS)))
def test_an_error_is_known_again_in_other_surroundings(client, fix, taught, asked):
    pattern = client.evolve(taught, fix=fix)["pattern"]
    assert [(found["pattern"], found["fix"]) for found in client.fix(asked)["matches"]] == [(pattern, fix)]
    again = client.evolve(asked)
    assert (again["pattern"], again["count"]) == (pattern, 2)


@pytest.mark.parametrize(("fix", "taught", "asked"), LOOK_ALIKES, ids=range(len(LOOK_ALIKES)))
def test_a_look_alike_gets_no_fix_and_a_pattern_of_its_own(client, fix, taught, asked):
    pattern = client.evolve(taught, fix=fix)["pattern"]
    assert client.fix(asked)["matches"] == []
    assert client.evolve(asked)["pattern"] != pattern


def test_real_output_of_real_tools(client, real_errors):
    taught, asked = split(real_errors)
    right, wrong = score(taught, asked, list(by_cortex(client, taught, asked)))
    assert right >= 0.9
    assert wrong <= 0.02


def test_a_real_traceback_matches_the_same_error_under_a_test_runner(client, tmp_path):
    def failure(module, *runner):
        path = write(tmp_path / f"{module}{len(runner)}" / "test_it.py", "\n" * len(runner) + f"import {module}\n")
        done = subprocess.run([sys.executable, *runner, path.name], cwd=path.parent, capture_output=True, text=True)
        return done.stdout + done.stderr

    client.evolve(failure("absent_one"), fix="Install the wheel from vendor/.", cause="It is not on the index.")
    [found] = client.fix(failure("absent_one", "-m", "unittest"))["matches"]
    assert (found["cause"], found["count"], found["learned"]) == ("It is not on the index.", 1, False)
    assert client.fix(failure("absent_two", "-m", "unittest"))["matches"] == []


def test_once_a_wording_has_two_fixes_a_new_name_gets_neither(client):
    error = "error: the setting '{}' is deprecated".format
    client.evolve(error("colour"), fix="Delete that line.")
    assert client.fix(error("third"))["matches"]
    client.evolve(error("workers"), fix="Rename it.")
    assert client.fix(error("third"))["matches"] == []
    assert [found["fix"] for found in client.fix(error("workers"))["matches"]] == ["Rename it."]


def test_a_fix_that_comes_later_joins_its_pattern_and_holds_for_its_own_port(client):
    pattern = client.evolve(IN_USE.format(3000))["pattern"]
    assert client.fix(IN_USE.format(3000))["matches"] == []
    assert client.evolve(IN_USE.format(3001), fix="Stop what is on 3001.")["pattern"] == pattern
    assert [len(client.fix(IN_USE.format(port))["matches"]) for port in (3000, 3001)] == [0, 1]


def test_a_newer_fix_comes_first_and_one_that_does_not_help_fades(client):
    client.evolve(NO_YAML, fix="Install yaml.")
    assert client.evolve(NO_YAML, fix="Install PyYAML.")["count"] == 2
    assert [found["fix"] for found in client.fix(NO_YAML)["matches"]] == ["Install PyYAML.", "Install yaml."]
    confidences = []
    while len(matches := client.fix(NO_YAML)["matches"]) == 2:
        confidences.append(matches[1]["confidence"])
        client.evolve(NO_YAML, fix="Install yaml.", did_not_help=True)
    assert confidences == [0.8, 0.571, 0.444]
    assert client.evolve(NO_YAML, fix="install pyyaml")["confidence"] > 0.8


def test_a_lookup_stores_nothing(client):
    client.evolve(NO_YAML, fix="Install PyYAML.")
    before = client.evolve_review(), client.history()
    assert client.fix(NO_YAML)["matches"]
    assert (client.evolve_review(), client.history()) == before


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"error": " \n"}, "invalid"),
        ({"error": "<private>x</private>"}, "invalid"),
        ({"error": "x" * (limits.MAX_TEXT_CHARS + 1)}, "too_large"),
        ({"error": NO_YAML, "fix": "x" * (limits.MAX_FIX_CHARS + 1)}, "too_large"),
        ({"error": NO_YAML, "did_not_help": True}, "not_found"),
    ],
    ids=range(5),
)
def test_bad_input_is_refused_and_stores_nothing(client, arguments, reason):
    with pytest.raises(CortexError) as refusal:
        client.evolve(**arguments)
    assert refusal.value.reason == reason
    assert client.evolve_review()["patterns"] == []


PIECES = [
    "error: ",
    "Error",
    "\n",
    " ",
    "'",
    "`",
    "^",
    ":",
    "a.c:1:2",
    "/x/y",
    "(",
    ")",
    "7",
    "not found",
    "Caused by:",
    "\t",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join), st.text(max_size=20))
def test_any_output_is_the_same_error_as_itself(output, fix):
    report = report_of(output)
    assert not report.lines or match(report, FixText(fix), report).closeness == SAME

"""Runs programs that fail, and writes their real output in the form that benchmarks.fixes reads.

python -m benchmarks.make_failures benchmarks/failures/first.txt first.jsonl

Each case runs four times, under another project, file name, line number and wrapper. One whose tool is not
installed is left out, with a message.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from support.harness import write

PROJECTS = ["atlas", "billing", "courier", "gateway", "ledger", "reports"]
STEMS = ["Engine", "Loader", "Runner", "Store", "Tasks", "Worker"]
PASSING = (
    "import unittest\nclass T(unittest.TestCase):\n def test_error_page(self): pass\n def test_failed_login(self): pass"
)
UNDER_PYTEST = """import subprocess
def test_error_page(): pass
def test_tool():
    done = subprocess.run({command!r}, shell=True)
    assert done.returncode == 0
"""
WRAPPERS = ["", "make ci", "bash ci.sh", "bash all.sh", "npm run check", "pytest -q test_tool.py"]


def cases(path):
    for block in path.read_text().strip().split("\n\n")[1:]:
        head, fix, command, *source = block.split("\n")
        cause, *names = head.split()
        yield cause, names, fix, command.split(" ¦ "), "".join(source).replace("⏎", "\n").split(" ¦ ")


def wrapped(command, folder, wrapper):
    write(folder / "smoke.py", PASSING)
    write(folder / "Makefile", f"ci:\n\tpython3 -m unittest -v smoke\n\t{command.replace('$', '$$')}\n")
    write(folder / "package.json", json.dumps({"name": folder.name, "scripts": {"check": command}}))
    write(folder / "test_tool.py", UNDER_PYTEST.format(command=command))
    write(folder / "ci.sh", f'echo "==> step 1"\n{command} || {{ echo "step failed with status $?"; exit 1; }}\n')
    write(folder / "all.sh", f"set -e\ngit --version\ntrap 'echo cleaning up' EXIT\n{command}\n")
    return wrapper or command


def occurrences(cause, names, fix, commands, sources):
    chance = random.Random(cause)
    for n, wrapper in enumerate(chance.sample(WRAPPERS, 4)):
        stem, command, source = chance.choice(STEMS), commands[n % len(commands)], sources[n % len(sources)]
        line, text = (part.replace("@N", names[n % len(names)]).replace("@F", stem) for part in (command, source))
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / chance.choice(PROJECTS)
            if text:
                write(folder / re.search(rf"{stem}\.\w+", line)[0], "\n" * chance.randrange(60) + text + "\n")
            line = wrapped(line, folder, wrapper)
            done = subprocess.run(["bash", "-c", line], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = done.stdout.decode(errors="replace").replace(scratch, "/home/dev")
        lacks_its_tool = re.search(rf"\b{re.escape(command.split()[0])}: ((command )?not found|No such)", output)
        if not done.returncode or lacks_its_tool:
            print(f"left out {cause}: it passed, or its tool is missing", file=sys.stderr)
            return
        yield {"cause": cause, "n": n, "command": line, "output": output, "fix": fix}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    made = (list(occurrences(*case)) for case in cases(arguments.cases))
    arguments.output.write_text("".join(json.dumps(row) + "\n" for rows in made if len(rows) == 4 for row in rows))


if __name__ == "__main__":
    main()

"""Promise: a .gitignore leaves out exactly what git leaves out."""

import random
import subprocess

from cortexd.mining.walk import Walker
from cortexd.store.sources import SourceRow
from support.harness import git, write

FILES = ["a.md", "b.txt", "docs/a.md", "docs/b.txt", "docs/build/a.md", "build/docs/b.txt", "src/docs/deep/a.md"]
PATTERNS = "* /* */ /*/ *.md docs docs/ /docs/ docs/* docs/** docs/**/ **/build build/ src/*/ src/**/a.md".split()


def test_any_mix_of_patterns_agrees_with_git(tmp_path):
    git(tmp_path, "init")
    for name in FILES:
        write(tmp_path / name, "text")
    chance, source = random.Random(1), SourceRow(1, str(tmp_path), True, "once", None, "recall")
    mixes = [[chance.choice(["", "!"]) + one for one in chance.sample(PATTERNS, 4)] for _ in range(200)]
    for lines in (["*", "!*/", "!*.md"], *mixes):
        write(tmp_path / ".gitignore", "\n".join(lines))
        listed = subprocess.check_output(["git", "-C", tmp_path, "ls-files", "-o", "--exclude-standard"], text=True)
        found = Walker(source, [], []).walk([source.path]).entries
        assert set(found) == {str(tmp_path / name) for name in listed.split() if name in FILES}, lines

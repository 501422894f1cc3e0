"""Prints the weekly report that docs/review.md shows: what the product writes after the story of the tests.

python -m scripts.sample_report
"""

import os
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import structlog

from support.harness import ROOT, git
from support.in_process import Clock, LocalClient, open_palace
from support.story import Story


def main():
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))
    with tempfile.TemporaryDirectory() as folder:
        home, clock = Path(folder).resolve(), Clock()
        os.environ.update(HOME=str(home), HF_HOME=str(ROOT / ".cache" / "huggingface"))
        git(home / "shop", "init")
        with chdir(home / "shop"), closing(open_palace(home / "palace", clock)) as palace:
            palace.indexer.start()
            client = LocalClient(palace)
            Story(client, clock, home / "shop").live()
            print(client.report()["markdown"])


if __name__ == "__main__":
    main()

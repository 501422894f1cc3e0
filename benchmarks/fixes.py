"""How often `cortex fix` gives the right fix and a wrong one, beside exact matching and embedding similarity.

python -m benchmarks.fixes DATA/errors/dev.jsonl [more.jsonl ...]

Every third cause is never taught. The first occurrence of each other one is, and all later ones are looked up.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np

from cortexd.common.cleaning import storable
from cortexd.common.settings import EmbeddingSettings
from cortexd.index import embedders
from support.harness import Cortex
from support.known_errors import by_cortex, score, split

MAX_WRONG = 0.02


def exactly(taught, asked, key):
    known = {key(row["output"]): row["fix"] for row in taught}
    return [known.get(key(row["output"])) for row in asked]


def last_error_line(output):
    lines = storable(output).strip().split("\n")
    return next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])


def by_embedding(embedder, taught, asked, text_of):
    """Scores with no threshold, and with the best one that keeps within the bar, chosen with the answers in view."""
    known, new = (np.array([embedder.embed(text_of(row["output"])) for row in rows]) for rows in (taught, asked))
    cosines = new @ known.T
    nearest = [(taught[at]["fix"], cosine) for at, cosine in zip(cosines.argmax(1), cosines.max(1), strict=True)]
    thresholds = [-1, *(cosine for _, cosine in nearest), 2]
    scores = [score(taught, asked, [fix if near >= least else None for fix, near in nearest]) for least in thresholds]
    return scores[0], max(pair for pair in scores if pair[1] <= MAX_WRONG)


def compare(path, embedder):
    taught, asked = split(path)
    seconds = []
    with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch) / "palace") as cortex:
        cortex.start().settle()
        results = {"cortexd": score(taught, asked, list(by_cortex(cortex.client, taught, asked, seconds)))}
    for name, text_of in (("whole output", storable), ("last error line", last_error_line)):
        results[f"exact, {name}"] = score(taught, asked, exactly(taught, asked, text_of))
        nearest, careful = by_embedding(embedder, taught, asked, text_of)
        results |= {f"embedding, {name}": nearest, f"embedding, {name}, best threshold": careful}
    print(f"{path.name}: {len(taught)} taught, {len(asked)} lookups, {1000 * statistics.median(seconds):.0f} ms each")
    for name, (right, wrong) in results.items():
        print(f"  {name:<45} right {right:6.1%}  wrong {wrong:6.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    embedder = embedders.load(EmbeddingSettings(), lambda: None)
    for path in parser.parse_args().sets:
        compare(path, embedder)


if __name__ == "__main__":
    main()

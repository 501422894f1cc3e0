"""Large palaces of real sentences, drawn at random. A passage's vector is the mean of its sentences' real ones."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property

import numpy as np

from cortexd.common import progress
from cortexd.common.settings import EmbeddingSettings
from cortexd.formats.readers.markdown import plain
from cortexd.index import embedders
from cortexd.index.vectors import unit
from cortexd.sources import intake
from support.harness import write
from support.in_process import open_palace

PER_FILE = 20
SENTENCES_OF_A_PAGE = 12
REPEATED = 0.05


class Writer:
    """Each passage takes its sentences from one real page, so passages cluster by subject as real ones do."""

    def __init__(self, data):
        self.rng, self.written = random.Random(0), []
        self.manuals, self.locomo = (self.pages(data / name / "corpus") for name in ("aws-docs", "locomo"))

    def pages(self, corpus):
        found = []
        for path in sorted(corpus.rglob("*.md")):
            sentences = sorted(set(re.findall(r"\b[A-Z][a-z][^.!?\n|`]{50,160}\.(?=\s)", plain(path.read_text()))))
            if len(sentences) >= SENTENCES_OF_A_PAGE:
                found.append(self.rng.sample(sentences, SENTENCES_OF_A_PAGE))
        return found

    @cached_property
    def embedded(self):
        """The model's key, and each sentence's vector."""
        model = embedders.load(EmbeddingSettings(), lambda: None)
        sentences = sorted({sentence for page in self.manuals + self.locomo for sentence in page})
        with ThreadPoolExecutor(2) as pool:
            return model.key, dict(zip(sentences, pool.map(model.embed, sentences), strict=True))

    def passage(self, pages):
        if self.written and self.rng.random() < REPEATED:
            return self.rng.choice(self.written[-500:])
        self.written.append("\n".join(self.rng.sample(self.rng.choice(pages), 4)))
        return self.written[-1]

    def sections(self, layer, count):
        pages = self.manuals if layer == "knowledge" else self.rng.choice([self.manuals, self.locomo])
        return "".join(f"\n## Notes\n\n{self.passage(pages)}\n" for _ in range(count))


def ten_wings(scratch, *, manuals):
    """Folders, each with its layer."""
    layers = ["recall"] * 5 + ["knowledge" if manuals else "recall"] * 5
    return {scratch.resolve() / f"wing{number}": layer for number, layer in enumerate(layers)}


def build(home, folders, writer, drawers):
    """The text is mined as usual, and only the embedding cache is filled by hand."""
    model, vectors = writer.embedded
    with closing(open_palace(home)) as palace:
        for folder, layer in folders.items():
            for number in range(drawers // PER_FILE // len(folders)):
                write(folder / f"room{number % 20}" / f"{number}.md", writer.sections(layer, PER_FILE))
            intake.mine(palace, progress.Caller(), [str(folder)], intake.MineOptions(layer=layer), watch=True)
        with palace.store.read() as db:
            texts = dict(db.execute("SELECT vector_hash, text FROM drawers"))
        known = {key: [vectors[line] for line in text.split("\n") if line in vectors] for key, text in texts.items()}
        palace.indexer.cache.put(model, {key: unit(np.sum(some, 0)) for key, some in known.items() if some})

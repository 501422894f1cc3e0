"""One palace of 1,000,000 drawers, with its vectors on a real Chroma server. Text and vectors are synthetic.

python -m benchmarks.million DATA [--drawers N] [--keep FOLDER]
"""

import argparse
import json
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.measuring import megabytes, seconds, spread
from benchmarks.synthetic import Writer, build, ten_wings
from cortexd.common.settings import EmbeddingSettings
from cortexd.index import embedders
from support.chroma_server import Chroma, free_port
from support.harness import Cortex, eventually, files_under, write
from support.questions import read_questions

HOURS = 6 * 3600
NEAREST = 10
FILTERS = {
    "no filter": {},
    "one wing of ten": {"wing": "wing0"},
    "one room name of twenty": {"room": "room3"},
    "one layer of two": {"layer": "knowledge"},
}


def gigabytes_in(*paths):
    files = (file for path in paths for file in [path, *path.rglob("*")] if file.is_file())
    return sum(file.stat().st_size for file in files) / 2**30


def fill(cortex, folder, data, drawers):
    """Prints the seconds that each tenth took."""
    build(cortex.home, ten_wings(folder / "sources", manuals=True), Writer(data), drawers)
    began, tenths = time.perf_counter(), []
    cortex.start()
    while len(tenths) < 10:
        time.sleep(5)
        with closing(sqlite3.connect(cortex.home / "cortex.db")) as db:
            [(left,)] = db.execute("SELECT count(*) FROM index_queue")
        while len(tenths) < 10 and left <= drawers * (9 - len(tenths)) // 10:
            tenths.append(round(time.perf_counter() - began - sum(tenths)))
            print(f"filling the server from the embedding cache, seconds a tenth: {tenths}", flush=True)
    cortex.settle(HOURS)
    cortex.stop()


def exact_cosines(cortex, queries):
    """The drawers' keys, and for each query its cosine with every one."""
    with closing(sqlite3.connect(cortex.home / "cortex.db")) as db:
        db.execute("ATTACH ? AS cache", [str(cortex.home / "embeddings.db")])
        model = embedders.load(EmbeddingSettings(), lambda: None).key
        rows = db.execute(
            "SELECT drawers.key, vector FROM drawers JOIN embeddings ON model = ? AND hash = vector_hash", [model]
        )
        keys, cosines = [], []
        while page := rows.fetchmany(20_000):
            keys += [key for key, _ in page]
            vectors = np.frombuffer(b"".join(vector for _, vector in page), "<f2").reshape(len(page), -1)
            cosines.append(queries @ vectors.astype(np.float32).T)
    return {key: place for place, key in enumerate(keys)}, np.hstack(cosines)


def server_alone(chroma, cortex, questions):
    model = embedders.load(EmbeddingSettings(), lambda: None)
    queries = np.array([model.embed(question) for question in questions])
    places, cosines = exact_cosines(cortex, queries)
    [collection], times, shares = chroma.ask(""), [], []
    for query, exact in zip(queries, cosines, strict=True):
        began = time.perf_counter()
        body = {"query_embeddings": [query.tolist()], "n_results": 60, "include": []}
        [ids] = chroma.ask(f"/{collection['id']}/query", body)["ids"]
        times.append(time.perf_counter() - began)
        bar = np.partition(exact, -NEAREST)[-NEAREST] - 0.001  # copies tie
        shares.append(np.mean([exact[places[int(key)]] >= bar for key in ids[:NEAREST]]))
    print(f"Chroma alone, the 60 nearest: {spread(times)}; it finds {np.mean(shares):.1%} of the true {NEAREST}")


def measure(chroma, cortex, questions):
    client = cortex.client
    print(f"start until it answers: {seconds(cortex.start):.1f} s")
    print(f"then until a search is by meaning: {seconds(by_meaning, client):.1f} s")
    client.add("A note that is written right after the start.", wing="wing0")
    print(f"health, which compares every vector: {seconds(client.health):.0f} s", flush=True)
    print(f"vectors on the server: {sum(chroma.counts().values()):,}")
    for label, filters in FILTERS.items():
        times = [seconds(client.search, text, **filters) for text in questions]
        print(f"search, {label}: {spread(times)}, slowest {max(times):.1f} s", flush=True)
    print(f"add: {spread([seconds(client.add, f'We talked about: {text}', wing='wing0') for text in questions[:40]])}")
    print(f"memory: cortexd {megabytes(cortex.pid()):,.0f} MB, Chroma {megabytes(chroma.process.pid):,.0f} MB")
    print(f"disk: the palace {gigabytes_in(cortex.home):.1f} GB, Chroma {gigabytes_in(chroma.folder):.1f} GB")
    server_alone(chroma, cortex, questions)
    before = files_under(cortex.home / "index")
    chroma.kill()
    print(f"search with the server down: {spread([seconds(client.search, text) for text in questions])}")
    client.add("A note that is written while the server is down.", wing="wing0")
    chroma.start()
    began = time.perf_counter()
    print(f"server back, until a search is by meaning: {seconds(by_meaning, client):.1f} s")
    cortex.settle(HOURS)
    print(f"and until the queued note is indexed: {time.perf_counter() - began:.1f} s")
    print(f"the index was {'kept' if files_under(cortex.home / 'index') == before else 'rebuilt'}")


def by_meaning(client):
    eventually(lambda: client.search("ready")["mode"] == "hybrid" or time.sleep(0.2), HOURS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--drawers", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder in which the palace stays, for the next run")
    arguments = parser.parse_args()
    questions = [text for name in ("aws-docs", "locomo") for text, _ in read_questions(arguments.data / name)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        filled = folder / "filled.json"
        port = json.loads(filled.read_text())["port"] if filled.exists() else free_port()
        with Chroma(folder / "chroma", port) as chroma, Cortex(folder / "palace") as cortex:
            cortex.configure(f"index:\n  url: {chroma.url}\ndmn:\n  nightly: 0 0 29 2 *\n  weekly: 0 0 29 2 *\n")
            if not filled.exists():
                fill(cortex, folder, arguments.data, arguments.drawers)
                write(filled, json.dumps({"port": port}))
            measure(chroma, cortex, questions[:50] + questions[50::8])


if __name__ == "__main__":
    main()

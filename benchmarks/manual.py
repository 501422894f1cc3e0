"""A 500-page PDF in the knowledge layer: what mining it takes, what it answers, and what it costs other questions.

python -m benchmarks.manual DATA
"""

import argparse
import statistics
import tempfile
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from cortexd.formats.readers.markdown import plain
from support.documents import pdf
from support.harness import Cortex, write
from support.questions import evidence_found, labelled_questions, read_questions

PAGES = 500
ROWS = 55
NOTES = Path(__file__).parent / "notes-beside-a-manual.txt"
MANUALS = ("amazon-forecast-developer-guide", "aws-lambda-developer-guide", "aws-transit-gateway-guide")


def typeset(corpus):
    """The pages, and the numbers of those that each file went to."""
    rows, pages_of = [], {}
    for path in (path for manual in MANUALS for path in sorted((corpus / manual).glob("*.md"))):
        first = len(rows)
        for line in path.read_text().split("\n"):
            wrapped = textwrap.wrap(plain(line), 100)
            rows += [f"# {wrapped[0]}"] if wrapped and line.startswith(("# ", "## ")) else wrapped
        if len(rows) <= PAGES * ROWS:
            pages_of[f"{path.parent.name}/{path.name}"] = range(first // ROWS + 1, (len(rows) - 1) // ROWS + 2)
    return [rows[start : start + ROWS] for start in range(0, len(rows), ROWS)][:PAGES], pages_of


def mine_watching_memory(cortex, path):
    daemon, began = psutil.Process(cortex.process.pid), time.monotonic()
    before, peak = daemon.memory_info().rss, {"daemon": 0, "parser": 0}
    with ThreadPoolExecutor() as pool:
        mining = pool.submit(cortex.json, "mine", path, "--layer", "knowledge")
        while not mining.done():
            with suppress(psutil.Error):
                parsers = [child for child in daemon.children() if "parsers" in " ".join(child.cmdline())]
                for name, process in [("daemon", daemon), *(("parser", child) for child in parsers)]:
                    peak[name] = max(peak[name], process.memory_info().rss)
            time.sleep(0.05)
    print(f"{path.name}: {mining.result()['drawers']:,} drawers, fully indexed in {time.monotonic() - began:.0f} s")
    print(f"  daemon {before >> 20} MB before, at most {peak['daemon'] >> 20}; parser at most {peak['parser'] >> 20}")


def ask_about_locomo(cortex, questions, when):
    answers = [cortex.client.search(question["question"], limit=50)["results"] for question in questions]
    evidence = statistics.mean(map(evidence_found, questions, answers))
    first = statistics.mean(
        any(hits[0]["source"].endswith(turn["file"]) for turn in question["evidence"])
        for question, hits in zip(questions, answers, strict=True)
    )
    intruders = sum(any(hit["layer"] == "knowledge" for hit in hits[:10]) for hits in answers)
    print(f"talk, {when}: evidence {evidence:.1%}, right file first {first:.1%}, a manual in ten hits for {intruders}")


def ask_about_notes(cortex, notes, when):
    found = [[hit["text"] for hit in cortex.client.search(question, limit=5)["results"]] for _, question in notes]
    first = sum(texts[:1] == [note] for (note, _), texts in zip(notes, found, strict=True))
    in_five = sum(note in texts for (note, _), texts in zip(notes, found, strict=True))
    print(f"notes, {when}: first for {first}, in five for {in_five} of {len(notes)}")


def ask_the_manual(cortex, questions, pages_of):
    ranks = []
    for question, file in (entry for entry in questions if entry[1] in pages_of):
        pages = [hit["page"] for hit in cortex.client.search(question, limit=50)["results"]]
        ranks.append(next((rank for rank, page in enumerate(dict.fromkeys(pages)) if page in pages_of[file]), 50))
    print(f"manual: a right page first for {ranks.count(0)}, in five for {sum(r < 5 for r in ranks)} of {len(ranks)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    about_locomo = labelled_questions(data / "locomo")
    notes = [line.split(" | ") for line in NOTES.read_text().splitlines()[1:]]
    pages, pages_of = typeset(data / "aws-docs" / "corpus")
    with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch) / "palace") as cortex:
        content = pdf(pages, header="Running Header Guide", footer="Page {} of " + str(len(pages)))
        cortex.start().json("init")
        for wing in sorted((data / "locomo" / "corpus").iterdir()):
            cortex.json("mine", wing)
        for note, _ in notes:
            cortex.client.add(note, wing="team")
        for when in ("warming up", "alone"):  # a top place is an access, and would favour the second round
            ask_about_locomo(cortex, about_locomo, when)
            ask_about_notes(cortex, notes, when)
        mine_watching_memory(cortex, write(Path(scratch) / f"{len(pages)}-pages.pdf", content))
        leaked = [text for text in cortex.texts(layer="knowledge") if "Running Header" in text or " of 500\n" in text]
        print(f"  drawers with a running header: {len(leaked)}")
        for when, config in (("beside the manual", ""), ("without the router", "search: {weights: {layer: 0}}")):
            cortex.configure(config)
            cortex.client.reload()
            ask_about_locomo(cortex, about_locomo, when)
            ask_about_notes(cortex, notes, when)
            ask_the_manual(cortex, read_questions(data / "aws-docs"), pages_of)


if __name__ == "__main__":
    main()

"""How long each page of the portal takes in Chromium, at 10,000 drawers and at 100,000.

python -m benchmarks.portal DATA

Passages are real sentences, drawn at random. Their vectors are synthetic: the mean of their sentences' real ones.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks import measuring
from benchmarks.synthetic import Writer, build, ten_wings
from support.harness import Cortex
from support.portal import Portal, chromium, settled
from support.questions import read_questions

SIZES = (10_000, 100_000)
REPEATS = 9
UNTIL_PAINTED = """async (address) => {
    const { go } = await import("/portal/router.js");
    const began = performance.now();
    await go(address);
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - began;
}"""


def decide(client, writer, drawers):
    """Of all drawers, 3% are memories, 2% facts and 1% patterns. Gives a memory that 1% are linked to."""

    def sentence():
        return writer.rng.choice(writer.rng.choice(writer.manuals))

    hub = client.memory_add("component", "The hub", wing="wing0")["id"]
    for number in range(drawers // 100):
        tasks = [client.memory_add("task", sentence(), content=sentence(), wing="wing0")["id"] for _ in range(3)]
        client.memory_link(tasks[0], hub, "about")
        for predicate in ("runs_on", "owned_by"):
            client.kg_add(
                f"service {number}", predicate, sentence()[:40], valid_from=str(2000 + number % 26), wing="wing0"
            )
        client.evolve(f"RuntimeError: {sentence()}", fix=sentence(), wing="wing0")
    return hub


def addresses(client, hub, questions):
    """For each page, the ones to time."""
    fixed = {
        "the newest drawers": "search",
        "the last page of them": f"search?page={client.list(limit=1)['total'] // 25}",
        "memories": "memories",
        "a memory that 1% are linked to": f"drawer/{hub}",
        "its graph": f"graph/{hub}",
        "the graph, with no centre given": "graph",
        "facts": "facts",
        "promotions": "promotions?state=tracked",
        **{name: name for name in ("nights", "history", "backups", "health")},
    }
    return {
        "a search": [f"search?q={text}" for text in questions],
        **{name: [path] * REPEATS for name, path in fixed.items()},
    }


def measure(writer, drawers, questions):
    with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch) / "palace") as cortex:
        build(cortex.home, ten_wings(Path(scratch), manuals=True), writer, drawers * 94 // 100)
        cortex.start().settle(1800)
        hub = decide(cortex.client, writer, drawers)
        cortex.settle()
        cortex.client.dmn_run("nightly")
        connections = cortex.client.report()["growth"]["connections"]
        print(f"{cortex.settle()['drawers']:,} drawers, {connections:,} connections", flush=True)
        with Portal(cortex) as portal, chromium() as browser:
            page = browser.new_page()
            times = {"opening the link": 1000 * measuring.seconds(lambda: (page.goto(portal.url), settled(page)))}
            for name, paths in addresses(cortex.client, hub, questions).items():
                times[name] = statistics.median(page.evaluate(UNTIL_PAINTED, f"#/{path}") for path in paths)
                if page.locator("[role=alert]").count():
                    raise SystemExit(f"The page of {name} shows an error.")
            print(f"cortex serve holds {measuring.megabytes(portal.process.pid):.0f} MB", flush=True)
        return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    writer, questions = Writer(data), [question for question, _ in read_questions(data / "aws-docs")]
    small, large = (measure(writer, drawers, questions) for drawers in SIZES)
    for name in small:
        print(f"| {name} | {small[name]:.0f} ms | {large[name]:.0f} ms | {large[name] / small[name]:.1f} |")


if __name__ == "__main__":
    main()

"""How long each page of the portal takes in Chromium, at 10,000 drawers and at 100,000.

python -m benchmarks.portal DATA

Conversations are real. Other passages are real sentences, drawn at random. All vectors are synthetic.
"""

import argparse
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import structlog

from benchmarks import measuring
from benchmarks.synthetic import Writer, build, ten_wings
from cortexd.index.vectors import unit
from support.harness import Cortex
from support.in_process import HookSession, LocalClient, open_palace
from support.portal import Portal, chromium, settled
from support.questions import read_questions
from support.real_projects import many_conversations

REPEATS = 9
CONVERSATIONS = {10_000: 66, 100_000: 660}
"""For each size, as many as make about two fifths of it."""
UNTIL_PAINTED = """async (address) => {
    const { go } = await import("/portal/router.js");
    (await import("/portal/session.js")).choose("");
    const began = performance.now();
    await go(address);
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - began;
}"""
NOTE_WHEN_SHOWN = """new MutationObserver(() => {
    const isShown = document.querySelector("main[aria-busy=false]");
    if (isShown) requestAnimationFrame(() => setTimeout(() => (window.shownAt ??= performance.now())));
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] })"""


def converse(scratch, data, writer, count):
    """Mines real conversations. Each has had its briefing."""
    logs, started = many_conversations(data, scratch, count)
    with closing(open_palace(scratch / "palace")) as palace:
        LocalClient(palace).mine(logs)
        for checkout, name in started:
            HookSession(palace, checkout, session_id=name).start()
        model, vectors = writer.embedded
        with palace.store.read() as db:
            hashes, known = [key for (key,) in db.execute("SELECT vector_hash FROM drawers")], list(vectors.values())
        palace.indexer.cache.put(model, {key: unit(np.sum(writer.rng.sample(known, 4), 0)) for key in hashes})
        return len(hashes)


def decide(client, writer, drawers):
    """Of all drawers, 3% are memories, 2% facts and 1% patterns. Gives a memory that 1% are linked to."""

    def sentence():
        return writer.rng.choice(writer.rng.choice(writer.manuals))

    hub = client.memory_add("component", "The hub", wing="wing0")["id"]
    for number in range(drawers // 100):
        kinds = ("task", "task", "decision")
        made = [client.memory_add(kind, sentence(), content=sentence(), wing="wing0")["id"] for kind in kinds]
        client.memory_link(made[0], hub, "about")
        for predicate in ("runs_on", "owned_by"):
            client.kg_add(
                f"service {number}", predicate, sentence()[:40], valid_from=str(2000 + number % 26), wing="wing0"
            )
        client.evolve(f"RuntimeError: {sentence()}", fix=sentence(), wing="wing0")
    return hub


def addresses(client, hub, questions):
    """For each page, the ones to time."""
    projects = [client.project(wing, limit=1000) for wing in client.wing_names()["wings"]]
    busiest = max(projects, key=lambda project: len(project["conversations"]))
    talks = (client.conversation(one["conversation"], limit=1) for one in busiest["conversations"])
    fixed = {
        "review": "review",
        "review, with the weak candidates": "review?all=1",
        "a weekly report": "reports",
        "the project with the most conversations": f"project?wing={busiest['wing']}",
        "the same, with its most edited file": f"project?wing={busiest['wing']}&file={busiest['files'][0]}",
        "its longest conversation": f"conversation?id={max(talks, key=lambda talk: talk['total'])['id']}",
        "the project with all the memories and patterns": "project?wing=wing0",
        "the newest drawers": "search",
        "the last page of them": f"search?page={client.list(limit=1)['total'] // 25}",
        "memories": "memories",
        "a memory that 1% are linked to": f"drawer/{hub}",
        "its graph": f"graph/{hub}",
        "the graph, with no centre given": "graph",
        "facts": "facts",
        "patterns": "patterns?state=tracked",
        **{name: name for name in ("nights", "history")},
        "a search of history": "history?q=hub",
        **{name: name for name in ("backups", "health")},
    }
    return {
        "a search": [f"search?q={text}" for text in questions],
        **{name: [path] * REPEATS for name, path in fixed.items()},
    }


def fill(scratch, cortex, data, writer, drawers):
    said = converse(scratch, data, writer, CONVERSATIONS[drawers])
    build(cortex.home, ten_wings(scratch, manuals=True), writer, drawers * 94 // 100 - said + 200)
    cortex.start().settle(1800)
    hub = decide(cortex.client, writer, drawers)
    cortex.settle()
    cortex.client.dmn_run("nightly"), cortex.client.dmn_run("weekly")
    connections, waiting = cortex.client.report()["growth"]["connections"], cortex.client.review(all=True, limit=0)
    total = cortex.settle()["drawers"]
    print(f"{total:,} drawers, {said:,} of conversations, {connections:,} connections, {waiting['total']} to review")
    return hub


def times_of(cortex, hub, questions):
    with Portal(cortex) as portal, chromium() as browser:

        def opening():
            with browser.new_context() as context:
                tab = context.new_page()
                tab.add_init_script(NOTE_WHEN_SHOWN)
                tab.goto(portal.url)
                return tab.wait_for_function("() => window.shownAt").json_value()

        times = {"opening the link": statistics.median(opening() for _ in range(REPEATS))}
        page = browser.new_page()
        page.goto(portal.url)
        settled(page)
        for name, paths in addresses(cortex.client, hub, questions).items():
            times[name] = statistics.median(page.evaluate(UNTIL_PAINTED, f"#/{path}") for path in paths)
            if page.locator("[role=alert]").count():
                raise SystemExit(f"The page of {name} shows an error.")
        print(f"cortex serve holds {measuring.megabytes(portal.process.pid):.0f} MB", flush=True)
    return times


def measure(data, writer, drawers, questions):
    with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch) / "palace") as cortex:
        return times_of(cortex, fill(Path(scratch).resolve(), cortex, data, writer, drawers), questions)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))
    writer, questions = Writer(data), [question for question, _ in read_questions(data / "aws-docs")]
    small, large = (measure(data, writer, drawers, questions) for drawers in CONVERSATIONS)
    for name in small:
        print(f"| {name} | {small[name]:.0f} ms | {large[name]:.0f} ms | {large[name] / small[name]:.1f} |")


if __name__ == "__main__":
    main()

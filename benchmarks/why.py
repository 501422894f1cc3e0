"""Why-questions on real repositories, and the links that a night makes between their commits and conversations.

python -m benchmarks.why DATA [--show] [--links SEED]

Two histories come from DATA, where their files hold filler. The third is cortexd's own, as it was released, with its
real code and docs, which may give the reason too. Only the commit counts.
"""

import argparse
import random
import tempfile
from pathlib import Path

from support import real_projects
from support.harness import ROOT, Cortex, git

RELEASE = "d9d8016"
LINKS_TO_READ = 50


def questions():
    lines = Path(__file__).with_name("why-questions.txt").read_text().splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def checkouts(data, folder):
    git(folder, "clone", ROOT, "cortexd")
    git(folder / "cortexd", "reset", "--hard", RELEASE)
    return [folder / "cortexd", *(real_projects.clone(data, name, folder) for name in real_projects.HISTORIES)]


def ask(client, label, *, show):
    places = {}
    for project, subject, question in questions():
        hits = client.search(question, wing=project)["results"]
        place = next((at for at, hit in enumerate(hits, 1) if hit["commit"] and hit["text"].startswith(subject)), 99)
        places.setdefault(project, []).append(place)
        if show and place > 1:
            print(
                f"{place:2} {question}", *(f"     {hit['kind']}: {hit['text'][:110]!r}" for hit in hits[:3]), sep="\n"
            )
    for project, own in places.items():
        first, among_three = (sum(place <= limit for place in own) for limit in (1, 3))
        print(f"{label}, {project}: of {len(own)}, the commit is first for {first}, and in three for {among_three}")


def print_links(client, seed):
    links = [
        (commit, link["other"])
        for commit in client.list(kind="commit", limit=10**6)["results"]
        for link in client.get(commit["id"])["links"]
        if link["type"] == "came_from"
    ]
    print(f"{len(links)} commits are tied to a conversation")
    for commit, prompt in random.Random(seed).sample(links, LINKS_TO_READ) if seed else ():
        turn = client.get(prompt["id"])
        print(f"\n{commit['timestamp']} {commit['text'][:300]!r}\n{turn['timestamp']} {turn['text'][:300]!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="print what came before the commit")
    parser.add_argument("--links", type=int, metavar="SEED", help="print 50 links, to be read")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, Cortex(Path(work, "palace")) as cortex:
        client = cortex.start().client
        for checkout in checkouts(arguments.data, Path(work)):
            client.mine(checkout)
        cortex.settle(900)
        ask(client, "files and commits", show=arguments.show)
        for name in real_projects.HISTORIES:
            client.mine(real_projects.transcripts(arguments.data, Path(work, name)))
        cortex.settle(900)
        print(client.dmn_run("connections")["runs"][0]["jobs"][-1]["summary"])
        ask(client, "with conversations", show=False)
        print_links(client, arguments.links)


if __name__ == "__main__":
    main()

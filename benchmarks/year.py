"""Two palaces live through the same simulated year, one with the DMN and one without.

python -m benchmarks.year DATA [--no-repeats] [--vectors FILE]
"""

import argparse
import hashlib
import random
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from itertools import combinations
from pathlib import Path
from statistics import mean

import structlog

from benchmarks.life import DAYS, HERE, Life, letters_of, lines_of
from cortexd.common.dates import DAY
from cortexd.review import contradictions
from cortexd.search.request import SearchRequest
from cortexd.store.database import scalar
from cortexd.store.drawers import Filters
from support.harness import eventually
from support.in_process import Clock, LocalClient, open_palace
from support.questions import pages_found, read_questions

LABELS = HERE / "connection-labels.txt"
SAMPLE = 100
ORIGINS_TRIED = 80


def settle(palace):
    with palace.indexer.urgent():
        eventually(lambda: not palace.indexer.pending(), 1800)


def live(palace, life, *, with_dmn):
    runs = Counter()
    for day in range(DAYS):
        life.live(day)
        settle(palace)
        life.clock.now += DAY
        for run in life.client.dmn_run(due=True)["runs"] if with_dmn else ():
            runs[run["name"], " ".join(job["summary"] for job in run["jobs"] if not job["ok"]) or "ok"] += 1
    for (name, state), count in runs.items():
        print(f"  {count} {name} runs: {state}")


def ask(palace, text, limit, wing=None):
    """No access, so that one question does not help the next."""
    return palace.searcher.search(SearchRequest(text, Filters(wing=wing), limit))[0]["results"]


def duplicates(hits, life):
    said = [life.said_first.get(letters := letters_of(hit["text"]), letters) for hit in hits]
    return len(said) - len(set(said))


def look_alikes(hits):
    """Whatever they differ in, so edits and reversals count too."""
    words = [set(letters_of(hit["text"]).split()) for hit in hits]
    return sum(any(len(one & old) >= 0.9 * len(one | old) for old in words[:at]) for at, one in enumerate(words))


def measure(palace, life, data):
    answers = [ask(palace, question["question"], 50, question["wing"]) for question in life.questions]
    found = list(map(evidence_found, life.questions, answers))
    print(f"  evidence {mean(found):.1%}; of the half that was never asked, {mean(found[1::2]):.1%}")
    questions = read_questions(data / "aws-docs")
    manuals = [[hit for hit in ask(palace, text, 50) if hit["layer"] == "knowledge"] for text, _ in questions]
    for name, lists in (("talk", answers), ("manuals", manuals)):
        tops = [hits[:10] for hits in lists]
        copies, alike = sum(duplicates(hits, life) for hits in tops), sum(map(look_alikes, tops))
        places = sum(map(len, tops))
        print(f"  {name}, top ten: {copies / places:.2%} duplicates, {alike / places:.2%} look-alikes")
    files = {text: [hit["source"] for hit in hits] for (text, _), hits in zip(questions, manuals, strict=True)}
    print(f"  manuals, right page among the first files: {pages_found(questions, files.get)}")
    with palace.store.read() as db:
        print(f"  {scalar(db, 'SELECT count(*) FROM drawers'):,} drawers,", end=" ")
        print(f"{scalar(db, 'SELECT count(*) FROM drawers WHERE stale'):,} of them stale")


def plainly(text):
    """Without what restating changes, so that any copy of a turn counts as that turn."""
    return f" {letters_of(text)} ".replace(" i am ", " i m ").replace(" do not ", " don t ").replace(" really ", " ")


def evidence_found(question, hits):
    seen = plainly("\n".join(hit["text"] for hit in hits)[:4000])
    return mean(plainly(turn["text"]) in seen for turn in question["evidence"])


def folds_of(palace):
    members = defaultdict(list)
    with palace.store.read() as db:
        sql = """SELECT fold, drawers.*, path FROM folds JOIN drawers USING (key)
                 JOIN documents ON documents.key = document WHERE NOT stale ORDER BY drawers.key"""
        for row in db.execute(sql):
            members[row["fold"]].append(row)
    return [rows for rows in members.values() if len(rows) > 1]


def details(text):
    """By other means than the product's."""
    text = text.replace("’", "'")
    names = re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", text)
    return re.findall(r"\d+", text), names, len(re.findall(r"(?i)n't\b|\b(?:no|not|never|cannot)\b", text))


def check_folds(palace, life):
    folds = folds_of(palace)
    pairs = [pair for rows in folds for pair in combinations(rows, 2)]
    unlike = [pair for pair in pairs if details(pair[0]["text"]) != details(pair[1]["text"])]
    print(f"  {len(folds):,} folds hold {len(pairs):,} pairs; {len(unlike)} differ in a number, a name or a negation")
    for pair in unlike:
        print(*(f"    {row['text']!r}" for row in pair), sep="\n")
    folded = {frozenset(row["id"] for row in pair) for pair in pairs}
    with palace.store.read() as db:
        listed = {side["id"] for found in contradictions.still_open(db) for side in found[:2]}
    for kind in dict.fromkeys(kind for kind, *_ in life.reversals):
        made = [ids for its_kind, *ids in life.reversals if its_kind == kind]
        alive = [ids for ids in made if not life.client.memory_show(ids[1])["stale"]]
        wrong, noted = sum(frozenset(ids) in folded for ids in made), sum(new in listed for _, new in alive)
        print(f"  {len(made)} reversals of a {kind}: {wrong} folded; {noted} of the {len(alive)} not stale are listed")


def check_origins(palace, life):
    """Takes one origin of a fold away, in each way that it can go, and looks for the others."""
    tried, lost, rng = Counter(), 0, random.Random(0)
    for turn in range(ORIGINS_TRIED):
        rows = rng.choice([rows for rows in folds_of(palace) if rows[0]["layer"] == "recall"])
        victim = rng.choice(rows)
        if not victim["path"]:
            way = ("note forgotten", "note edited")[turn % 2]
            life.client.memory_update(victim["id"], content="Gone.") if turn % 2 else life.client.forget(victim["id"])
        elif turn % 2:
            way, path = "file edited", Path(victim["path"])
            lines = path.read_text().split("\n")
            life.save(path, "\n".join(lines[: victim["first_line"] - 1] + lines[victim["last_line"] :]))
        else:
            way = "file deleted"
            Path(victim["path"]).unlink()
            life.client.remine(wing=victim["wing"])
        settle(palace)
        tried[way] += 1
        others = [row for row in rows if row["document"] != victim["document"]]
        for row in others:
            hits = life.client.search(row["text"], wing=row["wing"])["results"]
            lost += row["id"] not in {one["id"] for hit in hits for one in (hit, *hit["origins"])}
    print(f"  one origin gone ({', '.join(f'{count} {way}' for way, count in tried.items())}): {lost} others lost")


def check_connections(palace):
    with palace.store.read() as db:
        links = db.execute(
            """SELECT origin.wing, origin.text, target.heading, target.text FROM links
               JOIN drawers AS origin ON origin.id = from_id JOIN drawers AS target ON target.id = to_id
               WHERE strength NOT NULL"""
        ).fetchall()
    named = {hashlib.sha256(f"{link[1]}\n{link[3]}".encode()).hexdigest()[:10]: link for link in links}
    labels, sample = dict(map(str.split, lines_of(LABELS))), sorted(named)[:SAMPLE]
    for name in (name for name in sample if name not in labels):
        print(
            f"  not labelled: {name}", *(f"      {' '.join(text.split())[:420]}" for text in named[name][1:]), sep="\n"
        )
    print(f"  {len(links)} connections from {len({link[1] for link in links})} memories, by wing: ", end="")
    print(dict(Counter(link[0] for link in links)))
    print(f"  of a sample of {len(sample)}: {dict(Counter(labels.get(name, 'not labelled') for name in sample))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-repeats", action="store_true", help="no repeats, edits or reversals; only disuse")
    parser.add_argument("--vectors", type=Path, help="keeps the embeddings in this file, for the next run")
    arguments = parser.parse_args()
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))
    with tempfile.TemporaryDirectory() as folder:
        scratch, data = Path(folder).resolve(), arguments.data.resolve()
        vectors = arguments.vectors or scratch / "embeddings.db"
        for name in ("off", "on"):
            print(f"DMN {name}:", flush=True)
            home, clock = scratch / name / "palace", Clock()
            open_palace(home, clock).close()
            if vectors.exists():
                shutil.copy(vectors, home / "embeddings.db")
            with closing(open_palace(home, clock)) as palace:
                palace.indexer.start()
                life = Life(
                    data, scratch / name / "notes", LocalClient(palace), clock, repeats=not arguments.no_repeats
                )
                live(palace, life, with_dmn=name == "on")
                measure(palace, life, data)
                if name == "on":
                    check_connections(palace)
                    check_folds(palace, life)
                    if life.repeats:
                        check_origins(palace, life)
            shutil.copy(home / "embeddings.db", vectors)


if __name__ == "__main__":
    main()

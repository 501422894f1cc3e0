"""Slims a bloated instruction set that is put together from real text, and asks for what was moved.

python -m benchmarks.slim DATA
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.extraction import SETS
from support.harness import Cortex, files_under
from support.instruction_files import lay_out, parts_in, standing_rules


def is_from(hit, text):
    """By its longest line, since a section may hold a planted rule too."""
    return max(hit["text"].splitlines(), key=len) in text


def ask_for_sections(client, moves, parts, left):
    def top(question):
        return client.search(question, limit=3)["results"]

    def is_found(heading):
        title = heading.rpartition(" > ")[2]
        return any(title in hit["heading"].split(" > ") for hit in top(f"What do we have on {title}?"))

    print(f"asked by its title, in the top 3: {sum(is_found(move['heading']) for move in moves)} of {len(moves)}")
    for name in ("reference", "history"):
        staying = [sum(len(line) for line in text.splitlines() if line in left) / len(text) for text, _ in parts[name]]
        moved = [section for section, share in zip(parts[name], staying, strict=True) if share < 0.5]
        found = sum(any(is_from(hit, text) for hit in top(question)) for text, question in moved)
        print(f"{name}, asked by the data set's question: {found} of the {len(moved)} that mostly moved")


def ask_for_fixes(client, project, solutions):
    answers = [(client.fix(output, cwd=project)["matches"] or [{"fix": None}])[0]["fix"] for _, output, _ in solutions]
    right = sum(answer == fix for answer, (_, _, fix) in zip(answers, solutions, strict=True))
    wrong = len(answers) - right - answers.count(None)
    print(f"`fix` on another output of the error: {right} right and {wrong} wrong, of {len(answers)}")


def measure(client, project, rules, parts):
    before = files_under(project)
    result = client.identity_slim(apply=True, cwd=project)
    left = "".join(content.decode() for content in files_under(project).values())
    print(f"{result['lines_before']:,} lines to {result['lines_after']:,}; {len(result['moves'])} sections moved")
    tokens, after = result["tokens_before"], result["tokens_after"]
    print(f"{tokens:,} tokens to {after:,}: {after / tokens:.1%}")
    print(f"of {len(rules)} rules, lost:", [rule for rule in rules if rule not in left])
    ask_for_sections(client, result["moves"], parts, left)
    ask_for_fixes(client, project, parts["known-solutions"])
    client.undo(result["operation"])
    print("undo restores every byte:", files_under(project) == before)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data.resolve()
    rules = standing_rules(*SETS)
    parts = parts_in(data)
    with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch) / "palace", HOME=scratch) as cortex:
        lay_out(project := Path(scratch).resolve() / "shop", rules, parts)
        cortex.start().settle()
        measure(cortex.client, project, rules, parts)


if __name__ == "__main__":
    main()

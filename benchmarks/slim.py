"""Slims a bloated instruction set that is put together from real text, and asks for what was moved.

python -m benchmarks.slim DATA
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from cortexd.evolution.signatures.output import report_of
from support.harness import ROOT, Cortex, files_under, write
from support.questions import labelled_questions, read_questions

REFERENCE_LINES = 1900
SITTINGS = 12
PLANTED_EVERY = 4


def standing_rules():
    """The model-written conventions of the extraction benchmark."""
    files = sorted((ROOT / "benchmarks" / "sentences").glob("*.txt"))
    blocks = (block for file in files for block in re.findall(r"\[convention\]\n([^\[]*)", file.read_text()))
    return [line for block in blocks for line in block.splitlines() if line.strip() and not line.startswith("#")]


def reference(data):
    """Pages of the manuals, each with a question that it answers."""
    sections, lines = [], 0
    for page, question in {page: question for question, page in read_questions(data / "aws-docs")}.items():
        text = re.sub(r"(?m)^(#+) ", r"#\1 ", (data / "aws-docs" / "corpus" / page).read_text())
        if (lines := lines + text.count("\n")) > REFERENCE_LINES:
            break
        sections.append((text, question))
    return sections


def history(data):
    """Sittings of a conversation, each with the first question that it alone answers."""
    asked = {}
    for entry in labelled_questions(data / "locomo"):
        if len(entry["evidence"]) == 1:
            asked.setdefault(entry["evidence"][0]["file"], entry["question"])
    paths = ((next((data / "locomo" / "corpus").rglob(file)), q) for file, q in asked.items())
    return [(re.sub(r"(?m)^# ", "## ", path.read_text()), question) for path, question in list(paths)[:SITTINGS]]


def known_solutions(data):
    """In three of the forms that people keep them in, each with another output of that error."""
    rows = [json.loads(line) for line in (data / "errors" / "dev.jsonl").read_text().splitlines()]
    again = {row["cause"]: row["output"] for row in rows if row["n"] == 1}
    forms = ["**Error:** `` {} ``\n**Fix:** {}\n", "- `` {} `` → {}\n", "```\n{}\n```\n\nSolution: {}\n"]
    for number, row in enumerate(row for row in rows if not row["n"]):
        entry = forms[number % 3].format(report_of(row["output"]).lines[0], row["fix"])
        yield f"## Problem {number + 1}\n\n{entry}", again[row["cause"]], row["fix"]


def parts_in(data):
    return {"known-solutions": list(known_solutions(data)), "reference": reference(data), "history": history(data)}


def lay_out(project, rules, parts):
    """Some of the rules are planted where they do not belong."""
    planted = rules[::PLANTED_EVERY]
    kept = "".join(f"- {rule}\n" for rule in rules if rule not in planted)
    write(project / "CLAUDE.md", f"# Shop\n\n## Rules\n\n{kept}\n" + "".join(f"@docs/{name}.md\n" for name in parts))
    places = [(name, at) for name, sections in parts.items() for at in range(len(sections))]
    texts = {name: [section[0] for section in sections] for name, sections in parts.items()}
    for number, rule in enumerate(planted):
        name, at = places[number * len(places) // len(planted)]
        texts[name][at] += f"\n\n{rule}\n"
    for name, sections in texts.items():
        write(project / "docs" / f"{name}.md", f"# {name.replace('-', ' ').title()}\n\n" + "\n".join(sections))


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
    rules = standing_rules()
    parts = parts_in(data)
    with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch) / "palace", HOME=scratch) as cortex:
        lay_out(project := Path(scratch).resolve() / "shop", rules, parts)
        cortex.start().settle()
        measure(cortex.client, project, rules, parts)


if __name__ == "__main__":
    main()

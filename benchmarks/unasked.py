"""How often the prompt hook speaks up: when a note bears on the prompt, and when nothing does.

python -m benchmarks.unasked DATA
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from huggingface_hub.constants import HF_HOME

from support.agent import Conversation, set_up
from support.harness import git
from support.notes import NOTES, UNRELATED
from support.questions import labelled_questions


def prompts_in(name):
    return [line for line in (Path(__file__).parent / "prompts" / name).read_text().splitlines() if line[0] != "#"]


OTHERS = {"development": [*prompts_in("development.txt"), *UNRELATED], "held-out": prompts_in("held-out.txt")}


def told(cortex, project, prompt):
    return Conversation(cortex, project, has_transcript=False).prompt(prompt)


def report(name, cortex, project, wanted):
    """`wanted` has pairs of a prompt and texts, one of which it should bring up."""
    answers = [(told(cortex, project, prompt), texts) for prompt, texts in wanted]
    print(f"{name}: right for {sum(any(text in said for text in texts) for said, texts in answers)} of {len(answers)}")
    for part, prompts in OTHERS.items():
        noise = sum(bool(told(cortex, project, prompt)) for prompt in prompts)
        print(f"  any text for {noise} of {len(prompts)} unrelated prompts ({part})")


def long_conversation(cortex, scratch, locomo):
    folder = min((locomo / "corpus").iterdir())
    shutil.copytree(folder, project := scratch / folder.name, copy_function=shutil.copyfile)
    git(project, "init")
    cortex.client.mine(project)
    entries = labelled_questions(locomo)
    wanted = [
        (one["question"], [turn["file"] for turn in one["evidence"]]) for one in entries if one["wing"] == folder.name
    ]
    report("LoCoMo's first conversation, as files", cortex, project, wanted)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data.resolve()
    with tempfile.TemporaryDirectory() as scratch, set_up(Path(scratch, "home"), HF_HOME=HF_HOME) as cortex:
        long_conversation(cortex, Path(scratch), data / "locomo")

        git(project := Path(scratch, "shop"), "init")
        notes = [(prompt, [note]) for prompt, note in NOTES.items()]
        for note in NOTES.values():
            cortex.client.add(note, cwd=project)
        cortex.settle()
        report("notes", cortex, project, notes)

        chat = Conversation(cortex, project)
        for prompt in prompts_in("past.txt"):
            chat.prompt(prompt)
            chat.answer(f"Done, as you asked: {prompt}")
        cortex.client.remine()
        cortex.settle()
        report("and past talk", cortex, project, notes)

        cortex.client.mine(data / "aws-docs" / "corpus" / "aws-lambda-developer-guide", wing=project.name)
        report("and a manual", cortex, project, notes)

        cortex.client.mine(Path(__file__).parent.parent / "cortexd", wing=project.name)
        report("and source code", cortex, project, notes)

        cortex.stop()
        cortex.configure(f"embedding:\n  model: {scratch}\n")
        report("by keyword only", cortex.start(CORTEX_HOME=str(cortex.home)), project, notes)


if __name__ == "__main__":
    main()

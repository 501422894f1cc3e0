"""How long each hook holds up an agent, beside the start of a bare interpreter.

python -m benchmarks.hooks DATA
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from huggingface_hub.constants import HF_HOME

from cortexd import agents
from support import agent_story as story
from support.agent import Conversation, set_up
from support.harness import git
from support.notes import NOTES, UNRELATED
from support.questions import read_questions
from support.recorded_agents import Recording, send

ROUNDS = 40
BARE = "bare interpreter"


def events(chat, prompt, failure):
    yield "start", chat.event("SessionStart", source="startup")
    yield "prompt", chat.event("UserPromptSubmit", prompt=prompt)
    line = {"command": "cd web && npm test 2>&1 | tail -20"}
    yield "before a command", chat.event("PreToolUse", tool_name="Bash", tool_input=line)
    yield "command behind a pipe", chat.tool_event("Bash", line, stdout="ok 1 - adds an item to the cart\n" * 20)
    yield "failed command", chat.tool_event("Bash", {"command": failure["command"]}, failure["output"])
    edit = {"file_path": f"{chat.folder}/app.py", "old_string": "a = 1", "new_string": "a = 2"}
    yield "edit", chat.tool_event("Edit", edit, originalFile="a = 1\n" * 2000)
    yield "passing command", chat.tool_event("Bash", {"command": "git status"}, stdout="clean\n" * 500)
    yield "end of a turn", chat.event("Stop", last_assistant_message="The build passes again.")
    yield "end of the conversation", chat.event("SessionEnd", reason="other")


def timed(command, content, environment):
    began = time.perf_counter()
    subprocess.run(command, input=content, env=environment, capture_output=True, check=True)
    return time.perf_counter() - began


def measure(cortex, project, prompts, failures):
    """A bare start goes before each hook, so that both meet the same machine."""
    seconds, environment = defaultdict(list), cortex.env()
    for number in range(ROUNDS):
        chat = Conversation(cortex, project)
        for name, event in events(chat, prompts[number % len(prompts)], failures[number * 5 % len(failures)]):
            time.sleep(0.1)  # an agent's events are further apart than this
            seconds[BARE].append(timed([sys.executable, "-c", "pass"], b"", environment))
            seconds[name].append(timed(chat.command_for(event), json.dumps(event).encode(), environment))
    bare = statistics.median(seconds[BARE])
    for name, times in seconds.items():
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"  {name:24} median {1000 * median:3.0f} ms, {median / bare:.1f} times; p95 {1000 * slow:3.0f} ms")


def measure_each_agent(cortex, scratch):
    """The recorded events of a conversation in which a command fails and another is denied."""
    for name in agents.NAMES:
        hooks, bare, project = [], [], story.project(scratch / name)
        for _ in range(ROUNDS // 4):
            (recording := Recording(cortex, name, "visit", project)).write_transcripts()
            cortex.settle()
            for event in recording.events:
                time.sleep(0.1)
                bare.append(timed([sys.executable, "-c", "pass"], b"", cortex.env()))
                began = time.perf_counter()
                send(cortex, name, event)
                hooks.append(time.perf_counter() - began)
        median = statistics.median(hooks)
        print(f"  {name:24} median {1000 * median:3.0f} ms, {median / statistics.median(bare):.1f} times")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data.resolve()
    failures = [*map(json.loads, (data / "errors" / "dev.jsonl").read_text().splitlines())]
    with (
        tempfile.TemporaryDirectory() as scratch,
        set_up(Path(scratch, "home"), *agents.NAMES, HF_HOME=HF_HOME) as cortex,
    ):
        git(project := Path(scratch, "shop"), "init")
        for number, note in enumerate(NOTES.values()):
            cortex.client.memory_add(("convention", "decision", "finding", "task")[number % 4], note, cwd=project)
        for number in range(20):
            cortex.client.guard_add(f"git push --option-{number}", "Not here.", cwd=project)
        for failure in failures:
            if failure["n"] == 0:
                cortex.client.evolve(failure["output"], fix=failure["fix"], command=failure["command"], cwd=project)
        print(f"a young project, {cortex.settle()['drawers']:,} drawers")
        measure(cortex, project, [*NOTES, *UNRELATED], failures)
        print("each agent")
        measure_each_agent(cortex, Path(scratch))

        shutil.copytree(data / "aws-docs" / "corpus", project / "manuals", copy_function=shutil.copyfile)
        cortex.client.mine(project)
        print(f"with the manuals in it, {cortex.settle()['drawers']:,} drawers")
        measure(cortex, project, [question for question, _ in read_questions(data / "aws-docs")], failures)


if __name__ == "__main__":
    main()

"""What the parts of one run share: copies of the data, and a running cortexd for each set."""

import compileall
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mean

from benchmarks.measuring import megabytes
from cortexd import CortexError
from support.harness import ROOT, Cortex
from support.questions import code_questions, evidence_found, files_found, labelled_questions

TUNING_CONVERSATIONS = {"conv-26", "conv-41", "conv-47"}
RESULTS = 50
FORECAST = "amazon-forecast-developer-guide"
SETTLING_SECONDS = 20


@dataclass
class Mined:
    cortex: Cortex
    folders: list[Path]
    questions: list[dict]
    """Each says whether it is `held_out`."""
    keyword_seconds: float
    seconds: float
    megabytes: float
    """What its processes hold a while after the mining."""

    def answers(self, questions):
        search = self.cortex.client.search
        return [search(one["question"], limit=RESULTS, wing=one.get("wing"))["results"] for one in questions]


def percent(questions, answers, first=None, *, held_out=False):
    """Of the evidence, or with `first` of the files."""
    pairs = [(one, hits) for one, hits in zip(questions, answers, strict=True) if one["held_out"] or not held_out]
    return 100 * mean(files_found(*pair, first) if first else evidence_found(*pair) for pair in pairs)


class Workshop:
    def __init__(self, data, peer_venv, release_venv, scratch, running):
        self.data, self.scratch, self.running = data, scratch, running
        self.peer_venv, self.release_venv = peer_venv, release_venv
        compileall.compile_dir(ROOT / "cortexd", quiet=1)  # as pip did for the other two

    def copy(self, folders, name):
        options = {"copy_function": shutil.copyfile, "ignore": shutil.ignore_patterns("__pycache__", "benchmarks.*")}
        return [shutil.copytree(folder, self.scratch / name / folder.name, **options) for folder in folders]

    def corpus(self, data_set, name):
        return self.copy(sorted(path for path in (self.data / data_set / "corpus").iterdir() if path.is_dir()), name)

    def mine(self, name, folders, questions, venv=None):
        """The times include the daemon's start, but not the model's download."""
        print(f"cortexd mines {name}", flush=True)
        cortex = self.running.enter_context(Cortex(self.scratch / f"palace-{name}", PYTHONPATH=None))
        if venv:
            cortex.programs = venv.absolute() / "bin"
        cortex.json("init")
        cortex.stop()
        began, seen = time.perf_counter(), {}
        with ThreadPoolExecutor() as pool:
            init = pool.submit(lambda: (cortex.json("init", *folders), time.perf_counter() - began))
            while not init.done():
                with suppress(CortexError):
                    seen.setdefault(cortex.client.list(limit=0)["total"], time.perf_counter() - began)
                time.sleep(0.2 if time.perf_counter() - began < 20 else 2)
        _, seconds = init.result()
        by_keyword = seen.get(cortex.settle()["drawers"], seconds)
        time.sleep(SETTLING_SECONDS)
        return Mined(cortex, folders, questions, by_keyword, seconds, megabytes(cortex.pid()))

    @cached_property
    def locomo(self):
        questions = labelled_questions(self.data / "locomo")
        marked = [one | {"held_out": one["wing"] not in TUNING_CONVERSATIONS} for one in questions]
        return self.mine("talk", self.corpus("locomo", "talk"), marked)

    @cached_property
    def manuals(self):
        questions = labelled_questions(self.data / "aws-docs")
        marked = [one | {"held_out": number % 2 == 1, "wing": None} for number, one in enumerate(questions)]
        return self.mine("manuals", self.corpus("aws-docs", "manuals"), marked)

    @cached_property
    def forecast(self):
        return self.mine("forecast", self.copy([self.data / "aws-docs" / "corpus" / FORECAST], "forecast"), [])

    @cached_property
    def code(self):
        folders = self.copy([ROOT / name for name in ("cortexd", "docs", "backups")], "code")
        return self.mine("code", folders, [one | {"held_out": False} for one in code_questions()])

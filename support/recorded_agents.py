"""Plays each agent from a recording. Cursor cannot be run, so its scenes are written from its documentation."""

import json
import re
import sqlite3
import subprocess
import uuid
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from cortexd import agents
from cortexd.agents import connections
from cortexd.common.paths import PalacePaths
from support import agent_story as story
from support.agent import BARE_PATH
from support.harness import ROOT, write
from support.transcripts import lines

FOLDER = ROOT / "tests" / "fixtures" / "agents"
PLACE = "/scratch"


def hooks_file(home, agent):
    return home / Path(agent.hooks_file()).relative_to(Path.home())


def cursor_event(name, folder, conversation="c1", **fields):
    common = {"conversation_id": conversation, "generation_id": "g1", "cursor_version": "2.5", "transcript_path": None}
    return {**common, "workspace_roots": [str(folder)], "hook_event_name": name, **fields}


def _cursor_scenes(shop):
    def event(name, **fields):
        return cursor_event(name, shop, conversation, **fields)

    def run(command, code=None, output=""):
        call = {"tool_name": "Shell", "tool_input": {"command": command}, "tool_use_id": uuid.uuid4().hex}
        result = json.dumps({"exitCode": code, "stdout": output})
        return [event("preToolUse", **call), *[event("postToolUse", **call, tool_output=result)] * (code is not None)]

    def scene(prompt, *steps):
        ending = [event("afterAgentResponse", text="Done."), event("stop", status="completed"), event("sessionEnd")]
        said = (("user", f"<user_query>\n{prompt}\n</user_query>"), ("assistant", "Done."))
        slug = re.sub(r"\W+|_", "-", str(shop)).strip("-")
        path = f".cursor/projects/{slug}/agent-transcripts/{conversation}/{conversation}.jsonl"
        records = [{"role": role, "message": {"content": [{"type": "text", "text": text}]}} for role, text in said]
        events = [event("sessionStart"), event("beforeSubmitPrompt", prompt=prompt), *steps, *ending]
        return {"events": events, "transcripts": {path: records}}

    conversation = str(uuid.uuid4())
    error = "FileNotFoundError: settings.toml is missing\nmake: *** [Makefile:2: check] Error 1"
    task = {"prompt": "Count the modules", "subagent_type": "explore"}
    return {
        "teach": scene(story.CORRECTION, *run("make check", 2, error), *run(story.FIX, 0), *run("make check", 0, "ok")),
        "visit": scene("Add a coupon field", *run("make check", 2, error), *run(story.FORBIDDEN)),
        "delegate": scene("Add a tax field", event("preToolUse", tool_name="Task", tool_input=task)),
    }


def _as_of_now(text):
    """A recording with its times moved to the present, since what is old is learned from differently."""
    now, fresh = datetime.now(UTC), uuid.uuid4().hex[:4]
    text = re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", f"{now:%Y-%m-%dT%H:%M:%S}", text)
    times = [*map(int, re.findall(r"\b1\d{12}\b", text))]
    text = re.sub(r"\b1\d{12}\b", lambda time: str(int(time[0]) - max(times) + int(now.timestamp() * 1000)), text)
    return re.sub(r"(?<=[0-9a-f]{8}-)[0-9a-f]{4}(?=-[0-9a-f]{4}-)|(?<=(?:ses|msg|prt)_)\w{4}", fresh, text)


class Recording:
    """One scene of one agent, moved into a test's folders and given ids of its own."""

    def __init__(self, cortex, name, scene, shop):
        self.cortex, self.name, self.home = cortex, name, Path(cortex.env()["HOME"])
        if name == "cursor":
            recorded = _cursor_scenes(shop)[scene]
        else:
            text = _as_of_now(json.dumps(json.loads((FOLDER / f"{name}.json").read_text())[scene]))
            text = text.replace(f"{PLACE}/home", str(self.home)).replace(f"{PLACE}/shop", str(shop))
            recorded = json.loads(text.replace("tmp/shop/", f"tmp/{shop.name}/"))
        self.events, self.transcripts = recorded["events"], recorded["transcripts"]

    def write_transcripts(self):
        for name, content in sorted(self.transcripts.items(), key=lambda pair: not isinstance(pair[1], str)):
            path = self.home / name
            if name.endswith(".db"):
                path.parent.mkdir(parents=True, exist_ok=True)
                with closing(sqlite3.connect(path)) as db:
                    db.executescript("\n".join(content).replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS"))
            else:
                write(path, content if isinstance(content, str) else lines(*content))

    def play(self):
        """Runs the installed hook on each event, and returns the answers that say something.

        Codex's hook needs the rollout. The others' transcripts are left for `write_transcripts`.
        """
        if self.name == "codex":
            for name, records in self.transcripts.items():
                write(self.home.with_name("unwatched") / name, lines(*records))
        unwatched = json.dumps(self.events).replace(f"{self.home}/.codex", f"{self.home.with_name('unwatched')}/.codex")
        return [answer for event in json.loads(unwatched) if (answer := send(self.cortex, self.name, event))]


def send(cortex, name, event, **environment):
    """What the hook that setup has installed for an agent prints on an event."""
    [command] = (one.command for one in connections.set_up(PalacePaths(cortex.home)) if one.agent.name == name)
    content = event if isinstance(event, bytes) else json.dumps(event).encode()
    environment = cortex.env(**{"PATH": BARE_PATH, "CORTEX_ATTENDED": "1", **environment})
    done = subprocess.run(command, shell=True, input=content, capture_output=True, cwd="/", env=environment)
    assert (done.returncode, done.stderr, bool(done.stdout) or not agents.named(name).needs_json) == (0, b"", True)
    return json.loads(done.stdout or "{}")

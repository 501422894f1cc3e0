"""Records the hook events and transcripts of the real agents, for `make test`. Run `make test-agents RECORD=1`."""

import json
import os
import re
import sqlite3
import tempfile
from pathlib import Path

from cortexd import agents as known
from support import agent_story as story
from support.agent import set_up
from support.harness import BIN, ROOT
from support.mock_model import MockModel
from support.real_agents import NAMES, RealAgents
from support.recorded_agents import FOLDER, PLACE, hooks_file

_LONGEST_CHARS = 250
_TABLES = ("session", "message", "part")


def _shortened(value):
    """Without the agents' own prompts and descriptions of tools, which are their makers' text."""
    if isinstance(value, dict):
        return {name: _shortened(one) for name, one in value.items() if name not in ("description", "tools")}
    if isinstance(value, list):
        return [*map(_shortened, value)]
    if not isinstance(value, str):
        return value
    text = re.sub(r"(?s)<(session_context|loaded_context|note)>.*</\1>", r"<\1></\1>", value)
    return text if len(text) <= _LONGEST_CHARS or re.search("cortex-memory|<task-notification>", text) else ""


def _is_bulk(record):
    """Whether a record holds only what the agent gives its model, or its accounts."""
    kinds = ("attachment", "api-request", "world_state", "token_usage", "hook.", "system.", "session.usage")
    is_the_agents = record.get("payload", {}).get("role") == "developer"
    return is_the_agents or record.get("type", "").startswith((*kinds, "session.shutdown"))


def _transcripts(home):
    found = {}
    for path in sorted(home.glob(".*/**/*.jsonl")):
        if "cortexd" not in path.parts and ".cache" not in path.parts:
            records = map(json.loads, path.read_text().splitlines())
            found[path] = [_shortened(record) for record in records if not _is_bulk(record)]
    found |= {path: path.read_text() for path in home.glob(".gemini/tmp/*/.project_root")}
    for path in home.glob(".local/share/opencode/opencode.db"):
        dump = (one for one in sqlite3.connect(path).iterdump() if one.startswith(("CREATE TABLE", "INSERT INTO")))
        found[path] = [one for one in dump if one.split()[2].strip('`"') in _TABLES]
    return {str(path.relative_to(home)): content for path, content in found.items()}


def _events(text):
    decoder, events = json.JSONDecoder(), []
    while text := text.strip():
        event, end = decoder.raw_decode(text)
        events, text = [*events, event], text[end:]
    return events


def _record(name, scene):
    with tempfile.TemporaryDirectory() as scratch, MockModel() as model:
        home, shop, log = Path(scratch, "home"), story.project(Path(scratch, "shop")), Path(scratch, "events")
        with set_up(home, name) as cortex:
            cortex.client.guard_add(command=story.FORBIDDEN, reason=story.REASON, cwd=shop)
            settings = hooks_file(home, known.named(name))
            settings.write_text(settings.read_text().replace(f"{BIN}/cortex hook", f"tee -a {log} | {BIN}/cortex hook"))
            scene(RealAgents(home, model), name, shop)
        recording = json.dumps({"events": _events(log.read_text()), "transcripts": _transcripts(home)})
        encoded = scratch.replace("/", "-").replace("_", "-")
        recording = recording.replace(str(BIN), f"{PLACE}/bin")
        return json.loads(recording.replace(scratch, PLACE).replace(encoded, PLACE.replace("/", "-")))


if __name__ == "__main__":
    os.environ["HF_HOME"] = str(ROOT / ".cache" / "huggingface")
    FOLDER.mkdir(exist_ok=True)
    for name in NAMES:
        scenes = {scene.__name__: _record(name, scene) for scene in (story.teach, story.visit, story.delegate)}
        (FOLDER / f"{name}.json").write_text(json.dumps(scenes, indent=1, ensure_ascii=False) + "\n")

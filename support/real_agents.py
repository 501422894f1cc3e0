"""Runs the real agents, as `make test-agents` has installed them, under a temporary HOME and against a mock model."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.mock_model import MockModel

PROGRAMS = os.environ.get("AGENT_PROGRAMS")
NAMES = ("claude", "codex", "gemini", "copilot", "opencode")


def shell(name, command):
    """The model's step that has an agent run a command."""
    tools = {"claude": "Bash", "gemini": "run_shell_command", "copilot": "bash", "opencode": "bash"}
    if name == "codex":
        return "exec_command", {"cmd": command, "login": False}
    return tools[name], {"command": command, "description": "Run it"}


def _claude(_, url, prompt):
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return ["-p", prompt, "--allowedTools", "Bash", "Edit", "Read", "Agent", "mcp__cortex"], variables


def _codex(_, url, prompt):
    provider = f'model_providers.mock={{name="mock",base_url="{url}/v1",wire_api="responses"}}'
    settings = (provider, 'model_provider="mock"', "analytics.enabled=false", "features.plugins=false")
    options = ["--dangerously-bypass-hook-trust", *(word for setting in settings for word in ("-c", setting))]
    return ["exec", *options, "-c", 'sandbox_mode="danger-full-access"', prompt], {}


def _gemini(home, url, prompt):
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    if not (path := home / ".gemini" / "settings.json").exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text("{}")
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    variables = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["-m", "gemini-2.5-pro", "--yolo", "-p", prompt], variables


def _copilot(_, url, prompt):
    variables = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "mock", "COPILOT_OFFLINE": "true"}
    return ["--allow-all-tools", "--no-auto-update", "-p", prompt], variables


def _opencode(_, url, prompt):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {"mock": {}}}
    settings = {"provider": {"mock": provider}, "model": "mock/mock", "autoupdate": False}
    variables = {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), "OPENCODE_DISABLE_MODELS_FETCH": "1"}
    # It would fetch the types of its plugin interface from npm, which a plugin in plain JavaScript does not need.
    return ["run", prompt], variables | {"npm_config_offline": "true"}


_COMMANDS = {"claude": _claude, "codex": _codex, "gemini": _gemini, "copilot": _copilot, "opencode": _opencode}


@dataclass
class RealAgents:
    home: Path
    model: MockModel

    def program(self, name, *arguments, folder=None, **variables):
        environment = {"HOME": str(self.home), "PATH": os.environ["PATH"], "CORTEX_HOOK_SECONDS": "4", **variables}
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 180}
        done = subprocess.run([Path(PROGRAMS, name), *arguments], cwd=folder or self.home, env=environment, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def converse(self, name, folder, prompt, *script, options=(), is_resumed=False, **variables):
        """Runs one conversation, with a person behind it, and returns each request that the model received."""
        self.model.script, self.model.received = list(script), []
        arguments, own = _COMMANDS[name](self.home, self.model.url, prompt)
        if is_resumed and name == "codex":
            arguments[-1:-1] = ["resume", "--last"]
        elif is_resumed:
            arguments += ["--resume", "latest"] if name == "gemini" else ["--continue"]
        self.program(name, *arguments, *options, folder=folder, **{"CORTEX_ATTENDED": "1", **own, **variables})
        return self.model.received

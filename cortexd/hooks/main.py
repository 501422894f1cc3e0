"""Hands an agent's event to the daemon, and prints what the agent should be told. It always exits with 0."""

import _signal  # type: ignore[import-not-found]  # `signal` spends milliseconds on its enums
import os
import sys
import time

from cortexd import agents
from cortexd.agents import environment, records
from cortexd.agents.base import Agent
from cortexd.agents.fields import Record, is_headless, record_in
from cortexd.client import quick_call
from cortexd.common import quick_json, tallies, team_link, uninstalled
from cortexd.common.instance import may_autostart, read_record
from cortexd.common.limits import MAX_EVENT_BYTES
from cortexd.common.paths import PalacePaths
from cortexd.common.version import __version__, is_older
from cortexd.hooks import REFUSED_FOR_GOOD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_DEADLINE_SECONDS = 2.5
_TIME_IS_UP = (_signal.SIGALRM, _signal.SIGTERM)
_SECONDS_ALONE = 600
_WAITING_SHARE = 0.6
"""The share of the deadline to wait for the daemon. The rest is for queueing an event that got no answer."""


def main(name: str = agents.DEFAULT, *, always_json: bool = False, is_plugin: bool = False) -> "NoReturn":
    """Runs the hook. Any exit status but 0, and any output but the reply, would disturb the agent."""
    began, deadline, reply = time.time(), _deadline(), {}
    try:
        if name not in agents.NAMES:
            os.write(2, f"cortex hook: --agent takes one of {', '.join(agents.NAMES)}.\n".encode())
        elif os.isatty(0):
            os.write(2, b"cortex hook reads an agent's event on stdin. `cortex setup` installs it.\n")
        else:
            always_json |= agents.named(name).needs_json
            for number in _TIME_IS_UP:
                _signal.signal(number, lambda *_: _go_on_alone(always_json=always_json))
            _signal.setitimer(_signal.ITIMER_REAL, deadline)
            reply = _reply(agents.named(name), began, deadline, is_plugin=is_plugin)
    finally:
        _leave(reply, always_json=always_json)


def _go_on_alone(*, always_json: bool) -> None:
    """Lets the agent go when time is up, while a child finishes with the event: a busy machine must not lose it."""
    if os.fork():
        _leave({}, always_json=always_json)
    for number in _TIME_IS_UP:
        _signal.signal(number, _signal.SIG_DFL)
    _signal.alarm(_SECONDS_ALONE)
    os.setsid()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):  # the agent waits for whoever holds these
        os.dup2(nowhere, stream)


def _leave(reply: Record, *, always_json: bool) -> "NoReturn":
    try:
        for number in _TIME_IS_UP:
            _signal.signal(number, lambda *_: os._exit(0))
        if reply or always_json:
            sys.stdout.buffer.write(quick_json.dumps(reply) + b"\n")
            sys.stdout.buffer.flush()
    finally:
        os._exit(0)


def _deadline() -> float:
    try:
        seconds = float(os.environ.get("CORTEX_HOOK_SECONDS", ""))
    except ValueError:
        return _DEADLINE_SECONDS
    return seconds if 0 < seconds <= 600 else _DEADLINE_SECONDS


def _event() -> Record:
    try:
        return record_in(quick_json.loads(sys.stdin.buffer.read(MAX_EVENT_BYTES)))
    except (ValueError, RecursionError):
        return {}


def _reply(called_as: Agent, began: float, deadline: float, *, is_plugin: bool) -> Record:
    paths, raw = PalacePaths(), _event()
    if raw.get(records.PROBE):
        return {records.PROBE: __version__, "home": paths.data}
    agent = agents.named(called_as.sender_of(raw))
    # A plugin's hook, and one that another agent has borrowed, give way to the hook that setup installed.
    if uninstalled.is_marked(paths) or ((is_plugin or agent is not called_as) and agent.has_our_hooks()):
        return {}
    events = records.of(agent, raw, is_attended=environment.is_set(environment.ATTENDED))
    if events is None:
        tallies.add(paths, tallies.skipped_events(agent.name))
    reply: Record = {}
    texts = []  # a patch is one event for each of its files
    for event in events or ():
        _mark(paths, event)
        if not environment.is_set(environment.DISABLED):
            answer = _answer(paths, event, began, deadline)
            tallies.touch(paths, tallies.heard(agent.name))
            if text := str(answer.get("text", "")):
                texts.append(text)
                reply = agent.denial(text) if answer.get("deny") else agent.reply(raw, "\n".join(texts))
    return reply


def _mark(paths: PalacePaths, event: Record) -> None:
    """Leaves word for mining of what only a hook can know about its conversation."""
    conversation = event[records.CONVERSATION]
    for variable in filter(environment.is_set, (environment.DISABLED, environment.ATTENDED)):
        environment.mark(paths, variable, conversation)
    if records.moment_of(event) in ("start", "prompt") and not records.agent_of(event).records_headless_runs:
        change = environment.mark if is_headless(event.get("entrypoint")) else environment.unmark
        change(paths, environment.HEADLESS, conversation)


def _answer(paths: PalacePaths, event: Record, began: float, deadline: float) -> Record:
    share = _WAITING_SHARE / 2 if records.moment_of(event) == "end" else _WAITING_SHARE  # agents allow less there
    event_id, until = os.urandom(8).hex(), began + deadline * share
    if link := team_link.read(paths):
        from cortexd.hooks.remote import Delivery

        return Delivery(paths, link, event, event_id, until).answer()
    return _from_our_daemon(paths, event, event_id, began, until)


def _from_our_daemon(
    paths: PalacePaths, event: dict[str, object], event_id: str, began: float, until: float
) -> dict[str, object]:
    may_start, record = may_autostart(), read_record(paths)
    try:
        if not record or (may_start and is_older(record["version"])):
            raise ConnectionRefusedError
        refusals = () if records.moment_of(event) == "call" else REFUSED_FOR_GOOD
        return _ask(record["socket"], {"event": event, "id": event_id, "until": until}, until, refusals)
    except (OSError, ValueError) as error:
        from cortexd.hooks.fallback import keep_for_later

        is_down = isinstance(error, ConnectionError | FileNotFoundError | ValueError)
        keep_for_later(paths, event, event_id, began, start_daemon=may_start and is_down)
        return {}


def _ask(path: str, params: dict[str, object], until: float, refusals: tuple[str, ...]) -> dict[str, object]:
    """Sends the event, and returns the answer. Raises for any error but these refusals."""
    reply = quick_call.call(path, "hook", params, until)
    if "error" in reply and reply["error"]["data"]["reason"] not in refusals:
        raise OSError(reply["error"]["message"])
    return dict(reply.get("result", {}))

"""Hands an agent's event to the daemon, and prints what the agent should be told. It always exits with 0."""

import _signal  # type: ignore[import-not-found]  # `signal` spends milliseconds on its enums
import os
import sys
import time

from cortexd import agents
from cortexd.agents import environment
from cortexd.agents.base import Hooks
from cortexd.client import quick_call
from cortexd.common import quick_json, team_link, uninstalled
from cortexd.common.instance import may_autostart, read_record
from cortexd.common.limits import MAX_EVENT_BYTES
from cortexd.common.paths import PalacePaths
from cortexd.common.version import is_older
from cortexd.hooks import REFUSED_FOR_GOOD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_DEADLINE_SECONDS = 2.5
_WAITING_SHARE = 0.6
"""The share of the deadline to wait for the daemon. The rest is for queueing an event that got no answer."""


def main(*, always_json: bool = False) -> "NoReturn":
    """Runs the hook. Any exit status but 0, and any output but the reply, would disturb the agent."""
    began, deadline = time.time(), _deadline()
    try:
        _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))
        _signal.setitimer(_signal.ITIMER_REAL, deadline)
        reply = _reply(began, deadline)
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


def _reply(began: float, deadline: float) -> dict[str, object]:
    if os.isatty(0):
        os.write(2, b"cortex hook reads an agent's event on stdin. `cortex setup` installs it.\n")
        return {}
    hooks, paths, event_id = agents.default_hooks(), PalacePaths(), os.urandom(8).hex()
    try:
        raw = quick_json.loads(sys.stdin.buffer.read(MAX_EVENT_BYTES))
    except (ValueError, RecursionError):
        return {}
    event = hooks.trim(raw, is_attended=environment.is_set(environment.ATTENDED))
    if not event or uninstalled.is_marked(paths):
        return {}
    for variable in filter(environment.is_set, (environment.DISABLED, environment.ATTENDED)):
        environment.mark(paths, variable, str(event[hooks.conversation_field]))
    if environment.is_set(environment.DISABLED):
        return {}
    until = began + deadline * _WAITING_SHARE * hooks.share_of_deadline(event)
    if link := team_link.read(paths):
        from cortexd.hooks.remote import Delivery

        answer = Delivery(paths, link, hooks, event, event_id, until).answer()
    else:
        answer = _from_our_daemon(paths, hooks, event, event_id, began, until)
    if not (text := str(answer.get("text", ""))):
        return {}
    return hooks.denial(text) if answer.get("deny") else hooks.reply(event, text)


def _from_our_daemon(
    paths: PalacePaths, hooks: Hooks, event: dict[str, object], event_id: str, began: float, until: float
) -> dict[str, object]:
    may_start, record = may_autostart(), read_record(paths)
    try:
        if not record or (may_start and is_older(record["version"])):
            raise ConnectionRefusedError
        refusals = () if hooks.is_before_a_call(event) else REFUSED_FOR_GOOD
        return _ask(record["socket"], {"event": event, "id": event_id, "until": until}, until, refusals)
    except (OSError, ValueError) as error:
        from cortexd.hooks.fallback import keep_for_later

        is_down = isinstance(error, ConnectionError | FileNotFoundError | ValueError)
        keep_for_later(paths, hooks, event, event_id, began, start_daemon=may_start and is_down)
        return {}


def _ask(path: str, params: dict[str, object], until: float, refusals: tuple[str, ...]) -> dict[str, object]:
    """Sends the event, and returns the answer. Raises for any error but these refusals."""
    reply = quick_call.call(path, "hook", params, until)
    if "error" in reply and reply["error"]["data"]["reason"] not in refusals:
        raise OSError(reply["error"]["message"])
    return dict(reply.get("result", {}))

"""What a daemon starts in addition when it serves a team."""

from functools import partial

from cortexd.daemon import open_files
from cortexd.daemon.dispatch import Dispatcher, Invoke
from cortexd.daemon.services import Services
from cortexd.daemon.team import gateway
from cortexd.daemon.team.app import App
from cortexd.daemon.team.listener import TeamListener
from cortexd.daemon.team.roster import OWNER
from cortexd.daemon.team.team import TeamService

_OPEN_FILES = (65_536, 10_240)
"""The limits on open files to try. The second is the most that macOS grants."""


class Hosting:
    def __init__(self, owner: Services) -> None:
        open_files.allow(*_OPEN_FILES)
        self.listener = TeamListener(owner.settings.team)
        self.team = TeamService(owner)
        self.team.on_reload = self.listener.read_certificate
        self.invoke_as_owner: Invoke = partial(gateway.invoke, self.team, OWNER)

    def start(self, dispatcher: Dispatcher, grace_seconds: int) -> None:
        self.team.start()
        self.listener.start(App(self.team, dispatcher), grace_seconds)

import os
import stat
from pathlib import Path

import pytest

from cortexd import Client
from support.agent import BARE_PATH
from support.harness import BIN, Cortex, write


class User(Cortex):
    """Has a home of its own, and a palace outside it. No daemon starts unless a test asks for one."""

    def __init__(self, folder):
        self.files, self.tools = folder / "home", folder / "tools"
        self.files.mkdir()
        super().__init__(folder / "palace", HOME=str(self.files), PATH=f"{self.tools}:{BARE_PATH}")
        self.environment["CORTEX_AUTOSTART"] = "0"
        self.manager("systemctl")
        self.manager("launchctl")

    def manager(self, name, script=""):
        """Stands in for a service manager, and notes what it is asked."""
        write(self.tools / name, f'#!/bin/sh\necho "$@" >> "$0.asked"\n{script}\n').chmod(0o755)

    def asked(self, name):
        return (self.tools / f"{name}.asked").read_text().splitlines()

    def install_in(self, folder):
        """As if the package were installed there."""
        for name in ("cortex", "cortexd"):
            write(folder / name, (BIN / name).read_bytes()).chmod(0o755)
        self.programs = folder

    def move_to(self, palace):
        self.home, self.client = palace, Client(palace, autostart=False)
        self.environment["CORTEX_HOME"] = str(palace)

    def setup(self, *agents, service="none", **options):
        named = [word for agent in agents or ["none"] for word in ("--agent", agent)]
        return self.json("setup", *named, "--service", service, "--yes", **options)

    def snapshot(self):
        def state(path):
            content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            return stat.S_IMODE(path.lstat().st_mode), content

        return {path: state(path) for path in Path(self.files).rglob("*")}


@pytest.fixture
def user(tmp_path, model_folder):
    with User(tmp_path) as user:
        yield user


@pytest.fixture(params=["a b 100%s é", 'it\'s "q" \\%n\\ `id` & <x>;=#'], ids=["spaces", "quotes"])
def odd_paths(request, user, tmp_path):
    """The programs and the palace lie in a folder whose name is syntax to someone."""
    user.install_in(folder := tmp_path / request.param)
    user.move_to(folder / "palace")
    return folder

import uuid

import pytest

from support.agent import Conversation, set_up
from support.harness import git

PATIENT = {"CORTEX_HOOK_SECONDS": "300"}  # so that a busy machine costs no answer


@pytest.fixture
def unattended(tmp_path, model_folder):
    """Set up, with no daemon, and none that starts by itself."""
    with set_up(tmp_path / "home", CORTEX_AUTOSTART="0", **PATIENT) as cortex:
        yield cortex


@pytest.fixture(scope="module")
def connected(tmp_path_factory, model_folder):
    """One daemon for a module. Each test has a project of its own."""
    with set_up(tmp_path_factory.mktemp("home"), **PATIENT) as cortex:
        cortex.settle()
        yield cortex


@pytest.fixture
def shop(tmp_path):
    git(folder := tmp_path / f"shop-{uuid.uuid4().hex[:8]}", "init")
    return folder


@pytest.fixture
def chat(connected, shop):
    return Conversation(connected, shop)

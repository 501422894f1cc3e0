import uuid

import pytest

from cortexd import agents
from support import agent_story as story
from support.agent import set_up


@pytest.fixture(scope="module")
def connected(tmp_path_factory, model_folder):
    """One daemon for a module, with every agent connected. Each test has a project of its own."""
    with set_up(tmp_path_factory.mktemp("user") / "home", *agents.NAMES, CORTEX_HOOK_SECONDS="300") as cortex:
        cortex.settle()
        yield cortex


@pytest.fixture
def shop(tmp_path):
    return story.project(tmp_path / f"shop-{uuid.uuid4().hex[:8]}")

import pytest

from support.agent import set_up
from support.mock_model import MockModel
from support.real_agents import NAMES, PROGRAMS, RealAgents


@pytest.fixture
def agents(tmp_path):
    if not PROGRAMS:
        pytest.skip("`make test-agents` installs the agents and runs this")
    (tmp_path / "home").mkdir()
    with MockModel() as model:
        yield RealAgents(tmp_path / "home", model)


@pytest.fixture
def cortex(agents, model_folder):
    with set_up(agents.home, *NAMES) as cortex:
        yield cortex

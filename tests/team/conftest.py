import pytest

from support.teams import Host


@pytest.fixture
def host(tmp_path, model_folder):
    """A team of this test's own, for tests that stop, break or roll it back."""
    with Host(tmp_path) as host:
        yield host

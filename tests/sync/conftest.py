import pytest

from support.machines import scratch_machines


@pytest.fixture
def machines():
    with scratch_machines() as machines:
        yield machines


@pytest.fixture
def pair(machines):
    return machines.connected("laptop", "desktop")

"""Promise: a clock that jumps either way prunes and decays nothing, and time that passes still does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.common.dates import DAY
from cortexd.common.settings import RetentionSettings, Settings
from support.in_process import Clock, add, history, pass_days, run_dmn, scratch_palace


def night(palace):
    for job in ("prune", "decay"):
        assert run_dmn(palace, job)[job]["ok"]


@pytest.mark.parametrize("days", [365, -365, 3650])
def test_a_jump_and_its_correction_cost_nothing(palace, client, clock, days):
    palace.configure(Settings(backups=RetentionSettings(keep_last=1)))
    for step in (DAY, DAY, days * DAY, -days * DAY):
        add(palace, f"Written at {clock.now}.")
        night(palace)
        backups = set(palace.backups.ids())
        clock.now += step
        night(palace)
        assert backups <= set(palace.backups.ids())
        assert client.memory_decay(days=30)["memories"] == []
    assert [drawer["faded"] for drawer in map(client.get, (one["id"] for one in client.list()["results"]))] == [
        False
    ] * 4
    assert [operation["kind"] for operation in history(palace)] == ["add"] * 4


def test_time_goes_on_counting_after_a_jump(palace, client, clock):
    add(palace, "Never used.")
    pass_days(palace, clock, 100)
    clock.now += 1000 * DAY
    pass_days(palace, clock, 70)
    night(palace)
    assert client.list()["total"] == 1
    pass_days(palace, clock, 15)
    night(palace)
    assert client.list()["total"] == 0


@given(
    st.lists(st.tuples(st.sampled_from([0, 0, 0, 400, -400, 20, -3]), st.integers(0, 3)), max_size=25),
    st.integers(1, 9),
)
def test_nothing_counts_as_older_than_it_is(steps, days):
    clock, lived, written = Clock(), 0, []
    with scratch_palace(clock) as (palace, _):
        for jump, passing in steps:
            clock.now += jump * DAY
            pass_days(palace, clock, passing)
            written.append((clock.now, lived := lived + passing))
        assert all(lived - then >= days for stamp, then in written if stamp < palace.store.days_ago(days))

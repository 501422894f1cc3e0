"""Promise: background work waits for a search, and is never stopped by searches."""

from concurrent.futures import ThreadPoolExecutor, wait

from cortexd.search import priority
from cortexd.search.priority import SearchPriority


def test_work_waits_until_the_search_is_over(monkeypatch):
    monkeypatch.setattr(priority, "_LONGEST_WAIT_SECONDS", 300)
    gate = SearchPriority()
    gate.yield_to_searches()
    with ThreadPoolExecutor() as pool:
        with gate.searching():
            work = pool.submit(gate.yield_to_searches)
            assert not wait([work], 0.1).done
        assert wait([work], 100).done


def test_work_goes_on_beside_a_search_that_never_ends(monkeypatch):
    monkeypatch.setattr(priority, "_LONGEST_WAIT_SECONDS", 0.1)
    gate = SearchPriority()
    with gate.searching(), ThreadPoolExecutor() as pool:
        assert wait([pool.submit(lambda: [gate.yield_to_searches() for _ in range(5000)])], 100).done

"""Is work that is spread over threads the same as work done in one?"""

import threading
import time

import pytest

from scova.search import spreading


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(spreading, "usable_cores", lambda: 4)


def test_heavy_items_are_worked_on_side_by_side_and_keep_their_order():
    three_at_once = threading.Barrier(3, timeout=30)

    def work(items):
        results = []
        for item in items:
            time.sleep(0.002)
            if item in (1, 2, 3):
                three_at_once.wait()
            results += [item] * (item % 3)
        return results

    assert spreading.spread(work, range(9)) == [1, 2, 2, 4, 5, 5, 7, 8, 8]


def test_light_items_are_one_run(monkeypatch):
    monkeypatch.setattr(spreading, "HEAVY_SECONDS", 60)
    assert spreading.spread(lambda items: [list(items)], range(5)) == [[0, 1, 2, 3, 4]]


@pytest.mark.parametrize("in_caller", [False, True])
def test_an_error_in_any_thread_reaches_the_caller_and_stops_the_rest(in_caller):
    caller, done = threading.current_thread(), []

    def work(items):
        for item in items:
            if item and (threading.current_thread() is caller) == in_caller:
                raise TimeoutError
            time.sleep(0.01)
            done.append(item)
        return []

    with pytest.raises(TimeoutError):
        spreading.spread(work, range(10_000))
    assert len(done) < 9000

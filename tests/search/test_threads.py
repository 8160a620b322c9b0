"""Is work that is spread over threads the same as work done in one?"""

import itertools
import threading
from types import SimpleNamespace

import pytest

from scova.search import threads


@pytest.fixture
def each_item_takes(monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 4)

    def set_clock(seconds):
        monkeypatch.setattr(threads, "time", SimpleNamespace(thread_time=itertools.count(0, seconds).__next__))

    return set_clock


def test_heavy_items_are_worked_on_side_by_side_and_keep_their_order(each_item_takes):
    each_item_takes(1)
    three_at_once = threading.Barrier(3, timeout=30)

    def work(items):
        results = []
        for item in items:
            if item in (1, 2, 3):
                three_at_once.wait()
            results += [item] * (item % 3)
        return results

    assert threads.spread(work, range(9)) == [1, 2, 2, 4, 5, 5, 7, 8, 8]


@pytest.mark.parametrize(("seconds", "count"), [(0.0001, 1000), (0.001, 3)])
def test_light_items_or_a_few_heavy_ones_are_one_run(each_item_takes, seconds, count):
    each_item_takes(seconds)
    assert threads.spread(lambda items: [list(items)], range(count)) == [list(range(count))]


@pytest.mark.parametrize("in_caller", [False, True])
def test_an_error_in_any_thread_reaches_the_caller(each_item_takes, in_caller):
    each_item_takes(1)
    caller, four_at_once = threading.current_thread(), threading.Barrier(4, timeout=30)

    def work(items):
        for item in items:
            if item:
                four_at_once.wait()
                if (threading.current_thread() is caller) == in_caller:
                    raise TimeoutError
        return []

    with pytest.raises(TimeoutError):
        threads.spread(work, range(5))

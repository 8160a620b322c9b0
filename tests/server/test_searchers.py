"""What happens to queries that line up at a worker with a slow or fatal one?"""

import asyncio
import sys

import psutil
import pytest

from scova.cores import usable_cores
from scova.server.workers.calls import UnavailableError
from scova.server.workers.searchers import Searchers
from scova.server.workers.turns import MAX_WAITING

ENDLESS = ("time:sleep", 3600)


def with_searchers(work, seconds=60, count=2):
    async def main():
        async with Searchers(count, seconds, ("builtins:abs", 0)) as searchers:
            await searchers.ready()
            await asyncio.wait_for(work(searchers), 60)

    before = set(psutil.Process().children())
    asyncio.run(main())
    assert set(psutil.Process().children()) <= before


def test_a_slow_query_holds_up_none_before_or_after_it():
    async def work(searchers):
        before = [searchers.ask("builtins:str", number) for number in range(3)]
        slow = searchers.ask("builtins:sum", range(10**15))  # it holds the GIL, so no thread there could step in
        after = [searchers.ask("builtins:str", number) for number in range(3, 50)]
        assert await asyncio.gather(*before, *after) == [str(number) for number in range(50)]
        assert not slow.done()

    with_searchers(work, seconds=3600)


def test_a_query_that_was_given_to_another_worker_does_not_run_twice(tmp_path):
    async def work(searchers):
        slow = searchers.ask("time:sleep", 1)
        notes = [searchers.ask("builtins:exec", f"open({str(log)!r}, 'a').write('{it}')") for it in range(6)]
        await asyncio.gather(slow, *notes)
        await asyncio.gather(*(searchers.ask("time:sleep", 0.1) for _ in range(2)))

    log = tmp_path / "log"
    with_searchers(work)
    assert sorted(log.read_text()) == list("012345")


def test_each_query_gets_its_own_outcome_whatever_the_others_do():
    async def work(searchers):
        number = "builtins:int"
        calls = [
            (number, "1"),
            ("time:sleep", 0.2),
            (number, "x"),
            (number, "4"),
            ("os:_exit", 9),
            *[(number, "6")] * 15,
        ]
        outcomes = await asyncio.gather(*(searchers.ask(*call) for call in calls), return_exceptions=True)
        kinds = [type(it) if isinstance(it, Exception) else it for it in outcomes]
        assert kinds == [1, None, ValueError, 4, UnavailableError, *[6] * 15]
        assert await searchers.ask("builtins:bytes", 3 << 20) == bytes(3 << 20)

    with_searchers(work)


def test_workers_that_are_all_stuck_are_replaced():
    async def work(searchers):
        stuck = [searchers.ask(*ENDLESS) for _ in range(2)]
        assert await searchers.ask("builtins:abs", -1) == 1
        for outcome in await asyncio.gather(*stuck, return_exceptions=True):
            assert "stopped after 0.5 seconds" in str(outcome)

    with_searchers(work, seconds=0.5)


def test_slow_queries_that_nobody_waits_for_make_way():
    async def work(searchers):
        is_waiting = True
        left = [searchers.ask(*ENDLESS, lambda: is_waiting) for _ in range(5)]
        await asyncio.sleep(0)
        is_waiting = False
        wanted = searchers.ask(*ENDLESS)
        assert await searchers.ask("builtins:abs", -1) == 1
        assert all("nobody was waiting" in str(it.exception()) for it in left) and not wanted.done()

    with_searchers(work, seconds=3600)


def test_when_no_worker_can_be_started_queries_fail_until_one_can(monkeypatch, tmp_path):
    async def work(searchers):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "executable", str(tmp_path / "missing"))
            outcomes = await asyncio.gather(*(searchers.ask("os:_exit", 1) for _ in range(4)), return_exceptions=True)
            assert [type(it) for it in outcomes] == [UnavailableError] * 4
        assert await searchers.ask("builtins:abs", -1) == 1

    with_searchers(work)


def test_a_flood_is_refused_at_once():
    async def work(searchers):
        accepted = [searchers.ask("builtins:abs", -1) for _ in range(MAX_WAITING)]
        with pytest.raises(UnavailableError, match="too many"):
            searchers.ask("builtins:abs", -1)
        assert sum(await asyncio.gather(*accepted)) == MAX_WAITING

    with_searchers(work)


@pytest.mark.parametrize(("count", "greedy"), [(2, "a"), (3, "a"), (3, "ab")])
def test_clients_with_many_slow_queries_leave_a_worker_for_the_others(count, greedy):
    async def work(searchers):
        slow = [searchers.ask(*ENDLESS, client=client) for client in greedy for _ in range(12)]
        for number in range(30):
            assert await searchers.ask("time:sleep", 0.01, client=f"visitor {number}") is None
        assert not any(it.done() for it in slow)

    with_searchers(work, seconds=3600, count=count)


@pytest.mark.parametrize("count", [2, 3])
def test_one_slow_query_does_not_hold_up_its_own_address(count):
    async def work(searchers):
        slow = searchers.ask(*ENDLESS, client="campus")
        assert sum(await asyncio.gather(*(searchers.ask("builtins:abs", -1, client="campus") for _ in range(50)))) == 50
        assert not slow.done()

    with_searchers(work, seconds=3600, count=count)


def test_quick_queries_from_one_address_use_every_core():
    async def work(searchers):
        used = set()
        while len(used) < min(usable_cores(), 2):  # of one round, once the second worker is up
            used = set(
                await asyncio.gather(
                    *(searchers.ask("builtins:eval", "__import__('os').getpid()", client="campus") for _ in range(16))
                )
            )

    with_searchers(work)


def test_queries_behind_the_slow_ones_of_their_address_are_turned_away_in_time():
    async def work(searchers):
        outcomes = await asyncio.gather(
            *(searchers.ask(*ENDLESS, client="a") for _ in range(200)), return_exceptions=True
        )
        assert {type(it) for it in outcomes} == {UnavailableError} and "from your address" in str(outcomes[-1])

    with_searchers(work, seconds=1)


def test_a_flood_from_one_address_neither_shuts_out_nor_goes_before_another():
    async def work(searchers):
        flood = [searchers.ask("time:sleep", 0.02, client="a") for _ in range(MAX_WAITING)]
        assert await searchers.ask("builtins:abs", -1, client="b") == 1
        assert "too many" in str(flood[-1].exception()) and not flood[MAX_WAITING // 2].done()

    with_searchers(work)

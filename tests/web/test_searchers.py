"""What happens to queries that travel to a worker together with a slow or fatal one?"""

import asyncio
import os
import time

import pytest

from scova.web.searchers import MAX_WAITING, Searchers, UnavailableError


def with_searchers(work, seconds=60):
    async def main():
        searchers = Searchers(2, seconds)
        try:
            await searchers.warm_up(abs, 0, 2)
            await work(searchers)
        finally:
            await searchers.close()

    asyncio.run(main())


def test_a_slow_query_holds_up_none_before_or_after_it():
    async def work(searchers):
        before = [searchers.ask(str, number) for number in range(3)]
        slow = searchers.ask(time.sleep, 3600)
        after = [searchers.ask(str, number) for number in range(3, 50)]
        assert await asyncio.gather(*before, *after) == [str(number) for number in range(50)]
        assert not slow.done()

    with_searchers(work)


def test_each_query_gets_its_own_outcome_whatever_the_others_do():
    async def work(searchers):
        calls = [(int, "1"), (time.sleep, 0.2), (int, "x"), (int, "4"), (os._exit, 9), *[(int, "6")] * 15]
        outcomes = await asyncio.gather(*(searchers.ask(*call) for call in calls), return_exceptions=True)
        kinds = [type(it) if isinstance(it, Exception) else it for it in outcomes]
        assert kinds == [1, None, ValueError, 4, UnavailableError, *[6] * 15]

    with_searchers(work)


def test_a_flood_is_refused_at_once():
    async def work(searchers):
        accepted = [searchers.ask(abs, -1) for _ in range(MAX_WAITING)]
        with pytest.raises(UnavailableError, match="too many"):
            searchers.ask(abs, -1)
        assert sum(await asyncio.gather(*accepted)) == MAX_WAITING

    with_searchers(work)

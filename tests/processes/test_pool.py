"""Does a pool of workers go on answering, whatever becomes of single calls?"""

import asyncio
import os
import time

import pytest

from scova.processes.workers import WorkerDiedError, Workers, WorkerTimeoutError


async def outcomes(workers, *calls):
    return await asyncio.gather(*(workers.run(*call) for call in calls), return_exceptions=True)


def test_calls_that_wait_behind_a_death_are_answered():
    with Workers(2) as workers:
        first, second, *rest = asyncio.run(outcomes(workers, (os._exit, 3), (os._exit, 4), *[(abs, -7)] * 5))
    assert isinstance(first, WorkerDiedError) and isinstance(second, WorkerDiedError)
    assert rest == [7] * 5


def test_a_time_limit_counts_only_the_call_itself():
    async def run(workers):
        slow = asyncio.create_task(workers.run(time.sleep, 600, seconds=0.05))
        behind = asyncio.create_task(workers.run(abs, -1, seconds=600))
        with pytest.raises(WorkerTimeoutError):
            await slow
        return await behind

    with Workers(1) as workers:
        assert asyncio.run(run(workers)) == 1


def test_cancelling_kills_the_running_call_and_drops_the_waiting_one(tmp_path):
    async def run(workers):
        pid = await workers.run(os.getpid)
        hanging = f"import time; open({str(tmp_path / 'began')!r}, 'w'); time.sleep(600)"
        calls = [asyncio.create_task(workers.run(*call)) for call in [(exec, hanging), (os.mkdir, tmp_path / "never")]]
        while not (tmp_path / "began").exists():
            await asyncio.sleep(0.01)
        for call in reversed(calls):
            call.cancel()
        await asyncio.wait(calls)
        return pid != await workers.run(os.getpid)

    with Workers(1) as workers:
        assert asyncio.run(run(workers))
    assert not (tmp_path / "never").exists()


def test_one_pool_serves_one_event_loop_after_another():
    with Workers(1) as workers:
        for _ in range(2):
            assert asyncio.run(outcomes(workers, (abs, -1), (abs, -2))) == [1, 2]


def test_calls_aside_leave_a_worker_free_only_while_it_is_reserved(tmp_path):
    def meet(own, other):
        return f"import os, time\nos.mkdir({str(own)!r})\nwhile not os.path.exists({str(other)!r}): time.sleep(0.01)"

    async def run(workers):
        first, second = tmp_path / "first", tmp_path / "second"
        with workers.reserved():
            both = asyncio.gather(
                *(workers.run_aside(exec, meet(*pair)) for pair in [(first, second), (second, first)])
            )
            while not first.exists():
                await asyncio.sleep(0.01)
            assert await asyncio.wait_for(workers.run(abs, -1), 60) == 1
            assert not second.exists()
        await asyncio.wait_for(both, 60)

    with Workers(2) as workers:
        asyncio.run(run(workers))

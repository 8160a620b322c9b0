"""Does a worker process answer, fail, report and end alike, however its parent waits for it?"""

import asyncio
import os
import random
import subprocess
import sys

import pytest

from scova.processes.by_name import call_by_name
from scova.processes.child import send_news
from scova.processes.messages import NEWS, RAISED, RETURNED, pack_call, pack_reply, take_replies
from scova.processes.parent import BlockingWorker, StreamingWorker


def blocking(*calls):
    worker = BlockingWorker()
    try:
        return [worker.call(pack_call(call)) for call in calls]
    finally:
        worker.close()


def streamed(*calls):
    """The replies, and how the process ended once it was asked to."""

    async def run():
        replies = []
        worker = StreamingWorker(replies.extend)
        await worker.connect()
        worker.send(calls)
        worker.ask_to_stop()
        return replies, await worker.ended

    return asyncio.run(run())


@pytest.mark.parametrize("ask", [blocking, lambda *calls: streamed(*calls)[0]], ids=["blocking", "streaming"])
def test_results_and_errors_come_back_in_order(ask):
    large = random.Random(1).randbytes(3 << 20)
    failed, *others = ask((int, ("tea",)), (print, ("noise",)), (bytes, (large,)), (call_by_name, ("math:gcd", 6, 9)))
    assert failed[0] == RAISED and isinstance(failed[1], ValueError) and "In a worker" in failed[1].__notes__[0]
    assert others == [(RETURNED, None), (RETURNED, large), (RETURNED, 3)]


@pytest.mark.parametrize("leave", [os._exit, sys.exit])
def test_a_death_is_told_with_its_status(leave):
    ((kind, error),) = blocking((leave, (7,)))
    assert kind == RAISED and "died (status 7)" in str(error)
    assert streamed((leave, (7,))) == ([], "a worker process died (status 7)")


def test_news_comes_before_the_result():
    assert streamed((send_news, ("half",)))[0] == [(NEWS, "half"), (RETURNED, None)]


def test_replies_may_arrive_in_any_pieces():
    dice = random.Random(2)
    sent = [(RETURNED, dice.randbytes(dice.randrange(40))) for _ in range(200)]
    stream, received, taken = b"".join(pack_reply(*reply) for reply in sent), bytearray(), []
    while stream:
        cut = dice.randint(1, 150)
        received += stream[:cut]
        stream = stream[cut:]
        taken += take_replies(received)
    assert (taken, received) == (sent, b"")


PARENT = """
import asyncio, os, sys
from scova.processes.parent import StreamingWorker

async def main():
    worker = StreamingWorker(lambda replies: os._exit(0))
    await worker.connect()
    worker.send([(exec, ("from scova.processes.child import *;" + sys.argv[1],))])
    await worker.ended

asyncio.run(main())
"""


@pytest.mark.skipif(os.name == "nt", reason="an orphan keeps its parent's id")
@pytest.mark.parametrize(
    ("call", "last_words"),
    [
        ("send_news(0); threading.Event().wait(30); os.write(2, b'outlived')", b""),
        # It tidies up for longer than an orphan is otherwise left alive.
        ("stop = stop_request(); send_news(0); stop.wait(); time.sleep(0.6); os.write(2, b'tidied')", b"tidied"),
    ],
    ids=["at once", "in good order"],
)
def test_a_worker_ends_with_its_parent(call, last_words):
    assert subprocess.run([sys.executable, "-c", PARENT, call], stderr=subprocess.PIPE).stderr == last_words

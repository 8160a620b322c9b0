"""What passes between a worker process and its parent?

A call is a pickled `(function, arguments)`. A reply is the length of its pickle, and then a pickled `(kind, value)`.
Each call gets any number of replies with `NEWS`, and then one that says what it `RETURNED` or `RAISED`.
"""

import pickle
from collections.abc import Callable
from functools import partial
from typing import IO, Any

RETURNED, RAISED, NEWS = range(3)

Call = tuple[Callable[..., object], tuple[object, ...]]
Reply = tuple[int, Any]

_LENGTH_BYTES = 8


pack_call: Callable[[Call], bytes] = partial(pickle.dumps, protocol=pickle.HIGHEST_PROTOCOL)
read_call: Callable[[IO[bytes]], Call] = pickle.load


def pack_reply(kind: int, value: object) -> bytes:
    pickled = pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL)
    return len(pickled).to_bytes(_LENGTH_BYTES) + pickled


def read_reply(stream: IO[bytes]) -> Reply:
    """Wait for the next one. Raises EOFError or UnpicklingError if the stream ends first."""
    reply: Reply = pickle.loads(stream.read(int.from_bytes(stream.read(_LENGTH_BYTES))))
    return reply


def take_replies(received: bytearray) -> list[Reply]:
    """Remove those that have arrived whole."""
    replies: list[Reply] = []
    while received and len(received) >= (end := _LENGTH_BYTES + int.from_bytes(received[:_LENGTH_BYTES])):
        replies.append(pickle.loads(received[_LENGTH_BYTES:end]))
        del received[:end]
    return replies

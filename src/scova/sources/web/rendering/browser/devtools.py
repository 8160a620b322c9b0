"""How are calls and events of the DevTools protocol exchanged with Chromium?

They are JSON, each ending in a zero byte, over the browser's pipes. Playwright would pass every one through a Node.js
process, which costs more than a small page does.
"""

import asyncio
import json
from collections.abc import Callable
from itertools import count
from typing import Any

import orjson

Json = dict[str, Any]
Listener = Callable[[str, Json], None]  # given an event's name and its parameters


class DevToolsError(Exception):
    """A call was refused, or the browser has gone."""


class DevTools(asyncio.Protocol):
    """`listeners` hear the events of each session. When the browser has gone, `ended` is set."""

    calls: asyncio.WriteTransport

    def __init__(self) -> None:
        self.listeners: dict[str, Listener] = {}
        self.ended = asyncio.Event()
        self._ids = count(1)
        self._waiting: dict[int, asyncio.Future[Json]] = {}
        self._unfinished: list[bytes] = []

    def send(self, session: str | None, method: str, **params: object) -> int:
        """A call whose answer does not matter."""
        message = {"id": (number := next(self._ids)), "method": method, "params": params}
        if not self.calls.is_closing():
            self.calls.write(orjson.dumps(message | {"sessionId": session} if session else message) + b"\0")
        return number

    async def call(self, session: str | None, method: str, **params: object) -> Json:
        if self.ended.is_set():
            raise DevToolsError("the browser has gone")
        number = self.send(session, method, **params)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            answer = await self._waiting[number]
        finally:
            del self._waiting[number]
        if "error" in answer:
            raise DevToolsError(answer["error"]["message"])
        return answer["result"]

    def data_received(self, data: bytes) -> None:
        *ends, rest = data.split(b"\0")
        for end in ends:
            text = b"".join([*self._unfinished, end])
            self._unfinished.clear()
            self._dispatch(_parsed(text))
        self._unfinished.append(rest)

    def connection_lost(self, error: Exception | None) -> None:
        self.ended.set()
        for listener in list(self.listeners.values()):
            listener("Inspector.detached", {})
        for number in self._waiting:
            self._dispatch({"id": number, "error": {"message": "the browser has gone"}})

    def _dispatch(self, message: Json) -> None:
        if "id" in message:
            if (future := self._waiting.get(message["id"])) and not future.done():
                future.set_result(message)
        elif listener := self.listeners.get(message.get("sessionId", "")):
            listener(message["method"], message.get("params", {}))


def _parsed(text: bytes) -> Json:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:  # A page's strings may hold half of a surrogate pair.
        lenient = json.loads(text.decode(errors="replace"))
        return json.loads(json.dumps(lenient, ensure_ascii=False).encode(errors="replace"))

"""How does the ordinary crawl run on a cluster? It is given these workers in place of its own processes."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING, Any, TypeVar

import dask
import distributed

from scova.cluster.machines import Machines
from scova.cluster.needs import Needs
from scova.cluster.steps.sender import Sender
from scova.cluster.steps.table import STEPS
from scova.errors import UsageError
from scova.processes.workers import Workers
from scova.sources.settings.source import Source

if TYPE_CHECKING:
    from scova.cluster.reach.browser import RemoteBrowser
    from scova.sources.trees.ftp.live.connection import Connection, Server
    from scova.sources.trees.shares.client import ShareClient
    from scova.sources.web.http.client import Client

Result = TypeVar("Result")

CONNECT_SECONDS = 10
# Or a client keeps its last thousand messages, of up to 1 MB each.
_NO_MESSAGE_LOG: dict[str, Any] = {"distributed.admin.low-level-log-length": 0}


class Cluster(Workers):
    """Runs the functions of `STEPS` on its machines. Any other may need the index's files, and goes to `local`."""

    is_cluster = True

    def __init__(self, machines: Machines, local: Workers) -> None:
        super().__init__(machines.threads)
        self._machines, self._local = machines, local
        self._sender = Sender(machines, local)

    def prepare(self, count: int, module: str = "") -> None:
        """Its machines have done so."""

    async def run(self, function: Callable[..., Result], *arguments: object, seconds: float | None = None) -> Result:
        self.count = self._machines.threads
        if not (send := STEPS.get(getattr(function, "__func__", function))):
            return await self._local.run(function, *arguments, seconds=seconds)
        arguments = (function.__self__, *arguments) if isinstance(function, MethodType) else arguments
        return await send(self._sender.within(seconds), *arguments)

    def web_client(self, source: Source, index: Path) -> "Client":
        from scova.cluster.reach.web import RemoteClient

        return RemoteClient(self._machines, source, index)

    def browser(self) -> "RemoteBrowser":
        from scova.cluster.reach.browser import RemoteBrowser

        return RemoteBrowser(self._machines)

    def share_client(self, kind: "type[ShareClient]", source: Source) -> "ShareClient":
        from scova.cluster.reach.shares import RemoteShare

        return RemoteShare(self._machines, kind, source)

    def ftp_connector(self, source: Source) -> "Callable[[Server], Connection]":
        from scova.cluster.reach.ftp import Connector

        return Connector(self._machines, source)


async def on_cluster(
    address: str, needs: Needs, local: Workers, work: Callable[[Workers], Awaitable[Result]]
) -> Result:
    """`work` starts once all workers are checked. If the cluster fails, it is cancelled, and UsageError raised."""
    client = await _connect(address)
    try:
        with client.as_current():  # An actor's handle finds its client so.
            machines = Machines(client, address, needs)

            async def checked_work() -> Result:
                await machines.start()
                return await work(Cluster(machines, local))

            try:
                return await _watched(checked_work(), machines)
            finally:
                await machines.close()
    finally:
        await client.close()


async def _watched(work: Awaitable[Result], machines: Machines) -> Result:
    working, watching = asyncio.ensure_future(work), asyncio.ensure_future(machines.watch())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            watching.result()
        return working.result()
    finally:
        for task in working, watching:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)


async def _connect(address: str) -> Any:
    connect: Any = distributed.Client
    try:
        with dask.config.set(_NO_MESSAGE_LOG):
            return await connect(address, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UsageError(
            f"cannot reach a Dask scheduler at {address} ({error}); check the address, and that `dask scheduler` runs"
        ) from error

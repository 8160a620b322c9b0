"""How does the server start, and stop in good order?"""

import asyncio
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from aiohttp import web
from aiohttp.http import HttpProcessingError

from scova.errors import SourceError, UsageError
from scova.server.api import operations
from scova.server.api.mcp import route as mcp
from scova.server.api.refresh import routes as refresh
from scova.server.console import routes as console
from scova.server.edge import edge
from scova.server.gate import GATE, Gate, check_routes
from scova.server.jobs.queue import QueuedJob
from scova.server.options import Options
from scova.server.pages import assets, sign_in
from scova.server.pages import routes as visitors
from scova.server.records.summaries import source_summaries
from scova.server.service import SERVICE, Service
from scova.server.workers.searchers import Searchers

MAX_REQUEST_LINE_BYTES = 64 << 10  # holds the longest query, percent-encoded
MAX_BODY_BYTES = 16 << 20
_SHUTDOWN_SECONDS = 5
_IDLE_SECONDS = 75  # a little over what nginx keeps an upstream connection for


async def serve(
    folder: Path,
    options: Options,
    secret: str,
    searchers: Searchers,
    first_crawl: QueuedJob | None,
    on_ready: Callable[[str], None],
    on_job_end: Callable[[QueuedJob], None],
) -> None:
    """Serve until SIGINT or SIGTERM, or until `first_crawl` fails and leaves nothing to search."""
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        try:
            loop.add_signal_handler(number, stopping.set)
        except NotImplementedError:  # Windows
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)

    def is_hopeless(job: QueuedJob) -> bool:
        return (
            job is first_crawl and bool(job.error) and not any(it.pages + it.files for it in source_summaries(folder))
        )

    def after_job(job: QueuedJob) -> None:
        with suppress(OSError):
            stopping.set() if is_hopeless(job) else on_job_end(job)

    service = Service(folder, options, searchers, after_job)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(service.close)
        runner = web.AppRunner(
            _application(service, secret),
            access_log=None,  # it would pair addresses with queries
            keepalive_timeout=_IDLE_SECONDS,
            shutdown_timeout=_SHUTDOWN_SECONDS,
            max_line_size=MAX_REQUEST_LINE_BYTES,
            max_field_size=MAX_REQUEST_LINE_BYTES,
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        url = await _listen(runner, options)
        await searchers.ready()
        _tune_process()
        service.jobs.resume(first_crawl)
        stack.callback(asyncio.create_task(service.keep_up()).cancel)
        stack.callback(asyncio.create_task(runner.app[GATE].try_provider()).cancel)
        with suppress(OSError):  # its output may be a file on a full disk
            on_ready(url)
        await stopping.wait()
    if first_crawl and is_hopeless(first_crawl):
        raise SourceError(first_crawl.error)


def _tune_process() -> None:
    gc.freeze()  # what is imported stays, so no collection need walk it
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        # With every core busy, each reply would otherwise wake this process and push a worker out in mid-query.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp logs each malformed request with its sender and a traceback. The sender was told; that is enough."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


def routes() -> list[web.RouteDef]:
    return [route for part in (visitors, sign_in, assets, operations, refresh, mcp, console) for route in part.routes()]


def _application(service: Service, secret: str) -> web.Application:
    app = web.Application(middlewares=[edge], client_max_size=MAX_BODY_BYTES)
    app[SERVICE], app[GATE] = service, Gate(service.folder, service.options, secret)
    app.add_routes(routes())
    check_routes(app)
    return app


async def _listen(runner: web.AppRunner, options: Options) -> str:
    """The address to open on this machine."""
    try:
        await web.TCPSite(runner, options.host, options.port, backlog=1024).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UsageError(
            f"cannot listen on {options.host} port {options.port}: {cause}; choose another --host or --port"
        ) from None
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
    return f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}/"

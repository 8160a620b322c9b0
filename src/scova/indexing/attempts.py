"""How is a reader run, so that a page that hangs or crashes it costs only itself?"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from scova.errors import ScovaError
from scova.indexing.fetched import Fetched, Unreadable
from scova.pages.documents.writer import ClosedDocument, NoDocument, UnpublishedDocument, UnreadableDocument
from scova.processes.workers import WorkerDiedError, Workers, WorkerTimeoutError

Result = TypeVar("Result")

MAX_READ_SECONDS = 120

# Several pages are stopped early, so that one that hangs does not cost the whole limit at each halving.
_BATCH_SHARE_OF_TIME = 0.1


class NoWorkersError(ScovaError):
    """Workers die before they read anything, so no page is to blame."""


async def read_alone(workers: Workers, reader: Callable[..., Result], *arguments: object) -> Result:
    """A worker that dies is replaced once, since the system may have killed it for another program's memory."""
    try:
        return await workers.run(reader, *arguments, seconds=MAX_READ_SECONDS)
    except WorkerTimeoutError:
        raise
    except WorkerDiedError:
        try:
            await workers.run(repr, reader)  # This only loads it.
        except WorkerDiedError as error:
            raise NoWorkersError(f"no page can be read, since {error}") from None
        return await workers.run(reader, *arguments, seconds=MAX_READ_SECONDS)


async def read_around_failures(
    workers: Workers, reader: Callable[..., Result], batch: Sequence[Fetched], *arguments: object
) -> list[tuple[Sequence[Fetched], Result | Unreadable]]:
    """Pieces of the batch in order, each with what `reader` made of it. A batch that fails is tried again in halves."""
    try:
        if len(batch) == 1:
            return [(batch, await read_alone(workers, reader, batch, *arguments))]
        return [(batch, await workers.run(reader, batch, *arguments, seconds=MAX_READ_SECONDS * _BATCH_SHARE_OF_TIME))]
    except NoWorkersError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.filename not in [it.body for it in batch]:
            raise  # The fault is with the index's disk, not with a page.
        if len(batch) == 1:
            return [(batch, unreadable(batch[0], error))]
    halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
    return [piece for half in halves for piece in await read_around_failures(workers, reader, half, *arguments)]


async def read_each(
    workers: Workers, reader: Callable[..., list[Result]], batch: Sequence[Fetched], *arguments: object
) -> list[Result | Unreadable]:
    """For a reader that gives one result for each page."""
    pieces = await read_around_failures(workers, reader, batch, *arguments)
    return [each for _, read in pieces for each in ([read] if isinstance(read, Unreadable) else read)]


def unreadable(fetched: Fetched, error: Exception) -> Unreadable:
    detail = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return Unreadable(
        fetched.url,
        detail,
        stopped_reader=isinstance(error, WorkerDiedError),
        closed=isinstance(error, ClosedDocument),
        noindex=isinstance(error, UnpublishedDocument),
        is_lasting=isinstance(error, UnreadableDocument),
        is_no_document=isinstance(error, NoDocument),
    )

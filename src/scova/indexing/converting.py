"""How are documents shared out among the workers that turn them into HTML?

Small ones travel together, since a trip to a worker costs more than reading one. A large PDF is read in shares.
"""

from collections.abc import Iterator, Sequence

from scova.indexing.attempts import NoWorkersError, read_alone, read_each, unreadable
from scova.indexing.fetched import Fetched, Unreadable
from scova.indexing.reading import convert_group, convert_share, with_html
from scova.pages.documents.kinds import PDF
from scova.pages.documents.writer import Share
from scova.processes.tasks import all_of
from scova.processes.workers import Workers

_GROUP_BYTES = 256 << 10
# The size alone sets the number of shares, so the text does not depend on the machine. It is a power of two.
_SHARE_BYTES = 1 << 20
_MAX_SHARES = 8


async def convert_all(workers: Workers, documents: Sequence[Fetched]) -> list[Fetched | Unreadable]:
    """The same documents in order, each with HTML for its body."""
    groups = await all_of(_convert(workers, group) for group in _groups(documents))
    return [converted for group in groups for converted in group]


async def _convert(workers: Workers, group: list[Fetched]) -> list[Fetched | Unreadable]:
    first = group[0]
    if first.media_type != PDF or first.size_bytes < _SHARE_BYTES:
        return await read_each(workers, convert_group, group)
    count = min(2 ** (first.size_bytes // _SHARE_BYTES).bit_length(), _MAX_SHARES)
    try:
        shares = await all_of(read_alone(workers, convert_share, first, Share(at, count)) for at in range(count))
        return [with_html(first, shares)]
    except NoWorkersError:
        raise
    except Exception as error:
        return [unreadable(first, error)]


def _groups(documents: Sequence[Fetched]) -> Iterator[list[Fetched]]:
    """A document that is too large for a group is one by itself."""
    group: list[Fetched] = []
    total = 0
    for document in documents:
        if group and total + document.size_bytes > _GROUP_BYTES:
            yield group
            group, total = [], 0
        group.append(document)
        total += document.size_bytes
    if group:
        yield group

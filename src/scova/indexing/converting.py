"""How are documents shared out among the workers that turn them into HTML?

Small ones travel together, since a trip to a worker costs more than reading one. A large PDF is read in shares.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from scova.indexing.attempts import NoWorkersError, read_alone, read_each, unreadable
from scova.indexing.fetched import Fetched, Unreadable
from scova.pages.documents.choice import ReadingChoice
from scova.pages.documents.findings import Findings
from scova.pages.documents.kinds import PDF, Kind, type_of
from scova.pages.documents.writer import WHOLE, Share, UnreadableDocument, check_length
from scova.processes.tasks import all_of
from scova.processes.workers import Workers

_GROUP_BYTES = 256 << 10
# The size alone sets the number of shares, so the text does not depend on the machine. It is a power of two.
_SHARE_BYTES = 1 << 20
_MAX_SHARES = 8


@dataclass(frozen=True)
class Conversion:
    """A source's say in it. `keep_scan` is as for `Findings`."""

    choice: ReadingChoice
    keep_scan: Callable[[bytes, str], str] | None = None

    def of_group(self, documents: Sequence[Fetched]) -> list[Fetched | Unreadable]:
        """A refusal is returned, since one that was raised would have the others read again."""
        converted: list[Fetched | Unreadable] = []
        for document in documents:
            try:
                converted.append(self.of_share(document, WHOLE))
            except UnreadableDocument as error:
                converted.append(unreadable(document, error))
        return converted

    def of_share(self, document: Fetched, share: Share) -> Fetched:
        """The same document with HTML for its body. Raises UnreadableDocument."""
        from scova.pages.documents.convert import to_html  # A site of pages alone never loads it.

        findings = Findings(self.choice, self.keep_scan, "" if isinstance(document.body, bytes) else document.body)
        body, url = document.read(), document.url
        html = to_html(body, document.media_type, url, document.charset, share, document.file_name, findings)
        return replace(
            document,
            body=html.encode(errors="replace"),
            charset="utf-8",
            kind=Kind.DOCUMENT.value,
            type=type_of(document.media_type, url, document.file_name),
            size=document.size_bytes,
            unread=tuple(findings.unread),
            scans=tuple(findings.scans),
        )


async def convert_all(
    workers: Workers, documents: Sequence[Fetched], conversion: Conversion
) -> list[Fetched | Unreadable]:
    """The same documents in order, each with HTML for its body."""
    groups = await all_of(_convert(workers, group, conversion) for group in _groups(documents))
    return [converted for group in groups for converted in group]


async def _convert(workers: Workers, group: list[Fetched], conversion: Conversion) -> list[Fetched | Unreadable]:
    first = group[0]
    if first.media_type != PDF or first.size_bytes < _SHARE_BYTES:
        return await read_each(workers, conversion.of_group, group)
    count = min(2 ** (first.size_bytes // _SHARE_BYTES).bit_length(), _MAX_SHARES)
    try:
        shares = await all_of(read_alone(workers, conversion.of_share, first, Share(at, count)) for at in range(count))
        check_length(sum(len(share.read().decode()) for share in shares))
        scans = tuple(scan for share in shares for scan in share.scans)
        return [replace(shares[0], body=b"".join(share.read() for share in shares), scans=scans)]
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

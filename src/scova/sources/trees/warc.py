"""Which pages does this WARC file hold, each in its newest capture?"""

import gzip
import http.client
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, cast

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from scova.errors import SourceError
from scova.indexing.fetched import BATCH_BYTES, Fetched
from scova.pages.directives import robot_name_of
from scova.pages.documents.choice import ReadingChoice, why_name_only
from scova.pages.documents.findings import UnreadPart
from scova.pages.documents.kinds import Kind, file_name_of, kind_of, media_type_of
from scova.sources.headers import download_name, header_links
from scova.sources.job import Job
from scova.sources.outcomes import (
    MAX_REDIRECTS,
    REDIRECTS,
    TEMPORARY_REDIRECTS,
    Reason,
    Skipped,
    changed_at,
    refusal,
)
from scova.sources.placeholders import file_placeholder
from scova.sources.policy import decisions, hits
from scova.sources.policy.error_pages import asks_for_password
from scova.sources.policy.notices import is_login_address
from scova.sources.settings.source import Source
from scova.sources.trees.archived_robots import ArchivedRobots
from scova.sources.trees.holder import Holder
from scova.sources.trees.recorded_answers import body_of, header_text, is_cut_short, recorded_answer
from scova.sources.trees.refresh import MAY_PASS, TreeRefresh
from scova.sources.urls import Speller, origin_of, resolve_location, site_of
from scova.sources.web.http.body import GZIP_MAGIC, BadBody
from scova.sources.web.http.robots import MAX_ROBOTS_BYTES, header_directives
from scova.store.catalogs.ledger import TO_READ, Item, Ledger
from scova.store.privacy.patterns import Patterns

_MAX_HEAD_BYTES = 64 << 10
_MAX_ROBOTS_RECORD_BYTES = 64 << 20
_DAMAGE = (OSError, EOFError, zlib.error)
# An archive holds what its pages are drawn with, which nobody searches for.
_PAGE_PARTS = ("css", "javascript", "ecmascript", "font", "image/")
_INDEX_PAGE = re.compile(r"(?<=/)index\.html?$")


async def collect(job: Job) -> None:
    with closing(_Archive(job.source)) as archive:
        refresh = TreeRefresh(job, archive, Ledger(job.catalog.db))
        await refresh.list_items()
        await refresh.read_changes()
    if archive.trouble:
        job.notes.append(f"{archive.trouble}; the records before that were read")
    job.catalog.commit()


class _Archive(Holder):
    """Read twice: once to choose each URL's capture, and once for the bodies. An item's place is its record number."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._patterns, self._spell = Patterns(source.include, source.exclude), Speller(source.ignore_parameters)
        self._token = robot_name_of(source.user_agent)
        self._choice = ReadingChoice(source.also_read, source.ocr)
        self._robots = ArchivedRobots(self._token)
        self._reading: Any = None
        self._position = -1
        self._sent_away: set[bytes] = set()  # the places of temporary redirects
        self._with_form: set[bytes] = set()  # and of pages that ask for a password
        self._detours: dict[str, str] = {}
        self._closed: dict[str, Skipped] = {}  # by the URL of a folder whose own page refuses visitors

    def close(self) -> None:
        self._reading = None

    def is_excluded(self, item: Item) -> bool:
        return not self._patterns.allows(item.url)

    def is_out_of_sight(self, item: Item) -> bool:
        return self.is_cut

    def closure_of(self, item: Item) -> Skipped | None:
        """An archiver never learns of the pages behind one that refuses it, and may leave out banned ones."""
        folders = (item.url[: slash.end()] for slash in re.finditer("/", item.url)) if self._closed else ()
        closed = next((self._closed[folder] for folder in folders if folder in self._closed), None)
        return closed or self._robots.refusal(item.url)

    def is_home(self, item: Item) -> bool:
        return _INDEX_PAGE.sub("", item.url) == origin_of(item.url) + "/"

    def detours(self) -> dict[str, str]:
        return self._detours

    def items(self) -> Iterator[Item]:
        newest: dict[str, tuple[tuple[bool, str], Item]] = {}
        count = 0
        try:
            for number, record in _records(Path(self._source.location)):
                item = self._item(number, record)
                # A passing failure says nothing about the page, however recent it is.
                rank = (item is not None and item.state not in MAY_PASS, record.headers.get("WARC-Date") or "")
                if item and (item.url not in newest or rank >= newest[item.url][0]):
                    newest.pop(item.url, None)
                    newest[item.url] = rank, item
                count += 1
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or error
            if not count:
                message = f"cannot read {self._source.location} as a WARC file: {cause}; check that it is one"
                raise SourceError(message) from error
            self.is_cut = True
            self.trouble = f"{self._source.location} is damaged or cut short after record {count:,} ({cause})"
        if not count:
            raise SourceError(f"{self._source.location} is empty; check that it was copied whole")
        items = {url: item for url, (_, item) in newest.items()}
        self._follow_redirects(items)
        pages = Counter(origin_of(url) for url, item in items.items() if item.state == TO_READ)
        for url, item in items.items():
            # Some sites have a login box on every page, but then there are other pages.
            is_only_a_form = item.place in self._with_form and self.is_home(item) and pages[origin_of(url)] == 1
            if item.state in (Reason.FORBIDDEN, Reason.LOGIN_PAGE) or is_only_a_form:
                self._note_closed(url, item)
        for url, item in items.items():
            if item.state != Reason.EXCLUDED and (ban := self._robots.refusal(url)):
                self._detours.pop(url, None)
                item = item._replace(state=ban.reason.value, detail=ban.detail)
            yield item

    def _follow_redirects(self, items: dict[str, Item]) -> None:
        """A temporary redirect to a login closes its page. One to anywhere else may be a detour."""
        sent = [item for item in items.values() if item.place in self._sent_away]
        herds = Counter(item.detail.partition("?")[0] for item in sent)
        for item in sent:
            if self._leads_to_login(item, items):
                items[item.url] = item._replace(state=Reason.LOGIN_PAGE.value, detail=f"redirects to {item.detail}")
            elif (
                site_of(item.detail) != site_of(item.url)
                or herds[item.detail.partition("?")[0]] >= decisions.MIN_LOOKALIKES
            ):
                self._detours[item.url] = item.detail

    def _leads_to_login(self, item: Item, items: dict[str, Item]) -> bool:
        for _ in range(MAX_REDIRECTS):
            if item.state != Reason.REDIRECT:
                break
            if is_login_address(item.detail):
                return True
            item = items.get(item.detail, Item(item.detail, b""))
        return item.state in (Reason.FORBIDDEN, Reason.LOGIN_PAGE) or item.place in self._with_form

    def _note_closed(self, url: str, item: Item) -> None:
        folder = _INDEX_PAGE.sub("", url)
        if folder.endswith("/"):
            reason = Reason.FORBIDDEN if item.state == Reason.FORBIDDEN else Reason.LOGIN_PAGE
            self._closed[folder] = Skipped(reason, f"{url} is closed, and the archive holds nothing behind it")

    def _item(self, number: int, record: WarcRecord) -> Item | None:
        """Raises EOFError if the file ends inside this record."""
        target = resolve_location("http://localhost/", (record.headers.get("WARC-Target-URI") or "").strip("<> "))
        is_robots = target is not None and target.split("/", 3)[3:] == ["robots.txt"]
        start = record.reader.read(_MAX_ROBOTS_RECORD_BYTES if is_robots else _MAX_HEAD_BYTES)
        if len(start) + record.consume() < record.content_length:
            raise EOFError("it ends inside a record")
        if not target or not target.startswith(("http://", "https://")) or not _is_capture(record):
            return None
        url = self._spell(target)
        if is_robots:
            self._note_robots(url, record, start)
            return None
        stamp = f"{record.record_id} {record.headers.get('WARC-Date')} {record.content_length} {self._source.encoding}"
        item = Item(url, str(number).encode(), stamp, record.content_length)
        try:
            response = recorded_answer(record, start)
        except http.client.HTTPException:
            return item._replace(state=Reason.HTTP_ERROR.value, detail="the recorded answer is not valid HTTP")
        media_type, unread = self._type_of(url, response, record.content_length)
        if unread and any(part in media_type for part in _PAGE_PARTS):
            return None
        if skipped := self._refusal(url, response):
            if skipped.reason is Reason.REDIRECT and response.status in TEMPORARY_REDIRECTS:
                self._sent_away.add(item.place)
            return item._replace(state=skipped.reason.value, detail=skipped.detail)
        if unread:
            return item._replace(size=0, stamp=f"{stamp} {unread.reason}")
        if b"password" in start and asks_for_password(start):
            self._with_form.add(item.place)
        if is_cut_short(record, start, response):
            return item._replace(state=Reason.CUT_SHORT.value, detail="the archive holds only the start of it")
        if response.getheader("Content-Encoding"):
            # Whether it inflates past the limit shows only when it is read.
            stamp, size = f"{stamp} {self._source.max_body_bytes}", max(item.size, self._inflated_size(response))
            return item._replace(stamp=stamp, size=size)
        return item

    def _type_of(self, url: str, response: http.client.HTTPResponse, size: int) -> tuple[str, Skipped | None]:
        """Its media type, and why it is found only by name, if so."""
        name, most = _download_name(response), self._source.max_body_bytes
        media_type = media_type_of(response.getheader("Content-Type"), url, name, size)
        if not self._choice.reads(media_type, name := name or file_name_of(url)):
            return media_type, Skipped(Reason.NAME_ONLY, why_name_only(name, media_type))
        if size > most and kind_of(media_type) is not Kind.PAGE:
            return media_type, Skipped(Reason.TOO_LARGE, f"over {most:,} bytes; raise --max-body-bytes to read it")
        return media_type, None

    def _inflated_size(self, response: http.client.HTTPResponse) -> int:
        """As far as a batch cares: by their recorded sizes, gigabytes of compressed bodies would fit in one."""
        most = min(BATCH_BYTES, self._source.max_body_bytes)
        try:
            return len(body_of(response, most))
        except BadBody:  # it is larger, or only its start is at hand
            return most

    def _refusal(self, url: str, response: http.client.HTTPResponse) -> Skipped | None:
        if not self._patterns.allows(url):
            return Skipped(Reason.EXCLUDED, "left out by the include and exclude patterns")
        if response.status in REDIRECTS and (location := resolve_location(url, response.getheader("Location"))):
            return Skipped(Reason.REDIRECT, self._spell(location))
        if response.status not in (200, 203):
            return refusal(response.status)
        if "noindex" in self._directives(response):
            return hits.NOINDEX_HEADER
        return None

    def _directives(self, response: http.client.HTTPResponse) -> frozenset[str]:
        return header_directives(response.headers.get_all("X-Robots-Tag", []), self._token)

    def _note_robots(self, url: str, record: WarcRecord, data: bytes) -> None:
        """A capture that failed or is damaged says nothing of the rules."""
        with suppress(http.client.HTTPException, BadBody):
            response = recorded_answer(record, data)
            location = resolve_location(url, response.getheader("Location")) if response.status in REDIRECTS else None
            body = body_of(response, _MAX_ROBOTS_RECORD_BYTES)[:MAX_ROBOTS_BYTES] if response.status == 200 else None
            self._robots.add(url, record.headers.get("WARC-Date") or "", response.status, body, location)

    def load(self, items: list[Item]) -> list[Fetched | Skipped]:
        try:
            return [self._fetched(item, self._record(int(item.place))) for item in items]
        except (*_DAMAGE, StopIteration) as error:
            raise SourceError(f"{self._source.location} changed while it was read; crawl it again") from error

    def stand_in(self, file: Fetched, why: Skipped, size: int | None = None) -> Fetched:
        page = file_placeholder(
            file.url, file.file_name or file_name_of(file.url), size or file.size_bytes, file.modified
        )
        return replace(page, unread=(UnreadPart("", why.reason.value, why.detail),))

    def _record(self, wanted: int) -> WarcRecord:
        if self._reading is None or wanted <= self._position:
            self._reading = _records(Path(self._source.location))
        while True:
            self._position, record = next(self._reading)
            if self._position == wanted:
                return record

    def _fetched(self, item: Item, record: WarcRecord) -> Fetched | Skipped:
        response = recorded_answer(record, record.reader.read(max(item.size, _MAX_HEAD_BYTES)))
        name = _download_name(response)
        media_type, unread = self._type_of(item.url, response, record.content_length)
        modified = changed_at(response.getheader("Last-Modified"), response.getheader("Date"))
        if unread:
            return self.stand_in(Fetched(item.url, b"", modified=modified, file_name=name), unread, response.length)
        try:
            body = body_of(response, self._source.max_body_bytes)
        except BadBody as problem:
            return problem.skipped
        charset = self._source.encoding or response.headers.get_content_charset()
        nosnippet = "nosnippet" in self._directives(response)
        links = header_links(item.url, [header_text(response, "Link")], header_text(response, "Refresh"))
        return Fetched(item.url, body, media_type, charset, modified, nosnippet, file_name=name, header_links=links)


def _records(path: Path) -> Iterator[tuple[int, WarcRecord]]:
    """FastWARC only finds the records: its own decoding passes over data that is cut short, or ends the whole file."""
    with path.open("rb") as file:
        stream = gzip.open(file) if file.peek(2).startswith(GZIP_MAGIC) else file  # noqa: SIM115
        yield from enumerate(ArchiveIterator(cast(BinaryIO, _Short(stream)), parse_http=False, stream_detect=False))


class _Short(io.RawIOBase):
    """Reads no further ahead than it must, so that damage surfaces only at the record that has it."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        return self._stream.read1(size)

    def tell(self) -> int:
        return self._stream.tell()


def _download_name(response: http.client.HTTPResponse) -> str:
    return download_name(header_text(response, "Content-Disposition"))


def _is_capture(record: WarcRecord) -> bool:
    return record.record_type in (WarcRecordType.response, WarcRecordType.resource)

"""What is indexed for a file that we do not read? Its name, and the text of the links to it."""

from collections import defaultdict
from itertools import compress

from scova.indexing.fetched import ReadPage
from scova.indexing.reading import digest
from scova.pages.documents.kinds import file_name_of
from scova.sources.job import Job
from scova.sources.outcomes import Response, http_date
from scova.sources.placeholders import file_placeholder
from scova.sources.urls import Speller
from scova.store.web.known_urls import Known, KnownUrls, Todo

MAX_LINK_TEXTS = 20

_FILES_PER_SCAN = 100_000
_FILES_PER_BATCH = 1000
_MAX_NAME_CHARS = 255


def file_name(response: Response) -> str:
    """The name that a browser would save it under."""
    return response.download_name or file_name_of(response.url)[:_MAX_NAME_CHARS]


def file_size(response: Response) -> int:
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() and len(length) < 18 else 0


async def describe_files(job: Job, known: KnownUrls, spell: Speller, *, links_changed: bool) -> None:
    """Give each file a page that stands for it, unless it has one that is still right."""
    if job.source.only:
        # Link text is gathered from the whole site, which a refresh of a few URLs must not pay for.
        files = [it for url in known.to_do(Todo.DESCRIBE) if (it := known.get(url)) and not it.digest]
        return await _store(job, known, files, {})
    links_changed |= job.catalog.has_lost_pages()  # As by `scova remove`.
    last = ""
    while (links_changed or known.to_do(Todo.DESCRIBE)) and (urls := known.files_after(last, _FILES_PER_SCAN)):
        texts, last = _link_texts(known, spell, urls), urls[-1]
        for start in range(0, len(urls), _FILES_PER_BATCH):
            await _store(
                job, known, [it for url in urls[start : start + _FILES_PER_BATCH] if (it := known.get(url))], texts
            )
    return None


def _link_texts(known: KnownUrls, spell: Speller, files: list[str]) -> dict[str, set[str]]:
    file_of = {alias: url for url in files for alias in (url, *known.redirects_to(url))}
    texts: dict[str, set[str]] = defaultdict(set)
    for packed in known.links_of_pages():
        links, lines = known.unpack_links(packed)
        wordings = lines.split("\n")
        for link, text in zip(compress(links, wordings), filter(None, wordings), strict=False):
            if url := file_of.get(spell(link) if "?" in link else link):
                texts[url].add(text)
                if len(texts[url]) > MAX_LINK_TEXTS:
                    texts[url].remove(max(texts[url]))  # by a rule that the crawl's order does not sway
    return texts


async def _store(job: Job, known: KnownUrls, files: list[Known], texts: dict[str, set[str]]) -> None:
    changed = []
    for file in files:
        stub = file_placeholder(
            file.url, file.title, file.size, http_date(file.last_modified), sorted(texts.get(file.url, ()))
        )
        current = file._replace(digest=digest(repr(stub).encode()), todo=None)
        if current.digest != file.digest:
            changed.append((current, stub))
        elif file.todo:
            known.put(current)
    for (file, _), page in zip(changed, await job.read([stub for _, stub in changed]), strict=True):
        if isinstance(page, ReadPage):
            job.keep(page)
            known.put(file)

"""Which of the URLs that show one page is its hit?"""

from collections.abc import Sequence
from itertools import pairwise

from scova.indexing.reading import Selectors
from scova.pages.copy_marks import copy_marks, version_names
from scova.pages.parse import Markup
from scova.sources.policy.hits import copy_rank
from scova.sources.web.answers import AnswerRecorder, why_no_hit
from scova.store.catalogs.catalog import StoredPage
from scova.store.web.known_urls import Known, Todo, UrlRole, final_url
from scova.text.tokens import split_tokens

MIN_LIKENESS = 0.85

_PAIRS_PER_BATCH = 32


async def merge_copies(recorder: AnswerRecorder) -> None:
    """Drop each page that matches the canonical URL that it claims, and all but one of those with the same body.

    Each version of a manual keeps its own pages, so that a filter on its path finds them.
    """
    urls = recorder.known.to_do(Todo.COMPARE)
    for start in range(0, len(urls), _PAIRS_PER_BATCH):
        await _merge_claims(recorder, urls[start : start + _PAIRS_PER_BATCH])
    for url in urls:
        if page := _page(recorder, url):
            version = version_names(url)
            same = (it for it in recorder.known.pages_with(page.digest) if version_names(it) == version)
            best, *others = sorted(same, key=lambda it: _rank(recorder, it))
            for other in others:
                _make_copy(recorder, other, best)
            recorder.known.set_todo(best, None)


def have_same_content(pairs: Sequence[tuple[StoredPage, StoredPage]], selectors: Selectors) -> list[bool]:
    """Runs in a worker. Menus are left out: they would make any two short pages of a site look alike."""
    from scova.pages.content.classify import classify
    from scova.pages.extract import describe

    stored = {page.url: page for pair in pairs for page in pair}
    pages = selectors.parse([Markup(page.body, page.charset) for page in stored.values()])
    verdicts = classify(pages, [None] * len(stored))
    texts = {url: describe(pages, verdicts, number).text for number, url in enumerate(stored)}
    shingles = {url: set(pairwise(["", *split_tokens(text.lower())])) for url, text in texts.items()}
    sets = ((shingles[one.url], shingles[other.url]) for one, other in pairs)
    return [len(one & other) >= MIN_LIKENESS * len(one | other) > 0 for one, other in sets]


async def _merge_claims(recorder: AnswerRecorder, urls: list[str]) -> None:
    catalog, unsure = recorder.job.catalog, []
    for url in urls:
        page = _page(recorder, url)
        target = _page(recorder, final_url(catalog.db, page.same_as)) if page and page.same_as else None
        if not page or not target or target.url == url or _are_versions(url, target.url):
            continue
        if page.digest == target.digest:
            _make_copy(recorder, url, target.url)
        elif (one := catalog.page(url)) and (other := catalog.page(target.url)):
            unsure.append((one, other))
    matches = await recorder.job.workers.run(have_same_content, unsure, recorder.job.selectors) if unsure else []
    for (one, other), is_same in zip(unsure, matches, strict=True):
        # The target may have become a copy meanwhile, even of this page.
        if is_same and (heir := final_url(catalog.db, other.url)) and heir != one.url:
            _make_copy(recorder, one.url, heir)


def _are_versions(url: str, other: str) -> bool:
    one, two = copy_marks(url), copy_marks(other)
    return one.in_any_version == two.in_any_version and one.versions.names != two.versions.names


def _page(recorder: AnswerRecorder, url: str | None) -> Known | None:
    known = recorder.known.get(url) if url else None
    return known if known and known.role == UrlRole.PAGE else None


def _rank(recorder: AnswerRecorder, url: str) -> tuple[int, str]:
    return copy_rank(url, start_url=recorder.scope.landing), url


def _make_copy(recorder: AnswerRecorder, url: str, heir: str) -> None:
    if page := _page(recorder, url):
        copy = page._replace(role=UrlRole.COPY, same_as=heir, todo=None)
        recorder.known.hand_over_copies(url, heir)
        recorder.remove(url)
        recorder.known.put(copy)
        visit = recorder.frontier.visit(url)
        recorder.refused(url, why_no_hit(copy), visit.referrer if visit else "")

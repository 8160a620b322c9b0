"""Who is asked about each target, and where do its redirects end?"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scova.linkcheck.disk import Disk
from scova.linkcheck.report import Report
from scova.linkcheck.tally import ReferrerTally
from scova.linkcheck.verdicts import Broken, External, Moved, Present, Verdict
from scova.pages.routes import split_route
from scova.processes.tasks import all_of
from scova.sources.kinds import KINDS, WEB
from scova.sources.outcomes import MAX_REDIRECTS, TOO_MANY_REDIRECTS
from scova.sources.settings.source import Source

if TYPE_CHECKING:
    from scova.sources.web.http.network import Network

_TESTS_AT_ONCE = 64

Test = Callable[[str, bool], Awaitable[Verdict]]


async def survey(
    source: Source, tally: ReferrerTally, external: bool, network: "Network | None", index: Path | None
) -> Report:
    """Read the source's pages, then test whatever they refer to."""
    disk = Disk(source, tally) if KINDS[source.kind].is_local_folder else None
    async with AsyncExitStack() as stack:
        site = None
        if external or not disk:  # Importing the HTTP client would slow down the check of a small folder.
            from scova.linkcheck.challenges import ChallengeAwareFetcher
            from scova.linkcheck.site import Site

            # A folder that stands for a public site is held to the same guard as that site.
            as_site = replace(source, kind=WEB.name, location=source.base_url or "")
            asking = as_site if disk and disk.is_served else source
            fetcher = ChallengeAwareFetcher(asking, network, may_leave_host=external, index=index)
            await stack.enter_async_context(fetcher)
            site = Site(source, fetcher, tally, external=external)

        async def test(url: str, wants_anchors: bool) -> Verdict:
            if disk and disk.covers(url):
                return await disk.test(url, wants_anchors)
            if url.startswith("file:") and (not disk or disk.is_served):
                return Broken("a file: address, which a visitor's browser will not open")
            return await site.test(url, wants_anchors) if site and url.startswith("http") else External()

        crawled = disk or site
        assert crawled
        await crawled.crawl()
        final = await _final_verdicts(tally, test)
        moves = {url: to for url in final if (to := _permanent_address(url, tally.verdicts))}
        return await tally.report(source.location, final, moves)


def _permanent_address(url: str, verdicts: Mapping[str, Verdict]) -> str | None:
    """Where its permanent redirects lead, up to the first temporary one. None if it has not moved."""
    address = None
    for _ in range(MAX_REDIRECTS):
        verdict = verdicts.get(url)
        if not (isinstance(verdict, Moved) and verdict.is_permanent):
            break
        address, url = verdict.location, verdict.location.partition("#")[0]
    return address


async def _final_verdicts(tally: ReferrerTally, test: Test) -> dict[str, Verdict]:
    """Follow each target's redirects to their end, testing whatever the crawl did not reach."""
    final: dict[str, Verdict] = {}
    under_way: dict[str, asyncio.Event] = {}

    async def hop(url: str, wants_anchors: bool) -> Verdict:
        if url in under_way:
            await under_way[url].wait()
        if url not in tally.verdicts:
            under_way[url] = asyncio.Event()
            tally.verdicts[url] = await test(url, wants_anchors)
            under_way.pop(url).set()
        return tally.verdicts[url]

    async def settle(target: str, wants_anchors: bool) -> Verdict:
        url, keeps_fragment = target, True
        for _ in range(MAX_REDIRECTS + 1):
            verdict = await hop(url, wants_anchors)
            if isinstance(verdict, Moved):
                url, route, _ = split_route(verdict.location)
                url += route if url + route in tally.verdicts else ""
                keeps_fragment = keeps_fragment and "#" not in verdict.location
            elif isinstance(verdict, Broken) and url != target:
                return Broken(f"redirects to {url}: {verdict.reason}")
            else:
                return Present() if isinstance(verdict, Present) and not keeps_fragment else verdict
        return Broken(TOO_MANY_REDIRECTS.detail)

    async def lane(waiting: Iterator[str], wants_anchors: bool) -> None:
        for target in waiting:
            final[target] = await settle(target, wants_anchors)

    # Those with fragments go first, so that no page is fetched without its body and then needed with it.
    for wants_anchors in (True, False):
        waiting = _hosts_in_turn([url for url, has_fragment in tally.targets.items() if has_fragment == wants_anchors])
        await all_of(lane(waiting, wants_anchors) for _ in range(_TESTS_AT_ONCE))
    return final


def _hosts_in_turn(urls: list[str]) -> Iterator[str]:
    """So that the many links to one slow host do not hold up all the others."""
    by_host = defaultdict(list)
    for url in urls:
        by_host[url.partition("//")[2].partition("/")[0]].append(url)
    turns = sorted((turn, url) for own in by_host.values() for turn, url in enumerate(own))
    return (url for _, url in turns)

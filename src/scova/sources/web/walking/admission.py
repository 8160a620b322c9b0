"""Which of these links join the frontier?"""

from collections.abc import Callable

from scova.sources.outcomes import Reason, Skipped
from scova.sources.scope import MAX_DEPTH, Scope
from scova.sources.settings.source import Source
from scova.sources.urls import Speller, origin_of
from scova.sources.web.walking.series import Series, family_of
from scova.store.web.frontier import Frontier, Visit


class Admission:
    """`refuse` hears of each URL that is turned away, and `wake` of each origin that has new ones."""

    def __init__(
        self,
        source: Source,
        scope: Scope,
        spell: Speller,
        frontier: Frontier,
        refuse: Callable[[str, Skipped, str], None],
        wake: Callable[[str], None],
    ) -> None:
        self._source, self._scope, self._spell, self._frontier = source, scope, spell.page, frontier
        self._refuse, self._wake = refuse, wake
        self._series = Series(source.max_variants, frontier.variants)

    def add(self, visit: Visit) -> None:
        """Queue a URL as it is, whatever the scope says, unless this pass has it already."""
        origin = origin_of(visit.url)
        self._frontier.met.add(visit.url)
        self._frontier.add([(visit.url, origin, visit.referrer, visit.depth, visit.redirects, visit.streak, "", None)])
        self._wake(origin)

    def follow(self, page: Visit, links: list[str]) -> None:
        """`links` are absolute http(s) URLs in the standard's form, with no fragment but a hash route."""
        if unmet := self._frontier.met.unmet(links):
            self._admit(unmet, page, page.depth + 1, 0)

    def redirect(self, page: Visit, target: str) -> None:
        """A redirect is no step deeper, so its target may now be within a limit that it was past as a link."""
        if self._source.depth is not None:
            self._frontier.withdraw_if_deeper(self._spell(target), page.depth)
        self._admit([target], page, page.depth, page.redirects + 1)

    def listed(self, sitemap: str, lastmods: dict[str, str]) -> None:
        """A sitemap usually covers a whole host, so what is outside the source is not worth logging."""
        spelled = {self._spell(url): lastmod for url, lastmod in lastmods.items()}
        inside = [url for url in spelled if (no := self._scope.judge(url)) is None or no.reason is not Reason.OUTSIDE]
        self._admit(self._frontier.met.unmet(inside), Visit(sitemap), 0, 0)
        self._frontier.set_lastmods((url, spelled[url]) for url in inside if spelled[url])

    def _admit(self, links: list[str], page: Visit, depth: int, redirects: int) -> None:
        frontier, page_family = self._frontier, family_of(page.url)
        rows = []
        for link in links:
            url = self._spell(link)
            if url != link and not redirects and not frontier.met.unmet([url]):
                frontier.met.add(link)
                continue
            if skipped := self._scope.judge(url) or self._too_deep(depth):
                frontier.met.add(url)
                self._refuse(url, skipped, page.url)
            elif (step := self._series.step(page, page_family, url)).reached_limit:
                # Not marked as met: a page that lists it may yet bring it in.
                self._refuse(url, _endless(step.reached_limit), page.url)
            else:
                frontier.met.add(url)
                rows.append((url, origin_of(url), page.url, depth, redirects, step.streak, "", step.counted))
        if rows:
            frontier.add(rows)
            for origin in dict.fromkeys(row[1] for row in rows):
                self._wake(origin)

    def _too_deep(self, depth: int) -> Skipped | None:
        if self._source.depth is not None and depth > self._source.depth:
            return Skipped(Reason.TOO_DEEP, f"past the depth limit of {self._source.depth}")
        return Skipped(Reason.ENDLESS, f"over {MAX_DEPTH:,} links from the start") if depth > MAX_DEPTH else None


def _endless(limit: int) -> Skipped:
    return Skipped(Reason.ENDLESS, f"a calendar or another endless series, cut at the limit of {limit:,} URLs")

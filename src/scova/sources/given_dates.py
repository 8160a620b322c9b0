"""Which date do a site's sitemap and server give a page? Programs that make a page on request write the time now."""

from datetime import datetime

from scova.pages.facts.written_dates import stated_time

# Between a program's reading the clock and the server's doing so.
_SAME_MOMENT_SECONDS = 2
# Between the making of a sitemap and the start of the crawl that asked for it, by two clocks.
_CLOCK_SKEW_SECONDS = 60


def served_time(last_modified: int | None, answered: float) -> int | None:
    """`Last-Modified`, unless it is the time of the answer itself."""
    return last_modified if last_modified and last_modified < answered - _SAME_MOMENT_SECONDS else None


def listed_time(lastmod: str, crawl_started: float) -> int | None:
    """A sitemap's `lastmod`, unless it is malformed or tells only when the sitemap was asked for."""
    try:
        moment = datetime.fromisoformat(lastmod)
    except ValueError:
        return stated_time(lastmod)
    if moment.tzinfo and moment.timestamp() > crawl_started - _CLOCK_SKEW_SECONDS:
        return None
    return stated_time(lastmod)

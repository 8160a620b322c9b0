"""When a source has changed a lot, has its owner closed it, does it look like an outage, or is it an ordinary edit?

These are pure decisions, the same for every kind of source. `before` is always the number of pages or files that the
source held before this crawl. `alarms` records what they lead to.
"""

from dataclasses import dataclass

from scova.sources.outcomes import Reason

# Losing fewer than this is an edit, unless they are all that there was.
MIN_MUCH = 5
# A folder this large is never emptied in passing. A smaller one counts if it is a quarter of the source.
LARGE_FOLDER = 100
MIN_LARGE_FOLDER = 20
# Likewise for the pages that all turn into one.
MANY_LOOKALIKES = 20
MIN_LOOKALIKES = 3
MIN_CUT_OFF = 3

CRAWLS_TO_ACCEPT = 3
SECONDS_TO_ACCEPT = 7 * 24 * 3600
_MAX_BELIEVED_GAP_SECONDS = 90 * 24 * 3600

_NEEDS_LOGIN = (Reason.FORBIDDEN, Reason.LOGIN_PAGE)
CLOSED = (*_NEEDS_LOGIN, Reason.ROBOTS, Reason.NOINDEX, Reason.PASSWORD)


def is_closed(reason: str) -> bool:
    """Does this reason say that the owner wants it unseen? Then visitors lose it at once, however much it is."""
    return reason in CLOSED


def may_be_expired_login(reason: str, *, has_private_login: bool) -> bool:
    """When this befalls much of a source, it is an outage. Only a private source can be left as it was with no leak."""
    return has_private_login and reason in _NEEDS_LOGIN


def is_much(count: int, before: int) -> bool:
    return count >= before > 0 or (count >= MIN_MUCH and 2 * count > before)


def is_much_closed(count: int, before: int) -> bool:
    """As many as a large folder holds are not closed in passing either."""
    return is_much(count, before) or _is_large(count, before)


def has_mostly_vanished(gone: int, before: int, arrived: int) -> bool:
    """`gone` leaves out what is closed or excluded. Where new ones have `arrived` in their place, they only moved."""
    return is_much(gone, before) and 2 * (before - gone + arrived) < before


def is_large_folder_emptied(held: int, before: int, arrived: int) -> bool:
    """For a folder that `held` so many, at any depth, and now has none. `arrived` counts the new ones anywhere else."""
    return _is_large(held, before) and 2 * arrived < held


def _is_large(count: int, before: int) -> bool:
    return count >= LARGE_FOLDER or (count >= MIN_LARGE_FOLDER and 4 * count >= before)


def is_cut_off(unlinked: int, before: int, arrived: int) -> bool:
    """For pages that still answer, but that nothing leads to since the start page was replaced."""
    return unlinked >= MIN_CUT_OFF and 2 * unlinked > before and 2 * arrived < unlinked


def looks_like_maintenance(lookalikes: int, before: int) -> bool:
    """For pages that were different, and now all say the same."""
    return lookalikes >= MANY_LOOKALIKES or (lookalikes >= MIN_LOOKALIKES and 4 * lookalikes >= before)


@dataclass(frozen=True)
class Streak:
    """How long one change has lasted: the crawls in a row that saw it, the time between them, and the last one's."""

    crawls: int
    seconds: float
    last_seen: float


def seen_again(streak: Streak | None, now: float) -> Streak:
    """Time is added up crawl by crawl, so that one jump of the clock, either way, cannot make a week."""
    if streak is None:
        return Streak(1, 0, now)
    gap = max(now - streak.last_seen, 0)
    believed_gap = gap if gap <= _MAX_BELIEVED_GAP_SECONDS else SECONDS_TO_ACCEPT / 2
    return Streak(streak.crawls + 1, streak.seconds + believed_gap, now)


def is_accepted(streak: Streak, *, force: bool) -> bool:
    return force or (streak.crawls >= CRAWLS_TO_ACCEPT and streak.seconds >= SECONDS_TO_ACCEPT)

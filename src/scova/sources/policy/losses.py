"""Which alarm does each kind of loss raise, in a source that is listed whole: a folder, an archive or a file server?

Each function says whether the old copy stays. `noun` is what is counted, in the plural.
"""

from scova.sources.policy import decisions
from scova.sources.policy.alarms import Alarms

_CHECK_DISK = "check that its disk is mounted"


def keeps_vanished(alarms: Alarms, gone: int, before: int, arrived: int, noun: str) -> bool:
    cause = f"{gone:,} of {before:,} {noun} vanished at once"
    return decisions.has_mostly_vanished(gone, before, arrived) and alarms.outage("vanished", cause)


def keeps_emptied(alarms: Alarms, folder: str, held: int, noun: str) -> bool:
    """For a folder that the policy calls large."""
    return alarms.outage(f"empty {folder}", f"{folder} held {held:,} {noun} and is now empty", _CHECK_DISK)


def keeps_unread(alarms: Alarms, count: int, before: int, noun: str, why: str, *, is_cut: bool) -> bool:
    """For what lies in parts that could not be listed, or whose listing `is_cut`. A little is kept with no alarm."""
    if is_cut or decisions.is_much(count, before) or decisions.is_large_folder_emptied(count, before, 0):
        return alarms.outage("unread", f"{count:,} of {before:,} {noun} could not be listed ({why})", "see `scova log`")
    return True


def stores_closed(alarms: Alarms, count: int, before: int, noun: str, example: str) -> bool:
    """They are withheld in any case."""
    cause = f"{count:,} of {before:,} {noun} {'is' if count == 1 else 'are'} now closed, as at {example}"
    return alarms.closed(count, before, cause)

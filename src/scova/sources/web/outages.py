"""Do the changes of this pass look like an outage, and which of them must then wait?"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from scova.sources.outcomes import Reason
from scova.sources.policy import decisions
from scova.sources.urls import origin_of
from scova.sources.web.answers import AnswerRecorder
from scova.store.web.changes import Change

# Whatever befalls the site as a whole has one key, since one outage may show in several ways as it goes on.
WHOLE_SITE = "site"


@dataclass(frozen=True)
class Outage:
    key: str
    cause: str
    covers: Callable[[Change], bool]


def find_outages(recorder: AnswerRecorder, before: int, *, has_checked_unlinked: bool) -> list[Outage]:
    """`before` counts the pages stored when the pass began. What is closed is never part of an outage."""
    sent = Counter(change.target_page for change in recorder.changes)
    lookalikes = recorder.changes.lookalikes(decisions.MIN_LOOKALIKES)

    def is_herded(change: Change) -> bool:
        return bool(change.target and sent[change.target_page] >= decisions.MIN_LOOKALIKES)

    def is_replaced(change: Change) -> bool:
        if change.target:
            return bool(change.is_temporary and (is_herded(change) or not recorder.scope.covers_host(change.target)))
        return bool(change.is_notice) or change.url in lookalikes

    def is_gone(change: Change) -> bool:
        has_moved = change.target and not change.is_temporary and not is_herded(change)
        return bool(change.reason) and not decisions.is_closed(change.reason) and not has_moved

    def is_lost(change: Change) -> bool:
        return is_replaced(change) or is_gone(change)

    def still_answers(change: Change) -> bool:
        return has_checked_unlinked and not recorder.job.catalog.logged(change.url)

    def is_only_unlinked(change: Change) -> bool:
        return change.reason == Reason.UNLINKED and (still_answers(change) or not has_checked_unlinked)

    replaced, lost = sum(map(is_replaced, recorder.changes)), sum(map(is_lost, recorder.changes))
    home, arrived = recorder.changes.get(recorder.scope.landing), max(recorder.known.count_stored() - before, 0)
    if decisions.looks_like_maintenance(replaced, before):
        cause = f"{replaced:,} of {before:,} pages now show one notice or redirect for the time being"
    elif home and is_replaced(home):
        cause = "the start page has been replaced by a notice"
    elif recorder.job.source.only:
        return []
    elif decisions.has_mostly_vanished(lost, before, arrived):
        cause = f"{lost:,} of {before:,} pages vanished at once"
    elif (
        home
        and (home.is_replaced or home.target)
        and decisions.is_cut_off(cut_off := sum(map(is_only_unlinked, recorder.changes)), before, arrived)
    ):
        cause = f"the start page has been replaced, and no longer leads to {cut_off:,} of {before:,} pages"
        return [Outage(WHOLE_SITE, cause, lambda change: change == home or is_lost(change))]
    else:

        def is_missing(change: Change) -> bool:
            # A part of the site that is no longer linked, but answers, has been retired on purpose.
            return is_gone(change) and not still_answers(change)

        return list(_emptied_folders(recorder, before, arrived, is_missing))
    return [Outage(WHOLE_SITE, cause, is_lost)]


def _emptied_folders(
    recorder: AnswerRecorder, before: int, arrived: int, is_missing: Callable[[Change], bool]
) -> Iterator[Outage]:
    missing = Counter(folder for it in recorder.changes if is_missing(it) for folder in _folders_of(it.url))
    last = None
    for folder in sorted(missing):
        count = missing[folder]
        if (last and folder.startswith(last)) or not decisions.is_large_folder_emptied(count, before, arrived):
            continue
        # The folder's own page often stays, as an empty list.
        if recorder.known.count_stored_under(folder) - count <= 1:
            last = folder
            yield Outage(folder, f"{count:,} pages under {folder} vanished at once", _covering(folder, is_missing))


def _covering(folder: str, is_missing: Callable[[Change], bool]) -> Callable[[Change], bool]:
    return lambda change: change.reason == Reason.UNLINKED or (change.url.startswith(folder) and is_missing(change))


def _folders_of(url: str) -> Iterator[str]:
    """Those below the root."""
    folder = origin_of(url) + "/"
    for name in url.partition("?")[0].split("/")[3:-1]:
        folder += name + "/"
        yield folder

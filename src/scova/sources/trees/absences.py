"""Which stored items that a folder or archive no longer lists are gone, which are closed, and which must be kept?"""

from collections import Counter, defaultdict

from scova.sources.job import Job
from scova.sources.outcomes import Reason
from scova.sources.policy import decisions, losses
from scova.sources.trees.holder import Holder
from scova.sources.urls import origin_of
from scova.store.catalogs.ledger import KEPT, NAME_ONLY, TO_READ, Item, Ledger


def settle_absences(job: Job, holder: Holder, ledger: Ledger) -> None:
    """Call this when all is listed, and nothing is read yet. What is closed joins the listed items."""
    for item in ledger.unlisted():
        is_known = is_shown(job, item) or ledger.is_withheld(item.url)
        closure = holder.closure_of(item)
        if holder.is_excluded(item) or (closure and not is_known):
            _remove(job, ledger, item)
        elif closure:
            reason = closure.reason.value
            ledger.add_listed([item._replace(stamp=reason, state=reason, detail=closure.detail)])
    if _keeps_detoured(job, holder, ledger):
        return

    before = ledger.count_stored(KEPT, NAME_ONLY)
    unseen = sum(is_shown(job, item) for item in ledger.unlisted() if holder.is_out_of_sight(item))
    keeps_unseen = not unseen or losses.keeps_unread(
        job.alarms, unseen, before, "files", holder.trouble, is_cut=holder.is_cut
    )
    emptied = _emptied_large(holder, ledger, before)
    kept = {folder for folder, held in emptied.items() if losses.keeps_emptied(job.alarms, folder, held, "files")}
    gone = Counter(
        item.state
        for item in ledger.unlisted()
        if not (holder.is_out_of_sight(item) or (emptied and holder.emptied_folder(item) in emptied))
    )
    keeps_all = _keeps_vanished(job, ledger, gone)
    for item in ledger.unlisted():
        if holder.is_out_of_sight(item):
            is_kept = keeps_unseen
        else:
            is_kept = keeps_all or (bool(kept) and holder.emptied_folder(item) in kept)
        if not (is_kept and (is_shown(job, item) or ledger.is_withheld(item.url) or ledger.has_twin(item.url))):
            _remove(job, ledger, item)


def is_shown(job: Job, item: Item) -> bool:
    """Do visitors find this stored item? One that could not be read still has its name, or its old page."""
    is_named = bool(item.size) and item.state in (Reason.UNREADABLE, Reason.TOO_LARGE)
    return item.state in (KEPT, NAME_ONLY) or is_named or job.catalog.page(item.url) is not None


def _remove(job: Job, ledger: Ledger, item: Item) -> None:
    job.catalog.drop(item.url)
    ledger.forget(item.url)


def _keeps_detoured(job: Job, holder: Holder, ledger: Ledger) -> bool:
    """If so, the redirects and the other sites that they lead to are taken off the list."""
    detours = holder.detours()
    sent = [item for item in ledger.stored() if item.url in detours and is_shown(job, item)] if detours else []
    before = ledger.count_stored(KEPT)
    if not (decisions.looks_like_maintenance(len(sent), before) or any(map(holder.is_home, sent))):
        return False
    cause = f"{len(sent):,} of {before:,} pages now redirect for the time being, as to {detours[sent[0].url]}"
    if not job.alarms.outage("detour", cause):
        return False
    foreign = {origin_of(detours[item.url]) for item in sent} - {origin_of(item.url) for item in sent}
    targets = {detours[item.url] for item in sent}
    for item in [*sent, *(it for it in ledger.arrived() if it.url in targets or origin_of(it.url) in foreign)]:
        ledger.unlist(item.url)
    return True


def _emptied_large(holder: Holder, ledger: Ledger, before: int) -> dict[str, int]:
    """How many each such folder held. Files that turn up elsewhere under the same name have only moved."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for item in ledger.unlisted():
        if item.state in (KEPT, NAME_ONLY) and not holder.is_out_of_sight(item):
            names[holder.emptied_folder(item) or ""].append(_name(item))
    large = {
        key: held for key, held in names.items() if key and decisions.is_large_folder_emptied(len(held), before, 0)
    }
    arrived = {_name(item) for item in ledger.arrived()} if large else set()
    return {
        folder: len(held)
        for folder, held in large.items()
        if decisions.is_large_folder_emptied(len(held), before, sum(name in arrived for name in held))
    }


def _keeps_vanished(job: Job, ledger: Ledger, gone: Counter[str]) -> bool:
    """Pages count on their own as well, since a site's images may outnumber them."""
    if not gone:
        return False
    arrived = Counter(item.state for item in ledger.arrived())
    withheld_pages, withheld = ledger.count_withheld()
    pages = gone[KEPT], ledger.count_stored(KEPT) + withheld_pages, arrived[TO_READ]
    if decisions.has_mostly_vanished(*pages):
        return losses.keeps_vanished(job.alarms, *pages, "pages")
    lost, before = gone[KEPT] + gone[NAME_ONLY], ledger.count_stored(KEPT, NAME_ONLY) + withheld
    return losses.keeps_vanished(job.alarms, lost, before, arrived[TO_READ] + arrived[NAME_ONLY], "files")


def _name(item: Item) -> str:
    return item.url.rpartition("/")[2]

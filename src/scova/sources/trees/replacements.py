"""Have pages of a folder or archive only been edited, or has a notice or a login form taken their place?"""

import pickle
from collections import defaultdict
from collections.abc import Iterator, Sequence

from scova.indexing.fetched import ReadPage
from scova.sources.job import Job
from scova.sources.outcomes import Reason, Skipped
from scova.sources.policy import decisions
from scova.sources.policy.error_pages import asks_for_password
from scova.sources.policy.notices import Comparison, compare_all, is_worth_comparing, may_be_notice
from scova.sources.trees.holder import Holder
from scova.store.catalogs.ledger import Item, Ledger

_LOGIN = Skipped(Reason.LOGIN_PAGE, "it has turned into a login page")


class Replacements:
    """Holds back new versions that have lost their text, to judge them together. After a kill they are read again."""

    def __init__(self, job: Job, holder: Holder, ledger: Ledger) -> None:
        self._job, self._holder = job, holder
        self._held: dict[str, Comparison] = {}
        self._homes: set[str] = set()
        self._logins = {item.url for item in ledger.stored_as(Reason.LOGIN_PAGE)}
        job.catalog.db.execute("CREATE TEMP TABLE IF NOT EXISTS replacements (pickled BLOB)")

    async def sift(self, read: Sequence[tuple[Item, ReadPage]]) -> list[tuple[Item, ReadPage | Skipped]]:
        """What can be settled now."""
        pairs = [
            (old, page.stored)
            for item, page in read
            if may_be_notice(page.stored) and not page.noindex
            if (old := self._job.stored_page(page.url))
            if is_worth_comparing(page.stored, old.title, old.bulk, is_home=self._holder.is_home(item))
        ]
        compared = await self._job.workers.run(compare_all, pairs) if pairs else []
        comparisons = {old.url: comparison for (old, _), comparison in zip(pairs, compared, strict=True)}
        settled: list[tuple[Item, ReadPage | Skipped]] = []
        for item, page in read:
            comparison = comparisons.get(item.url)
            is_still_login = item.url in self._logins and not comparison and asks_for_password(page.stored.body)
            if is_still_login or (comparison and comparison.is_login):
                settled.append((item, _LOGIN))
            elif comparison and comparison.is_replaced:
                self._held[item.url] = comparison
                self._homes.update([item.url] if self._holder.is_home(item) else [])
                pickled = pickle.dumps((item, page.unpacked()))
                self._job.catalog.db.execute("INSERT INTO replacements VALUES (?)", (pickled,))
            else:
                settled.append((item, page))
        return settled

    def judge(self, pages_before: int) -> Iterator[tuple[Item, ReadPage | Skipped]]:
        """What was held and is to be settled. In an outage the rest keep their old stamps, and are read next time."""
        alike = self._lookalikes()
        logins = {url for url in alike if self._held[url].has_login_form or self._held[url].asks_to_sign_in}
        notices = {url for url, it in self._held.items() if it.is_notice or url in alike} - logins
        if decisions.looks_like_maintenance(len(notices), pages_before):
            cause = f"{len(notices):,} of {pages_before:,} pages now show one notice"
        else:
            cause = "the home page has been replaced by a notice" if notices & self._homes else ""
        waiting = notices if cause and self._job.alarms.outage("notice", cause) else set()
        for number in range(1, len(self._held) + 1):
            query = "SELECT pickled FROM replacements WHERE rowid = ?"
            item, page = pickle.loads(self._job.catalog.db.execute(query, (number,)).fetchone()[0])
            if item.url not in waiting:
                yield item, _LOGIN if item.url in logins else page

    def _lookalikes(self) -> set[str]:
        """The pages that had different texts, and now say the same."""
        groups: defaultdict[bytes, list[str]] = defaultdict(list)
        for url, comparison in self._held.items():
            groups[comparison.text].append(url)
            groups[comparison.title_and_words].append(url)
        return {
            url
            for group in groups.values()
            if len({self._held[it].old_text for it in group}) >= decisions.MIN_LOOKALIKES
            for url in group
        }

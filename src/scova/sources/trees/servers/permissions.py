"""How are the permissions of a server's files and folders brought up to date?

All are asked for at every crawl, since no listing shows a change in them.
"""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from scova.sources.job import Job
from scova.sources.trees.servers.tree import ListedFolder, ServerTree, describe, is_hidden
from scova.store.catalogs.entry_columns import EntryKind
from scova.store.catalogs.permissions import PermissionsWriter
from scova.store.privacy.access_rules import ANYBODY_PASSES, NOBODY, Access, in_groups, mapping_of, sid_shown, unmapped

_ASKED_AT_ONCE = 2000
_NAMED_SIDS = 5


async def refresh_permissions(job: Job, tree: ServerTree, folders: Iterable[ListedFolder]) -> None:
    """`folders` come in the order of their places, so each after the one that holds it."""
    writer, findings, places = PermissionsWriter(job.catalog), _Findings(job), _places(tree, folders)
    above = await asyncio.wrap_future(tree.access_of_top())
    # For each folder, the rules on the way to what it holds.
    ways = {b"": frozenset([findings.known(tree.base_url, it).passage for it in above]) - {ANYBODY_PASSES}}
    while some := list(islice(places, _ASKED_AT_ONCE)):
        files = []
        for place, answer in zip(
            some, await asyncio.wrap_future(tree.access([it.rstrip(b"/") for it in some])), strict=True
        ):
            url = tree.url(place).removesuffix("/")
            access = findings.known(url, answer)
            way = ways.get(place[: place.rfind(b"/", 0, -1) + 1], frozenset([NOBODY]))
            if place.endswith(b"/"):
                ways[place] = way if access.passage in (ANYBODY_PASSES, *way) else way | {access.passage}
            files.append((url, way | {access.reading}))
        writer.add(files)
        findings.conditions.update(condition for _, condition in files)
        job.commit_if_due()
    writer.finish()
    job.notes += findings.notes()


def _places(tree: ServerTree, folders: Iterable[ListedFolder]) -> Iterator[bytes]:
    """That of a folder ends in a slash. One that the patterns leave out may still hold files that they let in."""
    for folder in folders:
        for name, kind, _, _ in folder.entries:
            place = folder.place + name + b"/" * (kind == EntryKind.FOLDER)
            if not is_hidden(name) and (
                tree.enters(place) if kind == EntryKind.FOLDER else not tree.is_excluded(place)
            ):
                yield place


class _Findings:
    """What the owner needs to hear: which files nobody will find, and what to map so that somebody does."""

    def __init__(self, job: Job) -> None:
        self._mapping = mapping_of(job.source.permissions)
        self.conditions = Counter[frozenset[str]]()
        self._unread, self._first_unread = 0, ""

    def known(self, url: str, answer: Access | OSError) -> Access:
        if isinstance(answer, Access):
            return answer
        self._unread, self._first_unread = self._unread + 1, self._first_unread or f"{url} ({describe(answer)})"
        return Access(NOBODY, NOBODY)

    def notes(self) -> Iterator[str]:
        if self._unread:
            others = f" and {self._unread - 1:,} more" * (self._unread > 1)
            yield f"the permissions of {self._first_unread}{others} could not be read; nobody finds what they guard"
        denied, allowed = Counter[str](), Counter[str]()
        hidden = unknown = 0
        for rules, count in self.conditions.items():
            entries = {entry for rule in rules for entry in unmapped(rule, self._mapping)}
            denying = [entry[1:] for entry in entries if entry[0] == "-"]
            denied.update(dict.fromkeys(denying, count))
            allowed.update({entry[1:]: count for entry in entries if entry[0] == "+"})
            unknown += count * bool(denying)
            hidden += count * (not denying and bool(entries) and not all(self._lets_somebody_in(it) for it in rules))
        for count, what, sids in ((unknown, "deny", denied), (hidden, "allow only", allowed)):
            if count:
                yield f"nobody finds {count:,} files and folders that {what} SIDs with no mapping: {_listed(sids)}"

    def _lets_somebody_in(self, rule: str) -> bool:
        return any(allows for _, allows in in_groups(rule, self._mapping))


def _listed(counts: Counter[str]) -> str:
    named = ", ".join(f"{sid_shown(sid)} ({count:,})" for sid, count in counts.most_common(_NAMED_SIDS))
    return named + f" and {len(counts) - _NAMED_SIDS:,} more" * (len(counts) > _NAMED_SIDS)

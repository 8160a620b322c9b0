"""Who may read each file of a source that follows its files' own permissions?

A file has a *condition*: rules that must all let a person in, its own and one for each folder above it. The rules name
the server's users and groups, so the owner's mapping applies when the index is read, and a change of it needs no crawl.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from scova.columns.files import write_columns
from scova.columns.runs import run_starts
from scova.columns.spans import offsets_of
from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys, Mask
from scova.index.url_rows import UrlRows
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.permissions import permissions_revision, stored_permissions
from scova.store.manifest import new_file_name
from scova.store.privacy.access_rules import ANYBODY, NOBODY, in_groups

_NOBODY = frozenset([0])
# The rank of no entry: the last, and one that denies.
_UNNAMED = np.iinfo(np.intp).max


@dataclass(frozen=True, eq=False, repr=False)
class Permissions:
    """Condition `c` is the rules numbered `members[starts[c]:starts[c + 1]]`. Condition 0 lets nobody in."""

    # Of the files' and folders' URLs, sorted, and the condition of each.
    keys: Keys
    condition: Ints
    starts: Ints
    members: Ints
    rules: Strings


def update_permissions(catalog: Catalog, folder: Path, current: str | None) -> str | None:
    """The name of the file, in `folder`, that has the catalog's permissions. It may be the `current` one."""
    if not (revision := permissions_revision(catalog)):
        return None
    if current and current.startswith(f"permissions-{revision}"):
        return current
    write_columns(folder / (name := new_file_name(f"permissions-{revision}")), _built(stored_permissions(catalog)))
    return name


def _built(files: Iterable[tuple[str, frozenset[str]]]) -> Permissions:
    """From each URL, with no slash at its end, and its rules."""
    numbers, urls, own = {frozenset([NOBODY]): 0}, [], []
    for url, rules in files:
        urls.append(url)
        own.append(numbers.setdefault(rules, len(numbers)))
    rule_numbers: dict[str, int] = {}
    members = [rule_numbers.setdefault(rule, len(rule_numbers)) for rules in numbers for rule in sorted(rules)]
    keys = UrlRows.of_pages(Strings.of(urls)).keys() if urls else np.empty(0, np.uint64)
    order = keys.argsort()
    keys, condition = keys.take(order), np.array(own, np.int32).take(order)
    if len(firsts := run_starts(keys) if urls else order) < len(keys):  # Two files that cannot be told apart.
        condition[np.repeat(sizes := np.diff(firsts, append=len(keys)), sizes) > 1] = 0
    starts = offsets_of(np.array(list(map(len, numbers))))
    return Permissions(keys, condition, starts, np.array(members, np.int32), Strings.of(list(rule_numbers)))


NO_PERMISSIONS = _built(())


class Conditions:
    """A source's conditions in the owner's groups, numbered afresh since many then say the same. Nobody meets 0.

    The work of finding those that a person meets grows with the conditions, and not with the files.
    """

    def __init__(self, stored: Permissions, mapping: Mapping[str, Sequence[str]]) -> None:
        rules: dict[tuple[tuple[str, bool], ...], int] = {(): 0}
        mapped = [in_groups(rule, mapping) for rule in stored.rules.tolist()]
        numbers = [rules.setdefault(tuple(it), len(rules)) if any(allows for _, allows in it) else 0 for it in mapped]
        members, conditions, renumbered = np.array(numbers).take(stored.members).tolist(), {_NOBODY: 0}, []
        for start, end in pairwise(stored.starts.tolist()):
            own = frozenset(members[start:end])
            renumbered.append(0 if 0 in own else conditions.setdefault(own, len(conditions)))
        self._keys, self._of_files = stored.keys, np.array(renumbered, np.intp).take(stored.condition)
        self._starts = offsets_of(np.array(list(map(len, conditions))))[:-1].astype(np.intp)
        self._members, self._rule_count = np.array(list(chain(*conditions)), np.intp), len(rules)
        # The first entry that names a person decides. Its rank is twice its place, plus one if it denies.
        entries = defaultdict[str, list[tuple[int, int]]](list)
        for rule, number in rules.items():
            for place, (group, allows) in enumerate(rule):
                entries[group].append((number, 2 * place + (not allows)))
        self._entries = {group: np.array(own, np.intp).T for group, own in entries.items()}

    def __len__(self) -> int:
        return len(self._starts)

    def of_rows(self, rows: UrlRows) -> Ints:
        """0 for a row whose permissions are not known."""
        keys = rows.keys()
        if not len(self._keys):
            return np.zeros(len(keys), np.intp)
        at = self._keys.searchsorted(keys)
        return self._of_files.take(at, mode="clip") * (self._keys.take(at, mode="clip") == keys)

    def met_by(self, groups: Collection[str]) -> Mask:
        if not (named := [self._entries[group] for group in (*groups, ANYBODY) if group in self._entries]):
            return np.zeros(len(self), np.bool_)
        rules, ranks = np.concatenate(named, axis=1)
        first = np.full(self._rule_count, _UNNAMED)
        np.minimum.at(first, rules, ranks)
        met: Mask = np.logical_and.reduceat((first & 1 == 0).take(self._members), self._starts)
        return met

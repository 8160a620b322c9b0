"""What is known of each page besides its text?"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from scova.columns.strings import Labels, Strings
from scova.columns.types import Ints, Keys, Mask


@dataclass(frozen=True)
class Facts:
    """One row a page."""

    # The page's row in its catalog, or -1 for one that was parsed and then not kept.
    id: Ints
    url: Strings
    url_key: Keys
    title: Strings
    kind: Labels
    type: Labels
    # A primary subtag, or "".
    language: Labels
    size: Ints
    # Seconds since 1970, or 0 if unknown.
    modified: Ints
    nosnippet: Mask
    # How many links it has.
    links: Ints
    # Pages of one host and layout share a family, and so a template.
    family: Ints

    def __len__(self) -> int:
        return len(self.id)


def join_facts(batches: Sequence[Facts]) -> Facts:
    return Facts(**{it.name: _join([getattr(batch, it.name) for batch in batches]) for it in fields(Facts)})


def _join(columns: list[Any]) -> Any:
    if isinstance(columns[0], Strings):
        return Strings.join(columns)
    if isinstance(columns[0], Labels):
        return Labels.of(label for column in columns for label in column.tolist())
    return np.concatenate(columns)

"""How is what is known of each page, besides its text, stored?"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from scova.columns.strings import Labels, Strings
from scova.columns.types import Ints, Keys, Mask
from scova.fields.field import Holds
from scova.fields.own import own_column
from scova.fields.table import FIELDS
from scova.fields.values import as_label

if TYPE_CHECKING:
    from scova.indexing.parsed_page import ParsedPage

# An unknown number or time.
NO_NUMBER = -(2**63)


@dataclass(frozen=True, eq=False, repr=False)
class Facts:
    """One row a page."""

    # The page's row in its catalog, or -1 for one that was parsed and then not kept.
    id: Ints
    url_key: Keys
    nosnippet: Mask
    # How many links it has.
    links: Ints
    # Pages of one host and layout share a family, and so a template.
    family: Ints
    # The columns of `fields.table`, by name. Times are among the numbers, and the owner's fields among the labels.
    labels: dict[str, Labels]
    texts: dict[str, Strings]
    numbers: dict[str, Ints]

    def __len__(self) -> int:
        return len(self.id)

    @cached_property
    def url(self) -> Strings:
        return self.texts["url"]

    @cached_property
    def title(self) -> Strings:
        return self.texts["title"]


def field_columns(pages: Sequence["ParsedPage"]) -> tuple[dict[str, Labels], dict[str, Strings], dict[str, Ints]]:
    """The `labels`, `texts` and `numbers` of these pages."""
    labels, texts, numbers = dict[str, Labels](), dict[str, Strings](), dict[str, Ints]()
    for field in FIELDS:
        if field.of_page is None:
            continue
        values: list[Any] = list(map(field.of_page, pages))
        if field.holds in (Holds.LABEL, Holds.LABELS):
            labels[field.name] = Labels.of(values)
        elif field.holds is Holds.TEXT:
            texts[field.name] = Strings.of(values)
        else:
            numbers[field.name] = np.array([NO_NUMBER if value is None else value for value in values], np.int64)
    return labels, texts, numbers


def own_columns(pages: Sequence[dict[str, list[str]]]) -> dict[str, Labels]:
    """More `labels`, from each page's values for every one of the owner's fields."""
    names = pages[0] if pages else ()
    return {own_column(name): Labels.of(as_label(page[name]) for page in pages) for name in names}


def join_facts(batches: Sequence[Facts]) -> Facts:
    return Facts(**{it.name: _join([getattr(batch, it.name) for batch in batches]) for it in fields(Facts)})


def _join(columns: list[Any]) -> Any:
    if isinstance(columns[0], dict):
        return {name: _join([by_name[name] for by_name in columns]) for name in columns[0]}
    if isinstance(columns[0], Strings):
        return Strings.join(columns)
    if isinstance(columns[0], Labels):
        return Labels.of(label for column in columns for label in column.tolist())
    return np.concatenate(columns)

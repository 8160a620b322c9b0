"""Which facets does a search show, and what does choosing a value ask for?"""

from typing import cast

import numpy as np

from scova.columns.types import Ints
from scova.fields import table
from scova.fields.own import facet_named
from scova.fields.readers import UNKNOWN
from scova.index.snapshot import Snapshot
from scova.search.fields.columns import LabelsColumn
from scova.search.fields.facets import count_facets, ordered
from scova.search.fields.site_sections import ViewSections
from scova.search.page_table import PageTable
from scova.search.results import Facets
from scova.search.rewriting.parsing import own_fields

FACETS = table.FACETS


def count(snapshot: Snapshot, pages: Ints) -> Facets:
    """Among these distinct snapshot-wide pages."""
    return count_facets(snapshot.cached(PageTable).columns, pages, snapshot.cached(own_fields))


def across_versions(snapshot: Snapshot, pages: Ints, others: Ints, group_of: Ints) -> Facets:
    """The sections and languages of these pages and their `others`, with a group of copies counted once in each.

    Versions are often sections, and choosing one, or a language, finds every page that it has. Empty with no others.
    So the languages may add up to more than the hits, and those with none are counted too, for `take_languageless`.
    """
    if not len(others):
        return {}
    from scova.search.ranking.languages.visitor_language import SiteLanguages

    columns = snapshot.cached(PageTable).columns
    sections, languages = cast(LabelsColumn | ViewSections, columns["site_section"]), columns["language"]
    rows = np.concatenate([pages, others])
    groups = group_of.take(rows).astype(np.int64)
    hits = np.where(groups > 0, groups + snapshot.page_count, rows)
    by_section, by_language = (
        rows.take(np.unique(hits << 32 | values.take(rows), return_index=True)[1])
        for values in (sections.lists, snapshot.cached(SiteLanguages).codes)
    )
    spoken = ordered("language", languages.counts(by_language))
    spoken[UNKNOWN] = len(by_language) - sum(spoken.values())
    return {"section": ordered("section", sections.counts(by_section)), "language": spoken}


def take_languageless(facets: Facets, total: int) -> int:
    """How many of one retriever's hits `lang:?` finds. Its facets are left with only the known languages."""
    counts = facets["language"]
    return counts.pop(UNKNOWN) if UNKNOWN in counts else total - sum(counts.values())


def add(first: Facets, second: Facets) -> Facets:
    """The counts for two sets of hits together, such as pages and files."""
    facets = {}
    for facet in first | second:
        ours, theirs = first.get(facet, {}), second.get(facet, {})
        if ours and theirs:
            sums = {value: ours.get(value, 0) + theirs.get(value, 0) for value in ours | theirs}
            facets[facet] = ordered(facet, sums)
        else:
            facets[facet] = ours or theirs
    return facets


def filter_text(facet: str, value: str) -> str:
    """What to add to a query to keep just the hits counted under this value."""
    row = facet_named(facet)
    prefix, typed = row.prefix, row.as_typed(value)
    return f"{prefix}:{typed}" if typed.replace("-", "").isalnum() else f'{prefix}:"{typed}"'

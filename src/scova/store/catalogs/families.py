"""Which template has been learned for each family of pages, and from which of them?"""

import json
from collections.abc import Iterable
from typing import Any

from scova.pages.content.templates.template import MIN_PAGES, SAMPLE_PAGES, Template
from scova.store.catalogs.catalog import Catalog

# About 25 MB of HTML.
_MAX_SAMPLE_BULK = 2_000_000
_IS_IMMATURE = f"(template IS NULL OR json_array_length(sample) < {SAMPLE_PAGES})"


def samples_to_learn(catalog: Catalog, *, only_new: bool) -> dict[int, list[int]]:
    """The families whose sample is not the one that their template came from, each with the new sample's ids.

    A sample is the pages with the lowest URL hashes, so it is bounded and does not depend on the order of a crawl.
    `only_new` leaves alone the templates that came from a full one.
    """
    samples = {}
    changed = "SELECT family, sample FROM templates WHERE changed" + (f" AND {_IS_IMMATURE}" if only_new else "")
    for family, old_sample in catalog.db.execute(changed).fetchall():
        sample = _sample(catalog, family)
        if len(sample) < MIN_PAGES:
            save_template(catalog, family, [], None)
        elif json.dumps(sample) == old_sample:
            catalog.db.execute("UPDATE templates SET changed = 0 WHERE family = ?", (family,))
        else:
            samples[family] = sample
    return samples


def _sample(catalog: Catalog, family: int) -> list[int]:
    sample: list[int] = []
    total = 0
    lowest = "SELECT id, bulk FROM pages WHERE family = ? ORDER BY url_key LIMIT ?"
    for page_id, bulk in catalog.db.execute(lowest, (family, SAMPLE_PAGES)):
        total += bulk
        if total > _MAX_SAMPLE_BULK and len(sample) >= MIN_PAGES:
            break
        sample.append(page_id)
    return sample


def save_template(catalog: Catalog, family: int, sample: list[int], template: Any, *, settled: bool = True) -> None:
    """`template` is in its JSON form. One that is not `settled` came from a crawl that is still adding pages."""
    stored = None if template is None else json.dumps(template, sort_keys=True)
    row = (family, not settled, json.dumps(sample), stored)
    catalog.db.execute("INSERT OR REPLACE INTO templates VALUES (?, ?, ?, ?)", row)


def forget_templates(catalog: Catalog) -> None:
    catalog.db.execute("DELETE FROM templates")
    catalog.db.execute("INSERT INTO templates (family) SELECT DISTINCT family FROM pages")


def stored_templates(catalog: Catalog, families: Iterable[int]) -> dict[int, str]:
    """The JSON text of the templates that there are."""
    chosen = (
        "SELECT family, template FROM templates WHERE template NOT NULL AND family IN (SELECT value FROM json_each(?))"
    )
    return dict(catalog.db.execute(chosen, (json.dumps(list(families)),)))


def load_templates(catalog: Catalog, families: Iterable[int]) -> dict[int, Template]:
    return {
        family: Template.from_json(json.loads(text)) for family, text in stored_templates(catalog, families).items()
    }

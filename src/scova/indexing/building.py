"""How does a worker make a segment's files?

The tasks here read the catalog and write only new files. What they call takes and gives plain values, so that a
cluster's worker, which has neither, can do the same.
"""

import contextlib
import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from scova.columns.checked import Later
from scova.columns.compressed import CompressedBytes
from scova.columns.files import map_columns, write_columns
from scova.columns.spans import disjoint
from scova.columns.types import Ints, Mask
from scova.errors import DamagedFileError
from scova.index.copy_keys import CopyKeys, build_copy_keys
from scova.index.list_pages import ListedPages, Quotes, are_repeated, find_lists, without_teasers
from scova.index.meaning.chunks import find_chunks
from scova.index.meaning.vectors import Meaning, build_meaning
from scova.index.parsed.body import Body, Part
from scova.index.parsed.link_text import LINK_ROW, LinkRows, incoming_words
from scova.index.postings.build import build_postings
from scova.index.postings.neighbours import find_neighbours
from scova.index.reader.text import Zones
from scova.index.segment import Liveness, Weights
from scova.index.stored.body import StoredBody, pack_parts
from scova.index.translations import find_translations
from scova.indexing import crossings
from scova.indexing.reading import SPOOL_NAME, Selectors, page_bulks, read_stored
from scova.pages.attributes import AttributeTable
from scova.pages.content.classify import classify
from scova.pages.content.templates.template import Template, learn
from scova.pages.facts.notes import chrome_notes, stock_notes, with_notes
from scova.pages.facts.read import PageFacts
from scova.pages.model import Pages, join_pages
from scova.pages.parse import Markup
from scova.store.catalogs.catalog import Catalog, StoredPage
from scova.store.catalogs.families import load_templates
from scova.store.manifest import SegmentEntry, new_file_name
from scova.text.word_vectors import word_vectors

# About 1.5 MB of HTML.
_BATCH_BULK = 120_000
_BATCH_PAGES = 500
# Their HTML takes less memory than building a segment does.
_SAMPLES_BULK = 10_000_000
# A part with fewer of its pages kept than this is parsed again without the others.
_MIN_KEPT_SHARE = 0.85

# By part, the id of the page in each slot.
PartRows = dict[str, dict[int, int]]
PageOf = Callable[[int], StoredPage | None]


def write_body(
    folder: Path, ids: Sequence[int], selectors: Selectors, keep_parts: bool, is_erasing: bool
) -> SegmentEntry | None:
    """Make a body of these catalog rows, from their parts where those are still there. None if all were dropped.

    `is_erasing` lets in no other page, not even as a dead one.
    """
    spool = folder / SPOOL_NAME
    with Catalog(folder) as catalog:
        rows_by_part = part_rows(catalog, ids)
        parts, to_parse = usable_parts(rows_by_part, lambda name: _spooled(spool / name), is_erasing)
        body = make_body(parts, to_parse, catalog.page_by_id, selectors)
    if body is None:
        return None
    entry = entry_of(body)
    write_columns(folder / entry.body, body)
    if not keep_parts:
        for name in rows_by_part:
            with contextlib.suppress(OSError):  # Windows keeps a part that another worker has mapped.
                (spool / name).unlink()
    return with_live(folder, entry, body, body.facts.id >= 0)


def part_rows(catalog: Catalog, ids: Sequence[int]) -> PartRows:
    chosen = "SELECT part, slot, id FROM pages WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    rows_by_part: PartRows = {}
    for name, slot, page_id in catalog.db.execute(chosen, (json.dumps(list(ids)),)):
        rows_by_part.setdefault(name, {})[slot] = page_id
    return rows_by_part


def usable_parts(
    rows_by_part: PartRows, part_of: Callable[[str], Part | None], is_erasing: bool
) -> tuple[list[Part], list[int]]:
    """And the ids of the pages that must be parsed again."""
    parts, to_parse = list[Part](), list[int]()
    for name, rows in rows_by_part.items():
        part = part_of(name)
        if part and len(rows) >= (1 if is_erasing else _MIN_KEPT_SHARE) * len(part.facts):
            parts.append(_with_ids(part, rows))
        else:
            to_parse += rows.values()
    return parts, to_parse


def make_body(parts: list[Part], to_parse: Sequence[int], page_of: PageOf, selectors: Selectors) -> StoredBody | None:
    """It empties `parts`, to free their memory."""
    for batch in batches(page_of, to_parse):
        parts.append(_with_ids(read_stored(list(batch.values()), selectors), dict(enumerate(batch))))
    return pack_parts(parts) if parts else None


def with_live(folder: Path, entry: SegmentEntry, body: StoredBody, live: Mask) -> SegmentEntry:
    """The same segment with just these pages live."""
    name = None if live.all() else new_file_name("live")
    if name:
        write_columns(folder / name, Liveness(live))
    words, links = np.diff(body.page_tokens)[live].sum(), body.facts.links[live].sum()
    return replace(entry, live=name, live_pages=int(live.sum()), words=int(words), links=int(links))


def learn_templates(folder: Path, samples: Sequence[Sequence[int]], selectors: Selectors) -> list[Any]:
    """The JSON form of each sample's template; None for a sample that has been dropped."""
    templates = []
    with Catalog(folder) as catalog:
        for together in sample_groups(catalog, samples):
            pages = {page_id: catalog.page_by_id(page_id) for page_id in sorted(chain(*together))}
            templates += make_templates(together, pages.get, selectors)
    return templates


def sample_groups(catalog: Catalog, samples: Sequence[Sequence[int]]) -> Iterator[list[Sequence[int]]]:
    """Samples lie scattered over the packs. So the pages of several are read together, in the order of their ids."""
    total_bulk = "SELECT total(bulk) FROM pages WHERE id IN (SELECT value FROM json_each(?))"
    waiting, bulk = list[Sequence[int]](), 0
    for count, sample in enumerate(samples, 1):
        waiting.append(sample)
        bulk += catalog.db.execute(total_bulk, (json.dumps(list(sample)),)).fetchone()[0]
        if bulk >= _SAMPLES_BULK or count == len(samples):
            yield waiting
            waiting, bulk = [], 0


def make_templates(samples: Sequence[Sequence[int]], page_of: PageOf, selectors: Selectors) -> list[Any]:
    templates = []
    for sample in samples:
        markups = ([Markup(page.body, page.charset) for page in it.values()] for it in batches(page_of, sample))
        parsed = [_with_own_notes(*selectors.parse_with_facts(batch)[:2]) for batch in markups]
        templates.append(_learnt(join_pages(parsed)).to_json() if parsed else None)
    return templates


def _with_own_notes(pages: Pages, facts: Sequence[PageFacts]) -> Pages:
    return with_notes(pages, AttributeTable(pages.openings), [it.notes for it in facts])


def _learnt(sample: Pages) -> Template:
    return replace(learn(sample), stock_notes=stock_notes(sample))


@dataclass(frozen=True, eq=False, repr=False)
class LastingWeights:
    """What stays when a segment is weighed again under the same templates."""

    zones: Later[Zones]
    meaning: Meaning
    copy_keys: Later[CopyKeys]


def lasting_weights(path: Path) -> LastingWeights:
    weights = map_columns(path, Weights)
    return LastingWeights(weights.zones, weights.meaning, weights.copy_keys)


def write_weights(folder: Path, entry: SegmentEntry, has_crossings: bool, keep_zones: bool) -> str:
    """Gives the new file's name. Unless its crossings were gathered, the segment is taken to be the only one."""
    body, live = map_columns(folder / entry.body, StoredBody), crossings.live_rows(folder, entry)
    earlier = lasting_weights(folder / entry.weights) if keep_zones else None
    with Catalog(folder) as catalog:
        templates = {} if keep_zones else load_templates(catalog, entry.families)
    links = crossings.links_from_others(folder, entry) if has_crossings else None
    check = partial(crossings.are_repeated_anywhere, folder, entry) if has_crossings else None
    write_columns(
        folder / (name := new_file_name("weights")), make_weights(body, live, earlier, templates, links, check)
    )
    return name


def make_weights(
    stored: StoredBody,
    live: Ints,
    earlier: LastingWeights | None,
    templates: Mapping[int, Template],
    links_from_others: LinkRows | None,
    check_quotes: Callable[[Quotes], Mask] | None,
) -> Weights:
    """Tell content from chrome, unless the `earlier` weights' zones still hold, and weigh each word of each page."""
    if not earlier:  # A small site has too few segments for the cores, and loading takes a tenth of a second.
        (loading := threading.Thread(target=word_vectors)).start()
    body = stored.unpack()
    zones = earlier.zones.value if earlier else _classify(body, templates)
    from_others = np.empty(0, LINK_ROW) if links_from_others is None else links_from_others
    link_words = incoming_words(body.facts.url_key, live, body.word_keys, stored.link_text.value, from_others)
    is_list, *repeated = find_lists(body, zones.zones, check_quotes or partial(_are_repeated_within, stored, live))
    muted = disjoint(*np.concatenate([[zones.muted_start, zones.muted_end], repeated], 1))
    postings, roles = build_postings(body, zones.zones, link_words, muted)
    if earlier:
        meaning, copy_keys = earlier.meaning, earlier.copy_keys
    else:
        loading.join()
        own_roles = without_teasers(body, is_list, roles)
        meaning = build_meaning(body, own_roles, find_chunks(body.tokens, own_roles))
        copy_keys = Later.of(build_copy_keys(body, roles))
    neighbours = find_neighbours(body, roles)
    return Weights(Later.of(zones), postings, neighbours, meaning, is_list, copy_keys, find_translations(body))


def _are_repeated_within(body: StoredBody, live: Ints, quotes: Quotes) -> Mask:
    listed = ListedPages([body.teasers.value])
    listed.look_in(0, body.facts, live)
    return are_repeated(quotes, *listed.of(body.teasers.value), lambda _: body)


def _spooled(path: Path) -> Part | None:
    """None if it is gone, as when another worker has just built from the same part."""
    try:
        return map_columns(path, Part)
    except DamagedFileError:
        return None


def _classify(body: Body, templates: Mapping[int, Template]) -> Zones:
    stock = {family: template.stock_notes for family, template in templates.items()}
    pages, families = body.pages, body.facts.family
    verdicts = classify(pages, [templates.get(family) for family in families.tolist()])
    chrome = chrome_notes(pages, verdicts, families, stock)
    starts, ends = disjoint(
        np.append(verdicts.muted_start, pages.note_start[chrome]), np.append(verdicts.muted_end, pages.note_end[chrome])
    )
    return Zones(CompressedBytes.of(verdicts.zones.astype(np.uint8)), starts, ends)


def batches(page_of: PageOf, ids: Sequence[int]) -> Iterator[dict[int, StoredPage]]:
    batch: dict[int, StoredPage] = {}
    bulk = 0
    for page_id in ids:
        if page := page_of(page_id):
            batch[page_id], bulk = page, bulk + page.bulk
        if bulk >= _BATCH_BULK or len(batch) >= _BATCH_PAGES:
            yield batch
            batch, bulk = {}, 0
    if batch:
        yield batch


def _with_ids(part: Part, ids_by_slot: dict[int, int]) -> Part:
    ids = np.full(len(part.facts), -1, np.int64)
    ids[list(ids_by_slot)] = list(ids_by_slot.values())
    return replace(part, facts=replace(part.facts, id=ids))


def entry_of(body: StoredBody) -> SegmentEntry:
    """With a new name for its file. `with_live` completes it."""
    ids = body.facts.id[body.facts.id >= 0]
    origins = {"/".join(url.split("/", 3)[:3]) for url in body.facts.url.tolist() if url.startswith("http")}
    return SegmentEntry(
        body=new_file_name("body"),
        weights="",
        live=None,
        first_id=int(ids.min()),
        last_id=int(ids.max()),
        pages=len(body.facts),
        live_pages=0,
        words=0,
        links=0,
        bulk=int(page_bulks(body.page_tokens, body.elements.page_elements, body.page_text).sum()),
        families=np.unique(body.facts.family).tolist(),
        origins=sorted(origins),
    )

"""How does a worker make a segment's files? Each task here reads the catalog and writes only new files."""

import contextlib
import json
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from scova.columns.checked import Later
from scova.columns.compressed import CompressedBytes
from scova.columns.files import map_columns, write_columns
from scova.columns.spans import disjoint
from scova.columns.types import Mask
from scova.errors import DamagedFileError
from scova.index.copy_keys import build_copy_keys
from scova.index.list_pages import find_lists, without_teasers
from scova.index.meaning.chunks import find_chunks
from scova.index.meaning.vectors import build_meaning
from scova.index.parsed.body import Body, Part
from scova.index.parsed.link_text import incoming_words
from scova.index.postings.build import build_postings
from scova.index.postings.neighbours import find_neighbours
from scova.index.reader.text import Zones
from scova.index.segment import Liveness, Weights
from scova.index.stored.body import StoredBody, pack_parts
from scova.index.translations import find_translations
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


def write_body(
    folder: Path, ids: Sequence[int], selectors: Selectors, keep_parts: bool, is_erasing: bool
) -> SegmentEntry | None:
    """Make a body of these catalog rows, from their parts where those are still there. None if all were dropped.

    `is_erasing` lets in no other page, not even as a dead one.
    """
    with Catalog(folder) as catalog:
        chosen = "SELECT part, slot, id FROM pages WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
        rows_by_part: dict[str, dict[int, int]] = {}
        spool = folder / SPOOL_NAME
        for name, slot, page_id in catalog.db.execute(chosen, (json.dumps(list(ids)),)):
            rows_by_part.setdefault(name, {})[slot] = page_id
        parts, to_parse = list[Part](), list[int]()
        for name, rows in rows_by_part.items():
            part = _spooled(spool / name)
            if part and len(rows) >= (1 if is_erasing else _MIN_KEPT_SHARE) * len(part.facts):
                parts.append(_with_ids(part, rows))
            else:
                to_parse += rows.values()
        for batch in _batches(catalog.page_by_id, to_parse):
            parts.append(_with_ids(read_stored(list(batch.values()), selectors), dict(enumerate(batch))))
    if not parts:
        return None
    body = pack_parts(parts)
    parts.clear()
    part = None
    entry = _entry(body)
    write_columns(folder / entry.body, body)
    if not keep_parts:
        for name in rows_by_part:
            with contextlib.suppress(OSError):  # Windows keeps a part that another worker has mapped.
                (spool / name).unlink()
    return with_live(folder, entry, body, body.facts.id >= 0)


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
        for sample, pages in _with_pages(catalog, samples):
            markups = ([Markup(page.body, page.charset) for page in it.values()] for it in _batches(pages.get, sample))
            parsed = [_with_own_notes(*selectors.parse_with_facts(batch)[:2]) for batch in markups]
            templates.append(_learnt(join_pages(parsed)).to_json() if parsed else None)
    return templates


def _with_pages(
    catalog: Catalog, samples: Sequence[Sequence[int]]
) -> Iterator[tuple[Sequence[int], dict[int, StoredPage | None]]]:
    """Samples lie scattered over the packs. So the pages of several are read together, in the order of their ids."""
    total_bulk = "SELECT total(bulk) FROM pages WHERE id IN (SELECT value FROM json_each(?))"
    waiting, bulk = list[Sequence[int]](), 0
    for count, sample in enumerate(samples, 1):
        waiting.append(sample)
        bulk += catalog.db.execute(total_bulk, (json.dumps(list(sample)),)).fetchone()[0]
        if bulk >= _SAMPLES_BULK or count == len(samples):
            pages = {page_id: catalog.page_by_id(page_id) for page_id in sorted(chain(*waiting))}
            yield from ((it, pages) for it in waiting)
            waiting, bulk = [], 0


def _with_own_notes(pages: Pages, facts: Sequence[PageFacts]) -> Pages:
    return with_notes(pages, AttributeTable(pages.openings), [it.notes for it in facts])


def _learnt(sample: Pages) -> Template:
    return replace(learn(sample), stock_notes=stock_notes(sample))


def write_weights(folder: Path, entry: SegmentEntry, linking_bodies: Sequence[str], keep_zones: bool) -> str:
    """Tell content from chrome, and weigh each word of each page. Gives the new file's name."""
    if not keep_zones:  # A small site has too few segments for the cores, and loading takes a tenth of a second.
        (loading := threading.Thread(target=word_vectors)).start()
    body = map_columns(folder / entry.body, StoredBody).unpack()
    earlier = map_columns(folder / entry.weights, Weights) if keep_zones else None
    zones = earlier.zones.value if earlier else _classify(folder, entry, body)

    def bodies() -> Iterator[StoredBody]:
        return (map_columns(folder / name, StoredBody) for name in linking_bodies)

    link_words = incoming_words(body.facts.url_key, body.word_keys, (it.link_text.value for it in bodies()))
    is_list, *repeated = find_lists(body, zones.zones, bodies())
    muted = disjoint(*np.concatenate([[zones.muted_start, zones.muted_end], repeated], 1))
    postings, roles = build_postings(body, zones.zones, link_words, muted)
    if earlier:
        meaning, copy_keys = earlier.meaning, earlier.copy_keys
    else:
        loading.join()
        own_roles = without_teasers(body, is_list, roles)
        meaning = build_meaning(body, own_roles, find_chunks(body.tokens, own_roles))
        copy_keys = Later.of(build_copy_keys(body, roles))
    neighbours, name = find_neighbours(body, roles), new_file_name("weights")
    weights = Weights(Later.of(zones), postings, neighbours, meaning, is_list, copy_keys, find_translations(body))
    write_columns(folder / name, weights)
    return name


def _spooled(path: Path) -> Part | None:
    """None if it is gone, as when another worker has just built from the same part."""
    try:
        return map_columns(path, Part)
    except DamagedFileError:
        return None


def _classify(folder: Path, entry: SegmentEntry, body: Body) -> Zones:
    with Catalog(folder) as catalog:
        templates = load_templates(catalog, entry.families)
    stock = {family: template.stock_notes for family, template in templates.items()}
    pages, families = body.pages, body.facts.family
    verdicts = classify(pages, [templates.get(family) for family in families.tolist()])
    chrome = chrome_notes(pages, verdicts, families, stock)
    starts, ends = disjoint(
        np.append(verdicts.muted_start, pages.note_start[chrome]), np.append(verdicts.muted_end, pages.note_end[chrome])
    )
    return Zones(CompressedBytes.of(verdicts.zones.astype(np.uint8)), starts, ends)


def _batches(page_of: Callable[[int], StoredPage | None], ids: Sequence[int]) -> Iterator[dict[int, StoredPage]]:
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


def _entry(body: StoredBody) -> SegmentEntry:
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

"""How are pages parsed, and segments built, on a cluster?

A parsed batch is several times the size of its segment, so it stays on the shelf of the worker that made it, and the
segment is built there. If that worker is lost, the caller sends the stored pages to another.
"""

import asyncio
import pickle
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import zstandard

from scova.cluster.steps.documents import with_bodies
from scova.cluster.worker.outpost import Bench
from scova.columns.files import columns_as_bytes, columns_from_bytes, map_columns, write_column_bytes
from scova.columns.types import Ints, Mask
from scova.errors import DamagedFileError
from scova.index.list_pages import Quotes
from scova.index.parsed.body import Part
from scova.index.parsed.link_text import LinkRows
from scova.index.stored.body import StoredBody
from scova.indexing import building, crossings
from scova.indexing.building import LastingWeights, PartRows
from scova.indexing.fetched import Fetched, ReadPage
from scova.indexing.reading import Selectors, machine_of, make_part, new_part_name
from scova.pages.content.templates.template import Template
from scova.processes.memory import release_freed_memory
from scova.store.catalogs.catalog import Catalog, StoredPage
from scova.store.catalogs.families import load_templates
from scova.store.catalogs.packs import pack_bodies
from scova.store.manifest import SegmentEntry, new_file_name

if TYPE_CHECKING:
    from scova.cluster.steps.sender import Sender

# By id; None for a page that has been dropped.
StoredPages = dict[int, StoredPage | None]

_QUICK_LEVEL = -3


async def send_batch(
    sender: "Sender", batch: Sequence[Fetched], selectors: Selectors, spool: Path, with_links: bool, robot_name: str
) -> list[ReadPage]:
    return await sender.perform(_parse, await with_bodies(batch), selectors, with_links, robot_name)


def _parse(
    bench: Bench, batch: Sequence[Fetched], selectors: Selectors, with_links: bool, robot: str
) -> list[ReadPage]:
    part, pages = make_part(batch, selectors, name := new_part_name(bench.machine), with_links, robot)
    bench.to_keep[name] = zstandard.compress(pickle.dumps(part, pickle.HIGHEST_PROTOCOL), _QUICK_LEVEL)
    return pages


class _Built(NamedTuple):
    """Unless pages are `missing`, which the worker must be sent first. With no `entry`, all had been dropped."""

    missing: Sequence[int] = ()
    entry: SegmentEntry | None = None
    content: bytes = b""


async def send_body(
    sender: "Sender", folder: Path, ids: Sequence[int], selectors: Selectors, keep_parts: bool, is_erasing: bool
) -> SegmentEntry | None:
    def part_rows() -> PartRows:
        with Catalog(folder) as catalog:
            return building.part_rows(catalog, ids)

    def store(entry: SegmentEntry, content: bytes) -> SegmentEntry:
        write_column_bytes(folder / entry.body, content)
        body = map_columns(folder / entry.body, StoredBody)
        return building.with_live(folder, entry, body, body.facts.id >= 0)

    async with sender.turn("part rows"):
        line = sender.machines.line_of(_commonest_machine(await asyncio.to_thread(part_rows)))
    async with sender.turn("body", line):
        release_freed_memory()
        rows, pages = await asyncio.to_thread(part_rows), StoredPages()
        elsewhere = (own.values() for name, own in rows.items() if not line or machine_of(name) != line.tag)
        built = _Built(missing=list(chain(*elsewhere)))
        while True:
            pages |= await asyncio.to_thread(_stored_pages, folder, built.missing)
            arguments = rows, pages, selectors, keep_parts, is_erasing
            if not (built := await sender.perform(_build_body, *arguments, near=line, takes=rows)).missing:
                return built.entry and await asyncio.to_thread(store, built.entry, built.content)


def _commonest_machine(rows: PartRows) -> str:
    pages = Counter[str]()
    for name, own in rows.items():
        pages[machine_of(name)] += len(own)
    return max(pages, key=pages.__getitem__, default="")


def _build_body(
    bench: Bench, rows: PartRows, pages: StoredPages, selectors: Selectors, keep_parts: bool, is_erasing: bool
) -> _Built:
    def part_of(name: str) -> Part | None:
        return pickle.loads(zstandard.decompress(bench.taken.pop(name))) if name in bench.taken else None

    parts, to_parse = building.usable_parts(rows, part_of, is_erasing)
    if missing := [page_id for page_id in to_parse if page_id not in pages]:
        return _Built(missing)
    if not keep_parts:
        bench.to_forget += rows
    # A pack keeps what it has decoded, so each page goes once it is parsed.
    body = building.make_body(parts, to_parse, pages.pop, selectors)
    return _Built() if body is None else _Built((), building.entry_of(body), columns_as_bytes(body))


def _stored_pages(folder: Path, ids: Iterable[int]) -> StoredPages:
    """In new packs, which hold nothing else."""
    pages = StoredPages.fromkeys(ids := sorted(ids))
    with Catalog(folder) as catalog:
        for batch in building.batches(catalog.page_by_id, ids):
            packed = pack_bodies([page.body for page in batch.values()])
            pages |= {key: replace(page, html=html) for (key, page), html in zip(batch.items(), packed, strict=True)}
    return pages


async def send_samples(
    sender: "Sender", folder: Path, samples: Sequence[Sequence[int]], selectors: Selectors
) -> list[Any]:
    def groups() -> list[list[Sequence[int]]]:
        with Catalog(folder) as catalog:
            return list(building.sample_groups(catalog, samples))

    templates = []
    async with sender.turn("samples"):
        for together in await asyncio.to_thread(groups):
            pages = await asyncio.to_thread(_stored_pages, folder, chain(*together))
            templates += await sender.perform(_learn, together, pages, selectors)
    return templates


def _learn(bench: Bench, samples: Sequence[Sequence[int]], pages: StoredPages, selectors: Selectors) -> list[Any]:
    return building.make_templates(samples, pages.get, selectors)


class _Weighing(NamedTuple):
    """`links` is None for a segment that is taken alone. `are_repeated` answers the quotes of an earlier try."""

    body_path: Path
    body: bytes
    live: Ints
    earlier_path: Path
    earlier: bytes | None
    templates: dict[int, Template]
    links: LinkRows | None
    are_repeated: Mask | None = None


class _QuotesToCheck(Exception):
    """Only the caller has the pages that a list quotes, and only the worker can tell which pages are lists."""


async def send_weights(
    sender: "Sender", folder: Path, entry: SegmentEntry, has_crossings: bool, keep_zones: bool
) -> str:
    def load() -> _Weighing:
        body, earlier = folder / entry.body, folder / entry.weights
        with Catalog(folder) as catalog:
            templates = {} if keep_zones else load_templates(catalog, entry.families)
        links = crossings.links_from_others(folder, entry) if has_crossings else None
        live = crossings.live_rows(folder, entry)
        lasting = columns_as_bytes(building.lasting_weights(earlier)) if keep_zones else None
        return _Weighing(body, _read(body), live, earlier, lasting, templates, links)

    async with sender.turn("weights"):
        release_freed_memory()
        weighing = await asyncio.to_thread(load)
        try:
            content = await sender.perform(_weigh, weighing)
        except _QuotesToCheck as asked:
            answer = await sender.local.run(crossings.are_repeated_anywhere, folder, entry, *asked.args)
            content = await sender.perform(_weigh, weighing._replace(are_repeated=answer))
        await asyncio.to_thread(write_column_bytes, folder / (name := new_file_name("weights")), content)
    return name


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise DamagedFileError(path) from None


def _weigh(bench: Bench, given: _Weighing) -> bytes:
    def check(quotes: Quotes) -> Mask:
        if given.are_repeated is None:
            raise _QuotesToCheck(quotes)
        return given.are_repeated

    body = columns_from_bytes(given.body, StoredBody, given.body_path)
    earlier = columns_from_bytes(given.earlier, LastingWeights, given.earlier_path) if given.earlier else None
    own_check = None if given.links is None else check
    return columns_as_bytes(building.make_weights(body, given.live, earlier, given.templates, given.links, own_check))

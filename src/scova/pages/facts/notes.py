"""What does a page say that it does not show, such as its description or an image's text alternative?

Such a note is searched like text, so it is written after its page's text. There it lies in no element and no block,
where neither a selector nor the page's content can meet it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from scova.columns.spans import found_in, hash_spans, intern_pairs, offsets_of
from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys, Mask
from scova.pages.attributes import AttributeTable, unescape
from scova.pages.content.overrides import IGNORE_MARKS
from scova.pages.content.verdicts import Verdicts
from scova.pages.facts.statements import tidy
from scova.pages.model import Pages, Zone

MAX_NOTE_CHARS = 1000

_SHOWN = ("img", "area", "input", "svg", "canvas", "video", "audio", "object", "embed", "iframe", "math", "figure")
# Each attribute that puts into words what an element shows, and the elements that it does so for.
_ALTERNATIVES = {"alt": _SHOWN, "aria-label": _SHOWN[:2] + _SHOWN[3:], "title": (*_SHOWN[:2], *_SHOWN[3:], "abbr")}
_LEAST_STOCK_PAGES, _STOCK_SHARE = 3, 0.5


def with_notes(pages: Pages, attributes: AttributeTable, stated: Sequence[Sequence[tuple[str, bool]]]) -> Pages:
    """`stated` has the notes on each page as a whole, and whether a snippet may quote each."""
    notes = [(root, *note) for root, own in zip(pages.page_elements.tolist(), stated, strict=False) for note in own]
    notes = [note for note in notes if note[1]] + list(_alternatives(pages, attributes))
    notes.sort(key=lambda note: note[0])
    elements = np.array([note[0] for note in notes], np.int32)
    page = pages.page_of_elements(elements)
    # A page's tokens are found through its blocks.
    kept = np.flatnonzero(np.diff(pages.page_blocks).take(page))
    if not len(kept):
        return pages
    notes, elements, page = [notes[row] for row in kept.tolist()], elements[kept], page[kept]
    lines = [f"{text}\n".encode(errors="replace") for _, text, _ in notes]
    line_offsets = offsets_of(np.array([len(line) for line in lines]))
    first_line = page.searchsorted(np.arange(len(pages) + 1))
    shifts = line_offsets.take(first_line).astype(np.int32)

    pieces: list[bytes | memoryview] = []
    texts, firsts = pages.page_text.tolist(), first_line.tolist()
    for number in range(len(pages)):
        pieces += [pages.text.data[texts[number] : texts[number + 1]], *lines[firsts[number] : firsts[number + 1]]]
    pieces.append(pages.text.data[texts[-1] :])
    of_elements = np.repeat(shifts[:-1], np.diff(pages.page_elements))
    of_blocks = np.repeat(shifts[:-1], np.diff(pages.page_blocks))
    of_hidden = shifts.take(pages.page_text[:-1].searchsorted(pages.hidden_start, "right") - 1)
    starts = (pages.page_text.take(page + 1) + line_offsets[:-1]).astype(np.int32)
    return replace(
        pages,
        text=np.frombuffer(bytearray().join(pieces), np.uint8),
        page_text=pages.page_text + shifts,
        text_start=pages.text_start + of_elements,
        text_end=pages.text_end + of_elements,
        block_start=pages.block_start + of_blocks,
        block_end=pages.block_end + of_blocks,
        hidden_start=pages.hidden_start + of_hidden,
        hidden_end=pages.hidden_end + of_hidden,
        note_start=starts,
        note_end=(starts + np.diff(line_offsets) - 1).astype(np.int32),
        note_element=elements,
        note_quotable=np.array([quotable for _, _, quotable in notes], np.bool_),
    )


def stock_notes(sample: Pages) -> tuple[int, ...]:
    """The keys of the notes that most of these pages have, and that so tell nothing of any."""
    keys, numbers = np.unique(_keys(sample), return_inverse=True)
    once_a_page = intern_pairs(numbers, sample.page_of_elements(sample.note_element))[1]
    counts = np.bincount(numbers[once_a_page], minlength=len(keys))
    return tuple(keys[(counts >= _LEAST_STOCK_PAGES) & (counts > _STOCK_SHARE * len(sample))].tolist())


def chrome_notes(pages: Pages, verdicts: Verdicts, families: Ints, stock: dict[int, tuple[int, ...]]) -> Mask:
    """Per note: does it lie in chrome, or is it among the `stock` notes of its page's family?"""
    page = pages.page_of_elements(pages.note_element)
    chrome = (pages.parent.take(pages.note_element) >= 0) & ~_amid_content(pages, verdicts)
    keys, family_of_note = _keys(pages), families.take(page)
    for family, known in stock.items():
        if known:
            chrome |= (family_of_note == family) & found_in(np.array(known, np.uint64), keys)
    return chrome


def _keys(pages: Pages) -> Keys:
    return hash_spans(pages.text, pages.note_start, pages.note_end)


def _alternatives(pages: Pages, attributes: AttributeTable) -> Iterator[tuple[int, str, bool]]:
    """Each text alternative that the owner has not ruled out: its element, its text, and whether it may be quoted."""
    texts: dict[int, dict[str, None]] = {}
    for attribute, tags in _ALTERNATIVES.items():
        values = attributes.named(attribute)
        shows = pages.openings_named(tags).take(values.owner)
        if attribute == "aria-label":
            shows |= np.array([' role="img"' in pages.openings[it] for it in values.owner.tolist()], np.bool_)
        if not len(rows := np.flatnonzero(shows & (values.end > values.start))):
            continue
        stored = Strings.from_spans(pages.openings.data, values.start[rows], values.end[rows]).tolist()
        for opening, value in zip(values.owner[rows].tolist(), stored, strict=True):
            if text := tidy(unescape(value))[:MAX_NOTE_CHARS]:
                texts.setdefault(opening, {})[text] = None
    if not texts:
        return
    described = np.zeros(len(pages.openings), np.bool_)
    described[list(texts)] = True
    elements = np.flatnonzero(described.take(pages.opening))
    ignored = np.logical_or.reduce([pages.openings_named(["nav"]), *map(attributes.having, IGNORE_MARKS)])
    elements = elements[~_within(pages, ignored, elements)]
    elements = elements[~_in_ranges(pages.hidden_start, pages.hidden_end + 1, pages.text_start.take(elements))]
    quotable = ~_within(pages, attributes.having("data-nosnippet"), elements)
    for element, opening, may_quote in zip(
        elements.tolist(), pages.opening.take(elements).tolist(), quotable.tolist(), strict=True
    ):
        for text in texts[opening]:
            yield element, text, may_quote


def _within(pages: Pages, openings: Mask, elements: Ints) -> Mask:
    """Per element: is it, or is it inside, an element with one of these start tags?"""
    outer = np.flatnonzero(openings.take(pages.opening)) if openings.any() else elements[:0]
    return _in_ranges(outer, pages.end.take(outer), elements)


def _in_ranges(starts: Ints, ends: Ints, places: Ints) -> Mask:
    """`starts` are sorted. The ranges may nest."""
    reach = np.maximum.accumulate(np.append([0], ends))
    return np.asarray(reach.take(starts.searchsorted(places, "right")) > places)


def _amid_content(pages: Pages, verdicts: Verdicts) -> Mask:
    """Per note: is there content next to its element, within the smallest element around it that has text?"""
    box = pages.note_element.copy()
    climbing = np.arange(len(box))
    while len(climbing):
        at = box[climbing]
        is_blank = pages.block_end.searchsorted(pages.text_start[at], "right") >= pages.block_start.searchsorted(
            pages.text_end[at]
        )
        climbing = climbing[is_blank & (pages.parent[at] >= 0)]
        box[climbing] = pages.parent[box[climbing]]
    first = pages.block_end.searchsorted(pages.text_start.take(box), "right")
    last = pages.block_start.searchsorted(pages.text_end.take(box)) - 1
    place = pages.text_start.take(pages.note_element)
    before = (pages.block_start.searchsorted(place, "right") - 1).clip(first, last)
    after = pages.block_end.searchsorted(place).clip(first, last)
    zones = verdicts.zones.take(np.array([before, after]), mode="clip")
    # A page that has no text but its title has nothing to tell chrome by.
    is_content = (zones != Zone.CHROME) & ((zones != Zone.TITLE) | (first == last))
    return is_content.any(0) & ~_in_ranges(verdicts.muted_start + 1, verdicts.muted_end, place)

"""Which pages of a segment hold a term in their content, and where?

A term is a stem in one language, which also stands for the identifiers that it is a part of, or a pair of Chinese or
Japanese characters. Chrome has no postings: it is found through the vocabulary's positions.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from zlib import crc32

import numpy as np

from scova.columns.spans import ranges
from scova.columns.types import Bytes, Floats, Ints, Keys, Mask
from scova.indexes import impacts
from scova.indexes.body import Body
from scova.indexes.impacts import OTHER_VARIANT, TERM_SHIFT, VARIANT_BITS, run_starts
from scova.indexes.link_text import LinkWords
from scova.indexes.passages import Passages, find_passages
from scova.indexes.standing import KIND, PART, STANDING_BITS, Standing, token_standings
from scova.indexes.term_keys import pair_key, stem_key, word_keys
from scova.indexes.tokens import STARTS_BLOCK
from scova.text.identifiers import parts
from scova.text.stems import stem_all, stem_language
from scova.text.tokens import is_ideograph

# In `Postings.variants`, for a word that no content in the language holds.
ABSENT = 255

# Small enough for the temporary arrays to stay in the processor's cache.
_CHUNK = 1 << 16


@dataclass(frozen=True)
class Postings:
    # The term with `term_keys[i]`, which are sorted, has the POSTINGs `term_first[i]:term_end[i]`, in page order.
    term_keys: Keys
    term_first: Ints
    term_end: Ints
    rows: Bytes
    places: Ints

    # The vocabulary's word `key_word[i]` has `word_keys[i]`, which are sorted. In `languages[n]` it is spelling
    # number `variants[n * len(word_keys) + word]` of its stem.
    word_keys: Keys
    key_word: Ints
    languages: list[str]
    variants: Bytes

    # Per token.
    standings: Bytes

    # Per page: an index into `languages`, its tokens of content and of title, and what decides between equal scores.
    page_language: Bytes
    page_length: Ints
    title_length: Ints
    tie_break: Floats

    passages: Passages


@dataclass(frozen=True)
class _Terms:
    """Some terms and their entries, in any order. `word_term` is -1 for a word that has no term among them."""

    keys: Keys
    entries: Keys
    word_term: Ints


@dataclass(frozen=True)
class _Links:
    """For each word of incoming links: `term << 16 | page`, sorted; its spelling's number; and how often it came."""

    targets: Ints
    variants: Bytes
    counts: Ints


def build_postings(body: Body, zones: Ints, link_words: LinkWords, muted: tuple[Ints, Ints]) -> Postings:
    """Index a segment's content. `muted` has the starts and ends of text that is chrome whatever its block's zone."""
    passages, anchored = find_passages(body.pages, zones, muted)
    standings = token_standings(body, zones, muted, anchored)
    page_tokens = body.tokens.page_tokens
    token_page = np.repeat(np.arange(len(body.pages), dtype=np.uint16), np.diff(page_tokens))
    title_length = _count_by_page(standings & KIND == Standing.TITLE, page_tokens)
    title_share = 1 / np.maximum(title_length, 1)

    spoken = [stem_language(language) for language in body.facts.language.tolist()]
    languages = sorted(set(spoken))
    page_language = np.array([languages.index(language) for language in spoken], np.uint8)
    words = body.vocabulary.words.tolist()
    keys = word_keys(words)
    variants = np.full((len(languages), len(words)), ABSENT, np.uint8)

    writer = _Writer(token_page, title_share)
    for number, language in enumerate(languages):
        spoken_here = page_language == number
        wanted = np.repeat(spoken_here, np.diff(page_tokens)) & (standings != Standing.CHROME)
        terms = _stems(body, words, language, standings, wanted, variants[number])
        del wanted
        writer.add(terms, _links_by_term(link_words, terms.word_term, variants[number], spoken_here))
        del terms
    writer.add(_pairs(body, words, keys, standings), None)

    term_keys = np.concatenate(writer.keys)
    term_sizes = np.concatenate(writer.sizes)
    term_end = term_sizes.cumsum().astype(np.uint32)
    by_key, key_word = term_keys.argsort(), keys.argsort()
    return Postings(
        term_keys=term_keys[by_key],
        term_first=(term_end - term_sizes).astype(np.uint32)[by_key],
        term_end=term_end[by_key],
        rows=np.concatenate(writer.rows),
        places=np.concatenate(writer.places),
        word_keys=keys[key_word],
        key_word=key_word.astype(np.uint32),
        languages=languages,
        variants=variants.ravel(),
        standings=standings,
        page_language=page_language,
        page_length=_count_by_page(standings != Standing.CHROME, page_tokens),
        title_length=title_length,
        tie_break=np.array([_tie_break(url) for url in body.facts.url.tolist()], np.float64),
        passages=passages,
    )


def adjoining(body: Body, positions: Ints) -> Mask:
    """Whether nothing but a line break or a space lies between each of these tokens and the next, in one block."""
    tokens = body.tokens
    ends = tokens.start[positions] + tokens.length[positions]
    gaps = tokens.start[positions + 1] - ends
    close = (gaps == 0) | ((gaps == 1) & (body.pages.text[ends] <= ord(" ")))
    return close & (tokens.flags[positions + 1] & STARTS_BLOCK == 0)


def _stems(body: Body, words: list[str], language: str, standings: Bytes, wanted: Mask, variants: Bytes) -> _Terms:
    """The stems of the `wanted` tokens and of their parts. Numbers each word's spelling in `variants`."""
    vocabulary, token_form = body.vocabulary, body.tokens.form
    used = np.zeros(len(vocabulary.forms), bool)
    for positions in _chunks(wanted):
        used[token_form[positions]] = True
    forms = np.flatnonzero(used)
    written = vocabulary.forms.tolist()
    form_parts = [parts(written[form]) for form in forms.tolist()]
    all_parts = list(chain.from_iterable(form_parts))
    part_number = {part: number for number, part in enumerate(dict.fromkeys(all_parts))}
    whole = np.unique(vocabulary.form_word[forms])
    stems = stem_all([words[word] for word in whole.tolist()] + list(part_number), language)
    keys, term = np.unique(stem_key(word_keys(stems), language), return_inverse=True)

    word_term = np.full(len(words), -1)
    word_term[whole] = term[: len(whole)]
    variants[whole] = np.minimum(_number_within(term[: len(whole)]), OTHER_VARIANT - 1)
    form_entry = (word_term << TERM_SHIFT | variants).astype(np.uint64)[vocabulary.form_word]
    part_term = term[len(whole) :][np.array([part_number[part] for part in all_parts], np.intp)]
    part_entry = (part_term << TERM_SHIFT | PART << VARIANT_BITS | OTHER_VARIANT).astype(np.uint64)
    part_count = np.zeros(len(used), np.uint8)
    part_count[forms] = [len(found) for found in form_parts]
    part_first = part_count.cumsum(dtype=np.int64) - part_count

    entries = [np.empty(0, np.uint64)]
    for positions in _chunks(wanted):
        form = token_form.take(positions).astype(np.intp)
        places = _entry_places(positions, standings)
        entries.append(form_entry.take(form) | places)
        split = part_count.take(form).nonzero()[0]
        form = form[split]
        counts = part_count[form].astype(np.intp)
        entries.append(part_entry[ranges(part_first[form], counts)] | places[split].repeat(counts))
    return _Terms(keys, np.concatenate(entries), word_term)


def _pairs(body: Body, words: list[str], keys: Keys, standings: Bytes) -> _Terms:
    form_word, token_form = body.vocabulary.form_word, body.tokens.form
    alone = np.array([not word.isascii() and is_ideograph(word) for word in words], bool)[form_word]
    positions = np.empty(0, np.int64)
    if alone.any():
        character = alone[token_form] & (standings != Standing.CHROME)
        positions = np.flatnonzero(character[:-1] & character[1:])
        positions = positions[adjoining(body, positions)]
    form_key = keys[form_word]
    pairs = pair_key(form_key[token_form[positions]], form_key[token_form[positions + 1]])
    distinct, term = np.unique(pairs, return_inverse=True)
    entries = term.astype(np.uint64) << TERM_SHIFT | _entry_places(positions, standings)
    return _Terms(distinct, entries, np.empty(0, np.int64))


def _entry_places(positions: Ints, standings: Bytes) -> Keys:
    return ((positions << STANDING_BITS | standings.take(positions)) << VARIANT_BITS).view(np.uint64)


def _chunks(wanted: Mask) -> Iterator[Ints]:
    for start in range(0, len(wanted), _CHUNK):
        yield wanted[start : start + _CHUNK].nonzero()[0] + start


def _number_within(groups: Ints) -> Ints:
    """Number the members of each group from 0, in the order given."""
    order = groups.argsort(kind="stable")
    firsts = run_starts(groups[order])
    numbers = np.empty(len(groups), np.int64)
    numbers[order] = np.arange(len(groups)) - firsts.repeat(np.diff(firsts, append=len(groups)))
    return numbers


def _links_by_term(links: LinkWords, word_term: Ints, variants: Bytes, wanted_pages: Mask) -> _Links:
    kept = np.flatnonzero((word_term[links.word] >= 0) & wanted_pages[links.page])
    words = links.word[kept]
    targets = word_term[words] << 16 | links.page[kept]
    order = targets.argsort()
    return _Links(targets[order], variants[words[order]], links.count[kept[order]])


class _Writer:
    """Turns entries into postings, a few terms at a time."""

    def __init__(self, token_page: Ints, title_share: Floats) -> None:
        self._token_page, self._title_share = token_page, title_share
        self._places_written = 0
        self.keys: list[Keys] = []
        self.sizes: list[Ints] = [np.empty(0, np.int64)]
        self.rows: list[Bytes] = [np.empty(0, np.uint8)]
        self.places: list[Ints] = [np.empty(0, np.uint32)]

    def add(self, terms: _Terms, links: _Links | None) -> None:
        entries = terms.entries
        entries.sort()
        self.keys.append(terms.keys)
        cuts = entries.searchsorted(entries[::_CHUNK] >> TERM_SHIFT << TERM_SHIFT).tolist()
        for start, end in pairwise(dict.fromkeys([*cuts, len(entries)])):
            self._add_whole_terms(entries[start:end].view(np.int64), links)

    def _add_whole_terms(self, entries: Ints, links: _Links | None) -> None:
        places = (entries >> VARIANT_BITS).astype(np.uint32)
        targets = entries >> TERM_SHIFT << 16 | self._token_page.take(places >> STANDING_BITS)
        firsts = run_starts(targets)
        targets = targets[firsts]
        variants = entries & ((1 << VARIANT_BITS) - 1)
        pages = targets & 0xFFFF
        rows = impacts.summarise(places, variants, firsts, self._title_share.take(pages))
        if links is not None:
            _add_links(rows, targets, links)
        rows["page"] = pages
        rows["first"] += self._places_written
        self._places_written += len(places)
        self.sizes.append(np.diff(run_starts(targets >> 16), append=len(targets)))
        self.rows.append(rows.view(np.uint8))
        self.places.append(places)


def _add_links(rows: np.ndarray, targets: Ints, links: _Links) -> None:
    """A link's word counts only for a page that holds that very word, so it never makes a hit."""
    within = slice(links.targets.searchsorted(targets[0]), links.targets.searchsorted(targets[-1], "right"))
    at = targets.searchsorted(links.targets[within])
    held = (targets[at] == links.targets[within]) & (rows["variants"][at] >> links.variants[within] & 1 == 1)
    impacts.add_links(rows, at[held], links.counts[within][held])


def _count_by_page(tokens: Mask, page_tokens: Ints) -> Ints:
    bounds = pairwise(page_tokens.tolist())
    return np.array([np.count_nonzero(tokens[start:end]) for start, end in bounds], np.uint32)


def _tie_break(url: str) -> float:
    """Far less than any real difference in score. A shorter path wins, and nothing depends on the order of pages."""
    path = url.split("/", 3)[-1]
    noise = crc32(path.encode()) + crc32(url.encode()) / 2**12
    return 1e-7 * (200 - min(len(path), 200) + noise / 2**33)

"""Which pages of a segment hold a term in their content, and where?

A term is a stem in one language, which also stands for the identifiers that it is a part of, or a pair of Chinese or
Japanese characters. Chrome has no postings: it is found through the vocabulary's positions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from zlib import crc32

import numpy as np

from scova.columns.types import Bytes, Floats, Ints, Keys, Mask
from scova.indexes import impacts
from scova.indexes.body import Body
from scova.indexes.impacts import TERM_SHIFT, VARIANT_BITS, VARIANT_MASK, run_starts
from scova.indexes.link_text import LinkWords
from scova.indexes.passages import Passages, find_passages
from scova.indexes.standing import KIND, STANDING_BITS, Standing, token_standings
from scova.indexes.term_entries import CHUNK, Entries, pair_entries, stem_entries
from scova.indexes.term_keys import buckets_of, key_finder
from scova.text.stems import stem_language


@dataclass(frozen=True)
class Postings:
    # The term with `term_keys[i]`, which are sorted, has the POSTINGs `term_first[i]:term_end[i]`, in page order.
    term_keys: Keys
    term_buckets: Ints
    term_first: Ints
    term_end: Ints
    rows: Bytes
    places: Ints

    # The vocabulary's word `key_word[i]` has `word_keys[i]`, which are sorted. For content in `languages[n]`,
    # `spellings[n * len(word_keys) + i]` is `term << VARIANT_BITS | variant`, or -1 if none holds the word.
    word_keys: Keys
    word_buckets: Ints
    key_word: Ints
    languages: list[str]
    spellings: Ints

    # Per token.
    standings: Bytes

    # Per page: an index into `languages`, its tokens of content and of title, and what decides between equal scores.
    page_language: Bytes
    page_length: Ints
    title_length: Ints
    tie_break: Floats

    passages: Passages

    @cached_property
    def find_term(self) -> Callable[[int], int]:
        """A key's index in `term_keys`, or -1."""
        return key_finder(self.term_keys, self.term_buckets)

    @cached_property
    def find_word(self) -> Callable[[int], int]:
        """A key's index in `word_keys`, or -1."""
        return key_finder(self.word_keys, self.word_buckets)


@dataclass(frozen=True)
class _Links:
    """For each word of incoming links: `term << 16 | page`, sorted; its spelling's number; and how often it came."""

    targets: Ints
    variants: Ints
    counts: Ints


def build_postings(body: Body, zones: Ints, link_words: LinkWords, muted: tuple[Ints, Ints]) -> Postings:
    """Index a segment's content. `muted` has the starts and ends of text that is chrome whatever its block's zone."""
    passages, anchored = find_passages(body.pages, zones, muted)
    standings = token_standings(body, zones, muted, anchored)
    page_tokens = body.tokens.page_tokens
    token_page = np.repeat(np.arange(len(body.pages), dtype=np.uint16), np.diff(page_tokens))
    title_length = _count_by_page(standings & KIND == Standing.TITLE.value, page_tokens)
    title_share = 1 / np.maximum(title_length, 1)

    spoken = [stem_language(language) for language in body.facts.language.tolist()]
    languages = sorted(set(spoken))
    page_language = np.array([languages.index(language) for language in spoken], np.uint8)
    words = body.vocabulary.words.tolist()
    keys = body.word_keys
    spellings: Ints = np.full((len(languages), len(words)), -1, np.int32)

    writer = _Writer(token_page, title_share)
    for number, language in enumerate(languages):
        spoken_here = page_language == number
        content = standings if len(languages) == 1 else standings * np.repeat(spoken_here, np.diff(page_tokens))
        entries, spelling = stem_entries(body, words, language, content)
        spellings[number] = np.where(spelling < 0, -1, spelling + (sum(map(len, writer.keys)) << VARIANT_BITS))
        writer.add(entries, _links_by_term(link_words, spelling, spoken_here))
        del entries
    writer.add(pair_entries(body, words, keys, standings), None)

    term_keys = np.concatenate(writer.keys)
    term_sizes = np.concatenate(writer.sizes)
    term_end = term_sizes.cumsum().astype(np.uint32)
    by_key, key_word = term_keys.argsort(), keys.argsort()
    spellings = spellings[:, key_word].ravel()
    held = spellings >= 0
    spellings[held] = by_key.argsort()[spellings[held] >> VARIANT_BITS] << VARIANT_BITS | spellings[held] & VARIANT_MASK
    return Postings(
        term_keys=term_keys[by_key],
        term_buckets=buckets_of(term_keys),
        term_first=(term_end - term_sizes).astype(np.uint32)[by_key],
        term_end=term_end[by_key],
        rows=np.concatenate(writer.rows),
        places=np.concatenate(writer.places),
        word_keys=keys[key_word],
        word_buckets=buckets_of(keys),
        key_word=key_word.astype(np.uint32),
        languages=languages,
        spellings=spellings,
        standings=standings,
        page_language=page_language,
        page_length=_count_by_page(standings != Standing.CHROME.value, page_tokens),
        title_length=title_length,
        tie_break=np.array([_tie_break(url) for url in body.facts.url.tolist()], np.float64),
        passages=passages,
    )


def _links_by_term(links: LinkWords, spelling: Ints, wanted_pages: Mask) -> _Links:
    kept = np.flatnonzero((spelling[links.word] >= 0) & wanted_pages[links.page])
    spelt = spelling[links.word[kept]]
    targets = spelt >> VARIANT_BITS << 16 | links.page[kept]
    order = targets.argsort()
    return _Links(targets[order], spelt[order] & VARIANT_MASK, links.count[kept[order]])


class _Writer:
    """Turns entries into postings, a few terms at a time."""

    def __init__(self, token_page: Ints, title_share: Floats) -> None:
        self._token_page, self._title_share = token_page, title_share
        self._places_written = 0
        self.keys: list[Keys] = []
        self.sizes: list[Ints] = [np.empty(0, np.int64)]
        self.rows: list[Bytes] = [np.empty(0, np.uint8)]
        self.places: list[Ints] = [np.empty(0, np.uint32)]

    def add(self, terms: Entries, links: _Links | None) -> None:
        entries = terms.entries
        self.keys.append(terms.keys)
        cuts = entries.searchsorted(entries[::CHUNK] >> TERM_SHIFT << TERM_SHIFT).tolist()
        for start, end in pairwise(dict.fromkeys([*cuts, len(entries)])):
            self._add_whole_terms(entries[start:end], links)

    def _add_whole_terms(self, entries: Ints, links: _Links | None) -> None:
        places = (entries >> VARIANT_BITS).astype(np.uint32)
        targets = entries >> TERM_SHIFT << 16 | self._token_page.take(places >> STANDING_BITS)
        firsts = run_starts(targets)
        targets = targets[firsts]
        variants = entries & VARIANT_MASK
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

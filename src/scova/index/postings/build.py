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

from scova.columns.runs import run_starts
from scova.columns.types import Bytes, Floats, Ints, Keys, Mask
from scova.index.parsed.body import Body
from scova.index.parsed.link_text import LinkWords
from scova.index.passages import Passages, find_passages
from scova.index.postings import impacts
from scova.index.postings.impacts import TERM_SHIFT, VARIANT_BITS, VARIANT_MASK
from scova.index.postings.roles import KIND, ROLE_BITS, Role, token_roles
from scova.index.postings.term_entries import CHUNK, TermEntries, pair_entries, stem_entries
from scova.index.term_keys import buckets_of, key_finder
from scova.text.stems import stem_language

# A target is one term on one page, as `term << _PAGE_BITS | page`.
_PAGE_BITS = 16
_PAGE_MASK = (1 << _PAGE_BITS) - 1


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
    # Those that have terms from `marked_passages`.
    marked_languages: list[str]

    # Per token: its Role.
    roles: Bytes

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
    """For each word of incoming links: its target, sorted; its spelling's number; and how often it came."""

    targets: Ints
    variants: Ints
    counts: Ints


def build_postings(body: Body, zones: Ints, link_words: LinkWords, muted: tuple[Ints, Ints]) -> Postings:
    """Index a segment's content. `muted` has the starts and ends of text that is chrome whatever its block's zone."""
    from scova.index.postings.marked_passages import marked_entries  # A search needs only `Postings`.

    passages, anchored = find_passages(body.pages, zones, muted)
    roles = token_roles(body, zones, muted, anchored)
    page_tokens, keys, words = body.tokens.page_tokens, body.word_keys, body.vocabulary.words.tolist()
    title_length = _count_by_page(roles & KIND == Role.TITLE.value, page_tokens)
    languages, page_language = _stem_languages(body)

    writer = _Writer(page_tokens, title_length)
    spellings: Ints = np.full((len(languages), len(words)), -1, np.int32)
    for number, language in enumerate(languages):
        spoken_here = page_language == number
        roles_here = roles if len(languages) == 1 else roles * np.repeat(spoken_here, np.diff(page_tokens))
        entries, spelling = stem_entries(body, words, language, roles_here)
        spellings[number] = np.where(spelling < 0, -1, spelling + (writer.term_count << VARIANT_BITS))
        writer.add(entries, _links_by_term(link_words, spelling, spoken_here))
        del entries
    writer.add(pair_entries(body, words, keys, roles), None)
    marked = marked_entries(body, languages, page_language, roles)
    for entries in marked.values():
        writer.add(entries, None)

    term_keys, term_first, term_end = writer.terms()
    by_key, key_word = term_keys.argsort(), keys.argsort()
    return Postings(
        term_keys=term_keys[by_key],
        term_buckets=buckets_of(term_keys),
        term_first=term_first[by_key],
        term_end=term_end[by_key],
        rows=np.concatenate(writer.rows),
        places=np.concatenate(writer.places),
        word_keys=keys[key_word],
        word_buckets=buckets_of(keys),
        key_word=key_word.astype(np.uint32),
        languages=languages,
        spellings=_renumbered(spellings[:, key_word].ravel(), by_key.argsort()),
        marked_languages=list(marked),
        roles=roles,
        page_language=page_language,
        page_length=_count_by_page(roles != Role.CHROME.value, page_tokens),
        title_length=title_length,
        tie_break=np.array([_tie_break(url) for url in body.facts.url.tolist()], np.float64),
        passages=passages,
    )


def _stem_languages(body: Body) -> tuple[list[str], Bytes]:
    """The languages whose stemmers the pages need, and each page's index among them."""
    spoken = [stem_language(language) for language in body.facts.labels["language"].tolist()]
    languages = sorted(set(spoken))
    return languages, np.array([languages.index(language) for language in spoken], np.uint8)


def _renumbered(spellings: Ints, new_number: Ints) -> Ints:
    """Give each spelling's term its new number, in place."""
    held = spellings >= 0
    terms, variants = spellings[held] >> VARIANT_BITS, spellings[held] & VARIANT_MASK
    spellings[held] = new_number[terms] << VARIANT_BITS | variants
    return spellings


def _links_by_term(links: LinkWords, spelling: Ints, wanted_pages: Mask) -> _Links:
    kept = np.flatnonzero((spelling[links.word] >= 0) & wanted_pages[links.page])
    spelt = spelling[links.word[kept]]
    targets = spelt >> VARIANT_BITS << _PAGE_BITS | links.page[kept]
    order = targets.argsort()
    return _Links(targets[order], spelt[order] & VARIANT_MASK, links.count[kept[order]])


class _Writer:
    """Turns entries into postings, a few terms at a time."""

    def __init__(self, page_tokens: Ints, title_length: Ints) -> None:
        self._token_page = np.repeat(np.arange(len(title_length), dtype=np.uint16), np.diff(page_tokens))
        self._title_share = 1 / np.maximum(title_length, 1)
        self.term_count = 0
        self._places_written = 0
        self._keys: list[Keys] = []
        self._sizes: list[Ints] = [np.empty(0, np.int64)]
        self.rows: list[Bytes] = [np.empty(0, np.uint8)]
        self.places: list[Ints] = [np.empty(0, np.uint32)]

    def add(self, terms: TermEntries, links: _Links | None) -> None:
        entries = terms.entries
        self._keys.append(terms.keys)
        self.term_count += len(terms.keys)
        least_of_term = entries[::CHUNK] >> TERM_SHIFT << TERM_SHIFT
        cuts = entries.searchsorted(least_of_term).tolist()
        for start, end in pairwise(dict.fromkeys([*cuts, len(entries)])):
            self._add_whole_terms(entries[start:end], links)

    def terms(self) -> tuple[Keys, Ints, Ints]:
        """In the order written: each term's key, its first row and the row after its last."""
        sizes = np.concatenate(self._sizes)
        ends = sizes.cumsum()
        return np.concatenate(self._keys), (ends - sizes).astype(np.uint32), ends.astype(np.uint32)

    def _add_whole_terms(self, entries: Ints, links: _Links | None) -> None:
        places = (entries >> VARIANT_BITS).astype(np.uint32)
        targets = entries >> TERM_SHIFT << _PAGE_BITS | self._token_page.take(places >> ROLE_BITS)
        firsts = run_starts(targets)
        targets = targets[firsts]
        variants = entries & VARIANT_MASK
        pages = targets & _PAGE_MASK
        rows = impacts.summarise(places, variants, firsts, self._title_share.take(pages))
        if links is not None:
            _add_links(rows, targets, links)
        rows["page"] = pages
        rows["first"] += self._places_written
        self._places_written += len(places)
        self._sizes.append(np.diff(run_starts(targets >> _PAGE_BITS), append=len(targets)))
        self.rows.append(rows.view(np.uint8))
        self.places.append(places)


def _add_links(rows: np.ndarray, targets: Ints, links: _Links) -> None:
    """A link's word counts only for a page that holds that very word, so it never makes a hit."""
    within = slice(links.targets.searchsorted(targets[0]), links.targets.searchsorted(targets[-1], "right"))
    at = targets.searchsorted(links.targets[within])
    has_term = targets[at] == links.targets[within]
    has_spelling = rows["variants"][at] >> links.variants[within] & 1 == 1
    held = has_term & has_spelling
    impacts.add_links(rows, at[held], links.counts[within][held])


def _count_by_page(tokens: Mask, page_tokens: Ints) -> Ints:
    bounds = pairwise(page_tokens.tolist())
    return np.array([np.count_nonzero(tokens[start:end]) for start, end in bounds], np.uint32)


def _tie_break(url: str) -> float:
    """Far less than any real difference in score. A shorter path wins, and nothing depends on the order of pages."""
    path = url.split("/", 3)[-1]
    noise = crc32(path.encode()) + crc32(url.encode()) / 2**12
    return 1e-7 * (200 - min(len(path), 200) + noise / 2**33)

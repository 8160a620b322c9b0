"""Which pages of a segment hold a term in their content, and where?

A term is a stem in one language, which also stands for the identifiers that it is a part of, or a pair of Chinese or
Japanese characters. Chrome has no postings.

A posting is stored in four bytes: its page, and its row in a table of the distinct things that postings say.
"""

from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np

from scova.columns.checked import Checked, Later
from scova.columns.compressed import narrowed
from scova.columns.runs import run_starts
from scova.columns.spans import intern_keys, join_shifted, mix
from scova.columns.types import Bytes, Floats, Ints, Keys, Mask
from scova.index.parsed.body import Body
from scova.index.parsed.link_text import LinkWords
from scova.index.passages import Passages, find_passages
from scova.index.postings import impacts
from scova.index.postings.chrome import ChromePositions, part_chrome
from scova.index.postings.impacts import TERM_SHIFT, VARIANT_BITS, VARIANT_MASK
from scova.index.postings.places import as_steps
from scova.index.postings.roles import KIND, ROLE_BITS, TextRole, token_roles
from scova.index.postings.term_entries import CHUNK, TermEntries, pair_entries, stem_entries
from scova.index.postings.token_roles import TokenRoles
from scova.index.term_keys import KeyTable
from scova.text.stems import stem_language

# A target is one term on one page, as `term << _PAGE_BITS | page`.
_PAGE_BITS = 16
_PAGE_MASK = (1 << _PAGE_BITS) - 1
_STORED_FIELDS = ("count", "variants", "frequency", "prominence")


@dataclass(frozen=True, eq=False, repr=False)
class Postings:
    # Term `t` has the postings `term_rows[t]:term_rows[t + 1]`, in page order, and likewise its `steps`.
    term_keys: KeyTable
    term_rows: Checked
    term_steps: Checked
    pages: Checked
    # Per posting: which row of the table says what it does. The table has each field of a POSTING but `first`.
    impacts: Checked
    impact_table: Later[dict[str, Ints]]
    steps: Checked

    # For the content in each language, and each word of the vocabulary: `term << VARIANT_BITS | variant`, or -1 if
    # none holds the word.
    word_keys: KeyTable
    languages: list[str]
    spellings: dict[str, Checked]
    # Those that have terms from `marked_passages`.
    marked_languages: list[str]

    roles: TokenRoles
    chrome: ChromePositions
    # Per word: its tokens of content.
    content_counts: Checked

    # Per page: an index into `languages`, its tokens of content and of title, and what decides between equal scores.
    page_language: Bytes
    page_length: Ints
    title_length: Ints
    tie_break: Floats

    passages: Later[Passages]


@dataclass(frozen=True, eq=False, repr=False)
class _Links:
    """For each word of incoming links: its target, sorted; its spelling's number; and how often it came."""

    targets: Ints
    variants: Ints
    counts: Ints


def build_postings(body: Body, zones: Ints, link_words: LinkWords, muted: tuple[Ints, Ints]) -> tuple[Postings, Bytes]:
    """Index a segment's content, and give each token's role too. `muted` has the starts and ends of further chrome."""
    from scova.index.postings.marked_passages import marked_entries  # A search needs only `Postings`.

    passages, anchored = find_passages(body.pages, zones, muted)
    roles = token_roles(body, zones, muted, anchored)
    page_tokens, keys, words = body.tokens.page_tokens, body.word_keys, body.vocabulary.words.tolist()
    title_length = _count_by_page(roles & KIND == TextRole.TITLE.value, page_tokens)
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

    term_keys, term_rows, term_steps = writer.terms()
    impact_table, impact_numbers = writer.impacts()
    chrome, content_counts = part_chrome(body.vocabulary, roles)
    postings = Postings(
        term_keys=KeyTable.of(term_keys),
        term_rows=Checked(term_rows),
        term_steps=Checked(term_steps),
        pages=Checked(np.concatenate(writer.pages)),
        impacts=Checked(impact_numbers),
        impact_table=Later.of({name: narrowed(impact_table[name]) for name in _STORED_FIELDS}),
        steps=Checked(np.concatenate(writer.steps)),
        word_keys=KeyTable.of(keys),
        languages=languages,
        spellings=dict(zip(languages, map(Checked, spellings), strict=True)),
        marked_languages=list(marked),
        roles=TokenRoles.of(roles),
        chrome=chrome,
        content_counts=Checked(narrowed(content_counts)),
        page_language=page_language,
        page_length=_count_by_page(roles != TextRole.CHROME.value, page_tokens),
        title_length=title_length,
        tie_break=np.array([_tie_break(url) for url in body.facts.url.tolist()], np.float64),
        passages=Later.of(passages),
    )
    return postings, roles


def _stem_languages(body: Body) -> tuple[list[str], Bytes]:
    """The languages whose stemmers the pages need, and each page's index among them."""
    spoken = [stem_language(language) for language in body.facts.labels["language"].tolist()]
    languages = sorted(set(spoken))
    return languages, np.array([languages.index(language) for language in spoken], np.uint8)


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
        self._page_tokens = page_tokens
        self._keys: list[Keys] = []
        # Per term: its postings and its steps.
        self._sizes: list[Ints] = [np.zeros((2, 1), np.int64)]
        # For each few terms: the distinct POSTINGs, and which of them each posting has.
        self._tables, self._numbers = [np.empty(0, impacts.POSTING)], list[Ints]([np.empty(0, np.int32)])
        self.pages: list[Ints] = [np.empty(0, np.uint16)]
        self.steps: list[Ints] = [np.empty(0, np.uint16)]

    def add(self, terms: TermEntries, links: _Links | None) -> None:
        entries = terms.entries
        self._keys.append(terms.keys)
        self.term_count += len(terms.keys)
        least_of_term = entries[::CHUNK] >> TERM_SHIFT << TERM_SHIFT
        cuts = entries.searchsorted(least_of_term).tolist()
        for start, end in pairwise(dict.fromkeys([*cuts, len(entries)])):
            self._add_whole_terms(entries[start:end], links)

    def terms(self) -> tuple[Keys, Ints, Ints]:
        """In the order written: each term's key, and where its postings and its steps begin."""
        rows, steps = np.concatenate(self._sizes, 1).cumsum(1).astype(np.uint32)
        return np.concatenate(self._keys), rows, steps

    def impacts(self) -> tuple[np.ndarray, Ints]:
        """The distinct POSTINGs, and which of them each posting has."""
        table, numbers = _distinct(np.concatenate(self._tables))
        return table, narrowed(numbers).take(join_shifted(self._numbers, list(map(len, self._tables))))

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
        steps, rows["count"] = as_steps(places, firsts, self._page_tokens.take(pages))
        rows["first"] = 0
        term_firsts = run_starts(targets >> _PAGE_BITS)
        sizes = np.diff(term_firsts, append=len(targets)), np.add.reduceat(rows["count"], term_firsts, dtype=np.int64)
        table, numbers = _distinct(rows)
        self._sizes.append(np.array(sizes))
        self._tables.append(table)
        self._numbers.append(numbers)
        self.pages.append(pages.astype(np.uint16))
        self.steps.append(steps)


def _distinct(rows: np.ndarray) -> tuple[np.ndarray, Ints]:
    halves = rows.view(np.uint64).reshape(-1, 2)
    numbers, firsts = intern_keys(mix(mix(halves[:, 0].copy()) + halves[:, 1]))
    return rows.take(firsts), numbers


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

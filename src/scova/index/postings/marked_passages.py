"""Which terms do the passages marked as being in another language than their page add?

Their words are indexed as the page's, like any other. These terms hold them again by their own language's stems.
"""

import numpy as np

from scova.columns.spans import disjoint, intern_keys, mix, ranges
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints
from scova.index.parsed.body import Body
from scova.index.postings.impacts import OTHER_VARIANT, TERM_SHIFT, VARIANT_BITS
from scova.index.postings.roles import ROLE_BITS, TextRole
from scova.index.postings.term_entries import TermEntries
from scova.index.term_keys import marked_stems, stem_key, word_keys
from scova.text.languages import language_code
from scova.text.stems import stem_all, stem_language


def marked_entries(body: Body, languages: list[str], page_language: Bytes, roles: Bytes) -> dict[str, TermEntries]:
    """For each language that some content is marked with. `page_language` indexes `languages`."""
    pages, token_starts, entries = body.pages, body.tokens.start, {}
    for language, elements in _marked_elements(body).items():
        if language in languages:
            elements = elements[page_language.take(pages.page_of_elements(elements)) != languages.index(language)]
        spans = disjoint(pages.text_start[elements], pages.text_end[elements])
        first, end = (token_starts.searchsorted(offsets.astype(token_starts.dtype)) for offsets in spans)
        positions = ranges(first, end - first).astype(np.int64)
        if len(positions := positions[roles.take(positions) != TextRole.CHROME.value]):
            entries[language] = _entries(body, positions, roles.take(positions), language)
    return entries


def _marked_elements(body: Body) -> dict[str, Ints]:
    """By the language whose stemmer serves them. What `html` declares has been judged as the page's language."""
    pages, openings = body.pages, dict[str, list[int]]()
    attributes, is_root = pages.attributes, pages.openings_named({"html"})
    for values in map(attributes.named, ("lang", "xml:lang")):
        inner = ~is_root.take(values.owner)
        tags = Strings.from_spans(pages.openings.data, values.start[inner], values.end[inner]).tolist()
        stemmed_as = {tag: language_code(tag) and stem_language(language_code(tag)) for tag in set(tags)}
        for opening, tag in zip(values.owner[inner].tolist(), tags, strict=True):
            if stemmed_as[tag]:
                openings.setdefault(stemmed_as[tag], []).append(opening)
    if not openings:
        return {}
    is_marked = np.zeros(len(pages.openings), np.bool_)
    is_marked[np.concatenate(list(openings.values()))] = True
    elements = np.flatnonzero(is_marked.take(pages.opening))
    return {language: elements[np.isin(pages.opening[elements], openings[language])] for language in sorted(openings)}


def _entries(body: Body, positions: Ints, roles: Bytes, language: str) -> TermEntries:
    vocabulary = body.vocabulary
    words, word_of_token = np.unique(vocabulary.form_word.take(body.tokens.form.take(positions)), return_inverse=True)
    keys = stem_key(word_keys(stem_all(vocabulary.words.take(words).tolist(), language)), marked_stems(language))
    term, firsts = intern_keys(mix(keys.copy()))
    places = positions << ROLE_BITS | roles
    entries = term.take(word_of_token).astype(np.int64) << TERM_SHIFT | places << VARIANT_BITS | OTHER_VARIANT
    entries.sort()
    return TermEntries(keys[firsts], entries)

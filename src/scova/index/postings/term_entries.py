"""Which terms does each token of the content stand for?

An entry is one place of one term in a single number, laid out as `scova.index.postings.impacts` says, so that sorting
entries groups them by term and then by page.
"""

from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from scova.columns.runs import run_starts
from scova.columns.spans import intern_keys, mix, offsets_of, ranges
from scova.columns.types import Bytes, Ints, Keys
from scova.index.parsed.body import Body
from scova.index.parsed.tokens import AFTER_SPACE, TOUCHES_PREVIOUS
from scova.index.postings.impacts import OTHER_VARIANT, TERM_SHIFT, VARIANT_BITS, VARIANT_MASK
from scova.index.postings.roles import PART, ROLE_BITS, TextRole
from scova.index.term_keys import pair_key, stem_key, word_keys
from scova.text.identifiers import parts
from scova.text.stems import stem_all
from scova.text.tokens import is_ideograph

# Few enough tokens for the temporary arrays to stay in the processor's cache.
CHUNK = 1 << 16
_CHROME = TextRole.CHROME.value


@dataclass(frozen=True, eq=False, repr=False)
class TermEntries:
    """The key of each term, and the sorted entries. Every term has some."""

    keys: Keys
    entries: Ints


def stem_entries(body: Body, words: list[str], language: str, roles: Bytes) -> tuple[TermEntries, Ints]:
    """The stems of the tokens that are not chrome, and of their parts.

    Also gives `term << VARIANT_BITS | variant` for each word, or -1 for one that none of those tokens is.
    """
    vocabulary = body.vocabulary
    used = np.zeros(len(vocabulary.forms), bool)
    for start in range(0, len(roles), CHUNK):
        used[body.tokens.form[start : start + CHUNK][roles[start : start + CHUNK] != _CHROME]] = True
    written = vocabulary.forms.tolist()
    form_parts = [parts(written[form]) for form in np.flatnonzero(used).tolist()]
    all_parts = list(chain.from_iterable(form_parts))
    part_number = {part: number for number, part in enumerate(dict.fromkeys(all_parts))}
    whole = np.flatnonzero(np.bincount(vocabulary.form_word[used]))
    keys = stem_key(
        word_keys(stem_all([words[word] for word in whole.tolist()] + list(part_number), language)), language
    )
    term, firsts = intern_keys(mix(keys.copy()))
    term = term.astype(np.int64)

    by_term = term[: len(whole)].argsort(kind="stable")
    spelling = np.full(len(words), -1)
    spelling[whole[by_term]] = term[by_term] << VARIANT_BITS | _variants(term[by_term])

    part_count = np.zeros(len(used), np.uint8)
    part_count[used] = np.fromiter(map(len, form_parts), np.uint8, len(form_parts))
    part_term = term[len(whole) :][np.fromiter(map(part_number.__getitem__, all_parts), np.intp, len(all_parts))]
    entries = np.concatenate(
        [
            *_word_entries(body, whole[by_term], spelling, roles),
            _part_entries(body, part_term, part_count, roles),
        ]
    )
    # They are all but sorted, and this kind of sort only has to merge their runs.
    entries.sort(kind="stable")
    return TermEntries(keys[firsts], entries), spelling


def pair_entries(body: Body, words: list[str], keys: Keys, roles: Bytes) -> TermEntries:
    """Each two Chinese or Japanese characters side by side. `keys` are those of the words."""
    form_word, token_form = body.vocabulary.form_word, body.tokens.form
    alone = np.array([not word.isascii() and is_ideograph(word) for word in words], bool)[form_word]
    positions = np.empty(0, np.int64)
    if alone.any():
        character = alone[token_form] & (roles != _CHROME)
        positions = np.flatnonzero(character[:-1] & character[1:])
        positions = positions[body.tokens.flags[1:].take(positions) & (TOUCHES_PREVIOUS | AFTER_SPACE) != 0]
    form_key = keys[form_word]
    pairs = pair_key(form_key[token_form[positions]], form_key[token_form[positions + 1]])
    term, firsts = intern_keys(mix(pairs.copy()))
    entries = term.astype(np.int64) << TERM_SHIFT | _places(positions, roles.take(positions))
    entries.sort()
    return TermEntries(pairs[firsts], entries)


def _word_entries(body: Body, words: Ints, spelling: Ints, roles: Bytes) -> list[Ints]:
    """The entries of these words, one word after another."""
    vocabulary, entries = body.vocabulary, []
    firsts = vocabulary.word_positions[words]
    counts = vocabulary.word_positions[words + 1] - firsts
    heads = spelling[words] >> VARIANT_BITS << TERM_SHIFT | spelling[words] & VARIANT_MASK
    cuts = run_starts(offsets_of(counts)[:-1] // CHUNK).tolist()
    for start, end in pairwise([*cuts, len(words)]):
        positions = vocabulary.positions.take(ranges(firsts[start:end], counts[start:end])).astype(np.int64)
        own = roles.take(positions)
        chunk = _places(positions, own)
        chunk |= heads[start:end].repeat(counts[start:end])
        entries.append(chunk[own != _CHROME])
    return entries


def _part_entries(body: Body, part_term: Ints, part_count: Bytes, roles: Bytes) -> Ints:
    """Sorted. `part_term` has the terms of each form's parts, one form after another."""
    heads = part_term << TERM_SHIFT | PART << VARIANT_BITS | OTHER_VARIANT
    part_first, has_parts = offsets_of(part_count), part_count > 0
    chunks = [np.empty(0, np.int64)]
    for start in range(0, len(roles), CHUNK):
        form, own = body.tokens.form[start : start + CHUNK], roles[start : start + CHUNK]
        split = (has_parts.take(form) & (own != _CHROME)).nonzero()[0]
        form = form.take(split)
        counts = part_count.take(form).astype(np.intp)
        chunks.append(
            heads.take(ranges(part_first.take(form), counts)) | _places(split + start, own.take(split)).repeat(counts)
        )
    entries = np.concatenate(chunks)
    entries.sort()
    return entries


def _places(positions: Ints, roles: Bytes) -> Ints:
    return (positions << ROLE_BITS | roles) << VARIANT_BITS


def _variants(terms: Ints) -> Ints:
    """Number the spellings of each of the sorted terms from 0. Very many share the last number."""
    firsts = run_starts(terms)
    return np.minimum(np.arange(len(terms)) - firsts.repeat(np.diff(firsts, append=len(terms))), OTHER_VARIANT - 1)

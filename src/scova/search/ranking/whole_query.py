"""Which pages answer a plain query best, by its words and its meaning together, whether or not they have every word?

Every page gets a rough score. The leading ones are then looked at chunk by chunk, and the best of those that lack a
word join the hits. No step depends on which hits are asked for, so paging is stable.
"""

from dataclasses import dataclass
from math import log
from typing import TYPE_CHECKING

import numpy as np

from scova.columns.spans import found_in
from scova.columns.types import Floats, Ints, Mask
from scova.query.tree import Word
from scova.search.ranking import profiles, term_scores
from scova.search.ranking.order import best_first
from scova.search.ranking.page_worth import page_worth
from scova.search.ranking.profiles import Profile
from scova.search.ranking.query_terms import QueryTerms
from scova.search.retrievers.interface import Retrieval
from scova.search.retrievers.meaning import BestChunks, QueryMeaning
from scova.search.retrievers.words.page_sets import among
from scova.search.retrievers.words.planner import matching
from scova.search.rewriting.fillers import SiteFillers
from scova.search.rewriting.plain import PlainQuery
from scova.search.rewriting.relaxing import loosen

if TYPE_CHECKING:
    from scova.search.ranking.languages.keywords import Keywords

LEADERS = 24
# A page that lacks a word is a hit if its score is within this of the best, or if every page lacks one.
MARGIN = 7.0
# The cosine that the closest chunk has by chance with any word, which grows with the logarithm of the pages.
_CHANCE_CLOSENESS, _CHANCE_GROWTH = 0.13, 0.034
# One word must have a near twin in the chunk. Of several, some may have none.
_MIN_LIKENESS_OF_ONE, _MIN_LIKENESS = 0.5, 0.25
# Beyond this, the larger model's cosine is no chance, even where no word is alike.
_SURE_CLOSENESS, _SURE_GROWTH = 0.26, 0.02

# Until a page's chunks are read, its own vector stands in for this share of what they will add.
_CHUNKS_FORESEEN = 0.3
_NEVER = -1e9


@dataclass(slots=True)
class WholeRanking:
    """The sorted hits, a score for every page of the snapshot, and for the leading ones their best chunk's tokens."""

    pages: Ints
    scores: Floats
    best_chunk: dict[int, range]
    terms: QueryTerms
    # The rest is kept only to explain a score. `lowered` was added to those of all but the leaders.
    keywords: "Keywords | None"
    profile: Profile
    page_meaning: Floats
    leaders: Ints
    chunks: BestChunks | None = None
    lowered: float = 0.0

    def beyond_words(self, page: int) -> tuple[float, float, float]:
        """What a page has for nearness, for meaning, and for being no leader."""
        profile, meaning = self.profile, self.page_meaning.item(page)
        if self.chunks is None or page not in self.leaders:
            return 0.0, (profile.page_meaning + _foreseen(profile)) * meaning, self.lowered
        nearness, of_chunk = (
            _closer_look(part, self.terms, self.leaders, self.chunks)[self.leaders == page].item()
            for part in (profile._replace(chunk_meaning=0, like_words=0), profile._replace(nearness=0))
        )
        return nearness, profile.page_meaning * meaning + of_chunk, 0.0


def rank_whole(request: Retrieval, plain: PlainQuery, matched: Ints, allowed: Mask | None) -> WholeRanking:
    """The `matched` pages and a few others, all among the `allowed`, which None stands for if that is every page."""
    snapshot, index = request.snapshot, request.lookup.index
    terms = QueryTerms(request, loose=True)
    language = snapshot.cached(SiteFillers).languages[0]
    keywords = None if language == "en" else _keywords(request, plain, language)
    dilution = keywords.dilution if keywords else snapshot.cached(term_scores.length_dilution)
    mentions, prominence = term_scores.shares(index, dilution, terms.weighted, terms.total_weight)
    clues = profiles.find_clues(
        plain,
        max((term_scores.rarity(index, term) for term in terms.near), default=0),
        max(float((mentions[own] + prominence[own]).max(initial=0)) for own in index.stretches),
        in_english=language == "en",
        has_matches=len(matched) > 0,
    )
    meaning = QueryMeaning(
        request, plain, terms.scored_words(), wants_larger=not profiles.is_surely_a_name(plain, clues)
    )
    of_model = profiles.LARGER if meaning.by_larger_model else profiles.default_profiles(language)
    profile, page_meaning = profiles.profile_for(plain, clues, of_model), meaning.of_pages

    foreseen = _foreseen(profile)

    def rough_scores(own: slice | Ints) -> Floats:
        scores: Floats = index.tie_break[own] + profile.mentions * mentions[own] + profile.prominence * prominence[own]
        for more in of_keywords:
            scores += more[own]
        scores += (profile.page_meaning + foreseen) * page_meaning[own]
        if allowed is not None:
            scores[~allowed[own]] = _NEVER
        return scores

    of_keywords = []
    if keywords:
        of_kin = term_scores.shares(index, dilution, keywords.kin, terms.total_weight)
        of_keywords.append(keywords.title_scores(terms.weighted, terms.total_weight))
        of_keywords.append(profile.mentions * of_kin[0] + profile.prominence * of_kin[1])
    scores = index.for_each_page(rough_scores, _NEVER)
    worth = snapshot.cached(page_worth)
    # Of many near-equals, such as weekly notices, the newest must be among the leaders.
    by_date = worth.by_date(snapshot) if worth else None
    rough = scores if by_date is None else scores * by_date
    leaders = best_first(rough * request.language.of_all if request.language else rough, LEADERS)
    leaders = leaders[scores.take(leaders) > _NEVER]
    if not len(leaders):
        return WholeRanking(matched, scores, {}, terms, keywords, profile, page_meaning, leaders)

    chunks = meaning.best_chunks(leaders, index.segments_of(leaders))
    of_leaders = (
        scores.take(leaders) - foreseen * page_meaning.take(leaders) + _closer_look(profile, terms, leaders, chunks)
    )
    # The rest keep their order, below every leader.
    scores += (lowered := min(of_leaders.min() - scores[leaders[-1]], 0))
    scores[leaders] = of_leaders

    has_a_word, ranks_well = mentions.take(leaders) > 0, of_leaders >= of_leaders.max() - MARGIN
    if has_parts := any(type(term) is not Word for term in plain.telling):
        # Half of a number, or one character of a Chinese word, adds to a score but makes no hit.
        has_a_word = among(
            leaders, matching(snapshot, request.lookup, loosen(request.attempt.root), request.area), index.size
        )
    is_related = _is_related(chunks, index.live_count, len(plain.telling), alone=not has_a_word.any())
    if meaning.by_larger_model:
        is_related |= chunks.closeness >= _SURE_CLOSENESS + _SURE_GROWTH * log(index.live_count)
    else:
        # To the default vectors, any two texts in another language are alike, and so are any two formulas or versions.
        is_related &= language == "en" and not has_parts and all(word.isascii() for word in terms.scored_words())
    joins = ranks_well & (has_a_word | is_related)
    joins = joins & ~found_in(matched, leaders) if len(matched) else joins | has_a_word
    pages = np.sort(np.concatenate([matched, leaders[joins]]), kind="stable")
    best_chunk = dict(zip(leaders.tolist(), chunks.tokens, strict=True)) if profile.page_meaning > 1 else {}
    return WholeRanking(pages, scores, best_chunk, terms, keywords, profile, page_meaning, leaders, chunks, lowered)


def _keywords(request: Retrieval, plain: PlainQuery, language: str) -> "Keywords | None":
    from scova.search.ranking.languages.keywords import Keywords, are_keywords

    return Keywords(request, plain, language) if are_keywords(request.snapshot.cached(SiteFillers), plain) else None


def _foreseen(profile: Profile) -> float:
    return _CHUNKS_FORESEEN * (profile.chunk_meaning + profile.like_words)


def _is_related(chunks: BestChunks, page_count: int, words: int, *, alone: bool) -> Mask:
    """Some page is closest to any subject. So where meaning is `alone`, with no word found, it must beat chance."""
    chance = _CHANCE_CLOSENESS + alone * _CHANCE_GROWTH * log(page_count)
    return (chunks.closeness >= chance) & (chunks.likeness >= (_MIN_LIKENESS if words > 1 else _MIN_LIKENESS_OF_ONE))


def _closer_look(profile: Profile, terms: QueryTerms, leaders: Ints, chunks: BestChunks) -> Floats:
    nearness = terms.look_at(leaders) / terms.total_weight
    return profile.nearness * nearness + profile.chunk_meaning * chunks.closeness + profile.like_words * chunks.likeness

"""What is a page's score made of? Only an explanation asks, so this runs the ranking's steps again, one at a time."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from scova.columns.types import Floats, Ints
from scova.search.ranking import term_scores
from scova.search.ranking.order import by_relevance
from scova.search.ranking.page_worth import page_worth, weighed
from scova.search.ranking.query_terms import QueryTerms

if TYPE_CHECKING:
    from scova.search.retrievers.pages import PageMatches


@dataclass
class ScoreParts:
    """All but `factors` add up to the score, apart from a tiny amount that decides between equals."""

    # For each word or phrase: what its mentions give, and what its prominence does.
    words: dict[str, tuple[float, float]]
    # "nearness", "meaning", "behind" (the leading pages, which are read more closely), "list", "date" and "boost".
    others: dict[str, float]
    # Those of "list", "date" and "boost" that multiplied the score.
    factors: dict[str, float] = field(default_factory=dict)

    def total(self) -> float:
        return sum(map(sum, self.words.values())) + sum(self.others.values())


def score_parts(matches: "PageMatches", page: int) -> ScoreParts:
    """For one of the matching pages, before any pin."""
    request, pages, (terms, scores) = matches.request, matches.pages, matches.scored()
    at, is_by_relevance = int(pages.searchsorted(page)), request.query.sort == "relevance"
    worth = request.snapshot.cached(page_worth)
    factors = worth.factors(terms.weighted, pages, scores) if worth and is_by_relevance else None
    parts = ScoreParts(_of_words(matches, terms, page), {})
    if matches.whole:
        parts.others.update(zip(("nearness", "meaning", "behind"), matches.whole.beyond_words(page), strict=True))
    elif is_by_relevance:
        leading = weighed(scores, factors.product()) if factors else scores
        parts.others["nearness"] = _nearness_of(terms, pages, leading).item(at)
    for name, column in factors._asdict().items() if factors else ():
        if column is not None and (factor := column.item(at)) != 1:
            before = parts.total()
            parts.others[name], parts.factors[name] = weighed(np.array(before), factor).item() - before, factor
    return parts


def _nearness_of(terms: QueryTerms, pages: Ints, scores: Floats) -> Floats:
    """What `by_relevance` adds to each of these scores."""
    raised = scores.copy()
    by_relevance(terms, pages, raised, 1)
    return raised - scores


def _of_words(matches: "PageMatches", terms: QueryTerms, page: int) -> dict[str, tuple[float, float]]:
    request, whole = matches.request, matches.whole
    keywords = whole.keywords if whole else None
    dilution = keywords.dilution if keywords else request.snapshot.cached(term_scores.length_dilution)
    wordings = request.lookup.wordings()
    wordings |= {term: wordings[source] for term, source in terms.sources.items()}
    total, scale = (terms.total_weight, (whole.profile.mentions, whole.profile.prominence)) if whole else (1, (1, 1))
    words: dict[str, tuple[float, float]] = {}
    for term, weight in terms.weighted + (keywords.kin if keywords else []):
        own = term_scores.shares(request.lookup.index, dilution, [(term, weight)], total)[:, page] * scale
        if keywords and (term, weight) in terms.weighted:
            own[1] += keywords.title_scores([(term, weight)], total)[page]
        mentions, prominence = (own + words.get(wordings[term], 0)).tolist()
        words[wordings[term]] = mentions, prominence
    return words

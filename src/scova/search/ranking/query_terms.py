"""Which terms of a query score its pages, and where do they stand on the leading ones?"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, repeat

from scova.columns.types import Floats, Ints
from scova.index.reader.sightings import Sighting, sightings
from scova.index.reader.terms import Term
from scova.index.segment import Segment
from scova.query.tree import Compound, Text
from scova.search.ranking import nearness, term_scores
from scova.search.ranking.choices import WordChoices, main_choices, terms_of
from scova.search.ranking.nearness import NO_PASSAGE, Passage
from scova.search.retrievers.interface import Retrieval
from scova.search.retrievers.words.lookup import Area, Lookup, Scope
from scova.search.retrievers.words.planner import sought
from scova.search.rewriting.fillers import SiteFillers
from scova.text.tokens import is_ideograph

# In a long query, a term that is this much less telling than the rarest is not worth merging its many places.
_NEGLIGIBLE = 0.1


class QueryTerms:
    """The `weighted` terms give scores, and the nearness of the `near` ones adds to those.

    Where the search is `loose`, a page may lack some of them. `seen` has, for each page looked at, its segment, its
    best passage, and each term to highlight.
    """

    def __init__(self, request: Retrieval, *, loose: bool) -> None:
        lookup, query, attempt = request.lookup, request.query, request.attempt
        self._index = lookup.index
        self.seen: dict[int, tuple[Segment, Passage, Sequence[Sighting | None]]] = {}
        site, area = request.snapshot.cached(SiteFillers), request.area
        choices = main_choices(request, attempt.typed) if attempt.plain else WordChoices(attempt.typed, [])
        typed = list(sought(choices.main, area))
        self._typed = typed
        # The whole query, where some of its words are fillers and so may be no terms.
        self.with_fillers = attempt.plain.text.lower() if attempt.plain and attempt.plain.fillers else ""
        self._terms: list[Term] = []
        matched = typed if attempt.root is choices.main else list(sought(attempt.root, area))
        main = matched
        if attempt.plain and attempt.root is not choices.main:
            minor = {*sought(attempt.typed, area)}.difference(typed)
            main = [it for it in matched if it not in minor and it[0] not in attempt.plain.fillers]
        self._choose_terms(site, lookup, main, [] if query.any_word else _likely_words(typed, loose))
        if main is not matched:
            shown = [term for it in matched if it in minor for term in terms_of(request, it[0]) if len(term.pages)]
            self._terms = list(dict.fromkeys(self._terms + shown))
        self.weighted = term_scores.weighted_terms(site, lookup, typed, loose)
        # For each weighted term that was not looked up, the one that it was made from.
        self.sources = choices.sources
        if not (site.is_english and "".join([node.text for node, _ in typed]).isascii()):
            from scova.search.ranking.languages.accents import prefer_as_typed

            self.weighted = prefer_as_typed(request, typed, self.weighted, self.sources)
        self.members = term_scores.members_of_titles(lookup, typed)
        for owned, member in self.members:
            self.sources[owned] = member
            self.weighted.append((owned, term_scores.MEMBER * term_scores.rarity(self._index, member)))
        # The most that a page could have of the weights.
        self.total_weight = sum([weight for _, weight in self.weighted]) or 1.0
        self.weighted += choices.others

    def scored_words(self) -> list[str]:
        return [word for node, _ in self._typed for word in node.words]

    def _choose_terms(
        self, site: SiteFillers, lookup: Lookup, nodes: list[tuple[Text, Scope]], pairs: Iterable[tuple[str, ...]]
    ) -> None:
        """The terms to highlight, rarest first, and those among them whose nearness counts, as typed."""
        rarities: dict[Term, float] = {}
        for node, scope in nodes:
            for part in node.parts if isinstance(node, Compound) else (node,):
                term = lookup.term(part, scope)
                if len(term.pages):
                    rarities[term] = term_scores.share_of(site, part, term) * term_scores.rarity(self._index, term)
        for pair in pairs:
            if len((term := lookup.pair(*pair)).pages):
                rarities.setdefault(term, term_scores.rarity(self._index, term))
        terms = sorted(rarities, key=rarities.__getitem__, reverse=True)
        self._terms = terms
        for number, term in enumerate(terms[3:], 3):
            if number >= nearness.MAX_TERMS or rarities[term] < _NEGLIGIBLE * rarities[terms[0]]:
                del rarities[term]
        self.near, self._weights = list(rarities), list(rarities.values())

    def look_at(self, pages: Ints) -> Floats | float:
        """Note where the terms are on these pages, and give what their nearness is worth."""
        segments = self._index.segments_of(pages)
        found = sightings(self._index, self._terms, pages, segments)
        bonus: Floats | float = 0.0
        passages: Iterable[Passage] = repeat(NO_PASSAGE)
        if len(self.near) > 1:
            widths = [term.width for term in self.near]
            bonus, passages = nearness.measure([found[term] for term in self.near], self._weights, widths)
        by_page = zip(*found.values(), strict=True) if found else repeat(())
        self.seen.update(zip(pages.tolist(), zip(segments, passages, by_page, strict=False), strict=True))
        return bonus


def _likely_words(typed: list[tuple[Text, Scope]], loose: bool) -> Iterator[tuple[str, ...]]:
    """Pairs of characters that the split hides, but that are worth quoting.

    Two that the dictionary left single are often a word that it lacks, such as 时区. A page that may lack a word of
    four characters often ranks by its halves.
    """
    for node, scope in typed:
        if isinstance(node, Compound) and scope is Area.CONTENT and not node.text.isascii():
            pairs = [a.words + b.words for a, b in pairwise(node.parts) if len(a.text) == len(b.text) == 1]
            if loose:
                pairs += [half for it in node.parts if len(it.words) == 4 for half in (it.words[:2], it.words[2:])]
            yield from (pair for pair in pairs if all(map(is_ideograph, pair)))

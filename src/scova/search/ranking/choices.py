"""How do the choices for one word of a plain query count: its other spellings, completions and synonyms?

A page is scored by the word as typed. Only where it lacks that does another choice count, so that a page gains nothing
from writing a word in two ways.
"""

from dataclasses import dataclass

from scova.index.reader.terms import Term
from scova.query.tree import And, Compound, Node, Or, Text
from scova.search.ranking.term_scores import Weighted, rarity
from scova.search.retrievers.interface import Request
from scova.search.retrievers.words.page_sets import among, union
from scova.search.retrievers.words.planner import matching, sought

# What another choice counts beside the word as typed.
OTHER_CHOICE = 0.8
# A choice on so many times as many pages is likelier what was meant, as `template` is for `templ`.
_FAR_COMMONER = 5


@dataclass(slots=True)
class WordChoices:
    """`main` has one choice for each word. The `others` score the pages that lack it."""

    main: Node
    others: Weighted


def main_choices(request: Request, root: Node) -> WordChoices:
    nodes = root.children if type(root) is And else (root,)
    if not any(type(node) is Or for node in nodes):
        return WordChoices(root, [])
    others: Weighted = []
    return WordChoices(And(tuple(_main(request, node, others) if type(node) is Or else node for node in nodes)), others)


def _main(request: Request, choice: Or, others: Weighted) -> Node:
    lookup, area, size = request.lookup, request.area, request.lookup.index.size
    pages = {node: matching(request.snapshot, lookup, node, area) for node in choice.children}
    typed, commonest = choice.children[0], max(pages, key=lambda node: len(pages[node]))
    main = commonest if len(pages[commonest]) > _FAR_COMMONER * len(pages[typed]) else typed
    weight = sum(rarity(lookup.index, term) for term in terms_of(request, main))
    covered = pages[main]
    for node in choice.children:
        if node is not main and (terms := terms_of(request, node)):
            for term in terms:
                lacking = term.take((~among(term.pages, covered, size)).nonzero()[0])
                others.append((lacking, OTHER_CHOICE * weight / len(terms)))
            covered = union([covered, pages[node]], size)
    return main


def terms_of(request: Request, node: Node) -> list[Term]:
    texts: list[Text] = [text for text, _ in sought(node, request.area)]
    parts = (part for text in texts for part in (text.parts if isinstance(text, Compound) else (text,)))
    return [request.lookup.term(part, request.area) for part in parts]

"""How do the choices for one word of a plain query count: its other spellings, completions and synonyms?

A page is scored by the word as typed. Only where it lacks that does another choice count, so that a page gains nothing
from writing a word in two ways. The parts of a compound count everywhere, as the words of a phrase do.
"""

from dataclasses import dataclass, field

from scova.index.reader.terms import Term
from scova.query.tree import And, Compound, Node, Or, Text, Word
from scova.search.ranking.term_scores import Weighted, rarity
from scova.search.retrievers.interface import Retrieval
from scova.search.retrievers.words.page_sets import among, union
from scova.search.retrievers.words.planner import matching, sought

# What another choice counts beside the word as typed.
OTHER_CHOICE = 0.8
# What each part of a compound counts, on any page.
PART_OF_COMPOUND = 0.4
# A choice on so many times as many pages is likelier what was meant, as `template` is for `templ`.
_FAR_COMMONER = 5


@dataclass(slots=True)
class WordChoices:
    """`main` has one choice for each word. The `others` score the pages that lack it, each a piece of its `sources`."""

    main: Node
    others: Weighted
    sources: dict[Term, Term] = field(default_factory=dict)


def main_choices(request: Retrieval, root: Node) -> WordChoices:
    nodes = root.children if type(root) is And else (root,)
    if not any(type(node) is Or for node in nodes):
        return WordChoices(root, [])
    choices = WordChoices(root, [])
    choices.main = And(tuple(_main(request, node, choices) if type(node) is Or else node for node in nodes))
    return choices


def _main(request: Retrieval, choice: Or, choices: WordChoices) -> Node:
    lookup, area, size = request.lookup, request.area, request.lookup.index.size
    pages = {node: matching(request.snapshot, lookup, node, area) for node in choice.children}
    typed = choice.children[0]
    parts = next(
        (it for it in choice.children if type(typed) is Word and type(it) is Compound and it.text == typed.text), None
    )
    if parts and len(pages[typed]):
        del pages[parts]
        choices.others += [(it, PART_OF_COMPOUND * rarity(lookup.index, it)) for it in terms_of(request, parts)]
    commonest = max(pages, key=lambda node: len(pages[node]))
    main = commonest if len(pages[commonest]) > _FAR_COMMONER * len(pages[typed]) else typed
    main = parts if parts and not len(pages[main]) else main
    weight = sum(rarity(lookup.index, term) for term in terms_of(request, main))
    covered = pages[main]
    for node in pages:
        if node is not main and (terms := terms_of(request, node)):
            for term in terms:
                lacking = term.take((~among(term.pages, covered, size)).nonzero()[0])
                choices.others.append((lacking, OTHER_CHOICE * weight / len(terms)))
                choices.sources[lacking] = term
            covered = union([covered, pages[node]], size)
    return main


def terms_of(request: Retrieval, node: Node) -> list[Term]:
    texts: list[Text] = [text for text, _ in sought(node, request.area)]
    parts = (part for text in texts for part in (text.parts if isinstance(text, Compound) else (text,)))
    return [request.lookup.term(part, request.area) for part in parts]

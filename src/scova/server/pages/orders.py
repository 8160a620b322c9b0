"""In which order are the hits, and which other orders does the search page offer?"""

from functools import partial
from itertools import pairwise

from scova.index.snapshot import Snapshot
from scova.query.lexer import PieceKind, lex
from scova.search.results import Facets
from scova.search.rewriting.parsing import more_filters, parse_in
from scova.server.http.choices import Choices
from scova.server.languages.phrases import translate


def true_order(snapshot: Snapshot, choices: Choices) -> tuple[str, bool]:
    """The order and whether it is reversed. One in the URL wins over one that was typed, as in `report sort:size`."""
    if choices.order != "relevance" or (":" not in choices.query and "：" not in choices.query):
        return choices.order, False
    typed = parse_in(snapshot, choices.query)
    return typed.sort, typed.reverse


def offered_orders(
    snapshot: Snapshot, choices: Choices, order: tuple[str, bool], counts: Facets, language: str
) -> list[tuple[str, str, bool]]:
    """Each order's label and link, and whether it is the true one. Size is offered where there are files."""
    _ = partial(translate, language)
    labels = {("relevance", False): _("Best match"), ("date", False): _("Newest")}
    if order == ("size", False) or counts.get("kind", {}).keys() - {"page"}:
        labels["size", False] = _("Largest")
    untyped = {} if order[0] == "relevance" else {"q": _without_order(snapshot, choices.query), **choices.matching}
    offered = [
        (label, choices.link(**untyped, sort="" if name == "relevance" else name), (name, reverse) == order)
        for (name, reverse), label in labels.items()
    ]
    if order not in labels:
        others = {"date": _("Oldest"), "size": _("Smallest"), "name": f"{_('Name')} {'↓' if order[1] else '↑'}"}
        offered.append((others.get(order[0], order[0]), choices.link(), True))
    return offered


def _without_order(snapshot: Snapshot, query: str) -> str:
    pieces = lex(query, snapshot.cached(more_filters))
    for piece, value in reversed(list(pairwise(pieces))):
        if piece.kind is PieceKind.PREFIX and piece.text == "sort" and value.kind is not PieceKind.OPEN:
            end = value.start + len(value.text) + 2 * (value.kind is PieceKind.QUOTED)
            query = query[: piece.start] + query[end:].lstrip()
    return query.strip()

"""What did the visitor ask for? The URL holds all of it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from urllib.parse import quote_plus

from scova.errors import Message, UsageError
from scova.fields import table

# The URL's name for each facet.
FACETS = {name: facet.parameter or facet.prefix for name, facet in table.FACETS.items()}
ORDERS = table.ORDERS
PAGE_SIZE = 10
MAX_LIMIT = 100
MAX_DEPTH = 10_000  # hits

_LASTING = (*FACETS.values(), "sort", "limit", "sources", "filter", "ui")
_MATCHING = ("exact", "typing")


class Choices:
    """The parameters of a search URL. Any other parameter is left behind by `link`."""

    def __init__(self, parameters: Mapping[str, str], own_fields: Sequence[str] = ()) -> None:
        self.parameters = parameters
        self.query = parameters.get("q", "")
        self.facets = {facet: value for facet, name in FACETS.items() if (value := parameters.get(name))}
        self.own = {name: value for name in own_fields if (value := parameters.get(name))}
        self.facets |= self.own
        self.scope = parameters.get("filter", "").strip()
        # What outlives a change of query or page.
        self.lasting = {name: value for name in _LASTING if (value := parameters.get(name))} | self.own
        # How this query's words are taken. That outlives a change of page, facet or order, but not of the query.
        self.matching = {name: "true" for name in _MATCHING if name in parameters and switch(parameters, name)}

    @property
    def limit(self) -> int:
        return whole_number(self.parameters, "limit", PAGE_SIZE, 1, MAX_LIMIT)

    @property
    def page(self) -> int:
        return whole_number(self.parameters, "page", 1, 1, MAX_DEPTH // self.limit)

    @property
    def order(self) -> str:
        order = self.parameters.get("sort") or ORDERS[0]
        if order not in ORDERS:
            raise UsageError(Message("sort must be one of {choices}", choices=", ".join(ORDERS)))
        return order

    def link(self, /, **changes: str) -> str:
        """The first page of this search with some parameters changed; an empty value removes one."""
        values = {"q": self.query, **self.lasting, **({} if "q" in changes else self.matching), **changes}
        return "./?" + "&".join([f"{name}={quoted(value)}" for name, value in values.items() if value])

    def unfiltered_link(self) -> str:
        return self.link(**dict.fromkeys([*FACETS.values(), *self.own, "filter"], ""))


def open_ended(link: str) -> str:
    """Ready for a parameter to be added."""
    return link if link.endswith("?") else link + "&"


def whole_number(parameters: Mapping[str, str], name: str, default: int, least: int, most: int) -> int:
    text = parameters.get(name, "").strip()
    if not text:
        return default
    if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
        raise UsageError(
            Message("{name} must be a whole number from {least} to {most}", name=name, least=least, most=most)
        )
    return int(text)


def switch(parameters: Mapping[str, str], name: str, *, default: bool = False) -> bool:
    if name not in parameters:
        return default
    text = parameters[name].lower()
    if text not in ("1", "true", "0", "false"):
        raise UsageError(Message("{name} must be true or false", name=name))
    return text in ("1", "true")


quoted = lru_cache(maxsize=1024)(quote_plus)

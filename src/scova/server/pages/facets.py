"""Which facets does the search page show beside its hits, and where does each value lead?"""

from functools import lru_cache, partial
from itertools import islice

from scova.fields.own import facet_named
from scova.fields.values import value_key
from scova.search.results import Results
from scova.server.http.addresses import Places
from scova.server.http.choices import FACETS, Choices, open_ended, quoted
from scova.server.templating.compiling import compiled
from scova.server.templating.rendering import Html, breakable, joined
from scova.server.templating.translations import LANGUAGE_NAMES, format_count, translate

_FIRST_VALUES = 8
# Where a hit lacks one of these, that says nothing about it, so a single value is not worth choosing.
_NEEDING_TWO_VALUES = frozenset({"type", "language", "year"})


def facet_lists(results: Results, choices: Choices, places: Places, language: str) -> Html:
    """A facet is shown if it can narrow the results or has been used to. A chosen value's link undoes the choice."""
    lists, here = [], open_ended(choices.link())
    if choices.scope:
        item = _item(choices.scope, results.total, choices.link(filter=""), True, language)
        lists.append(_list(translate(language, "Filters"), [item], language))
    for facet, counts in (results.facets or {}).items():
        if counts and (facet in choices.facets or _can_narrow(facet, counts, results.total)):
            heading = facet_named(facet).heading
            items = _items(facet, counts, choices, here, _labels(facet, places, language), language)
            lists.append(_list(translate(language, heading) if facet in FACETS else heading, items, language))
    return joined(lists)


def _can_narrow(facet: str, counts: dict[str, int], total: int) -> bool:
    if facet in _NEEDING_TWO_VALUES or (facet == "section" and len(counts) > 1):  # Every version may have every hit.
        return len(counts) > 1
    return min(counts.values()) < total


def _items(
    facet: str, counts: dict[str, int], choices: Choices, here: str, labels: dict[str, str], language: str
) -> list[Html]:
    """`here` is the search's own address, ready for a parameter to be added."""
    parameter, chosen = FACETS.get(facet, facet), choices.facets.get(facet)
    undo, shown = "", len(counts) if choices.parameters.get("more") == facet else _FIRST_VALUES
    if chosen:
        # The hits may have other values too, such as a second category.
        key, undo = value_key(chosen), choices.link(**{parameter: ""})
        counts = {value: count for value, count in counts.items() if value_key(value) == key} or counts
    items = []
    for value, count in islice(counts.items(), shown):
        label = labels.get(value) or (value.upper() if facet in ("type", "language") else value)
        items.append(_item(label, count, undo or f"{here}{parameter}={quoted(value)}", bool(chosen), language))
    if len(counts) > shown:
        label = translate(language, "{count} more", count=format_count(language, len(counts) - shown))
        items.append(compiled("parts/facet_more.html", language)(label=label, link=f"{here}more={quoted(facet)}"))
    return items


def _labels(facet: str, places: Places, language: str) -> dict[str, str]:
    """For the values that are not shown as they are."""
    _ = partial(translate, language)
    if facet == "source":
        unnamed = [source for source, name in places.source_names.items() if not name]
        numbered = {source: f"{_('Local files')} {number}" for number, source in enumerate(unnamed, 1)}
        return places.source_names | (numbered if len(unnamed) > 1 else dict.fromkeys(unnamed, _("Local files")))
    if facet == "kind":
        named = {"file": _("Files"), "folder": _("Folders"), "link": _("Links")}
        return {"page": _("Pages"), "document": _("Documents"), **named}
    return LANGUAGE_NAMES if facet == "language" else {}


def _list(heading: str, items: list[Html], language: str) -> Html:
    return compiled("parts/facet.html", language)(heading=heading, items=joined(items))


def _item(label: str, count: int, link: str, is_chosen: bool, language: str) -> Html:
    write = compiled("parts/facet_value.html", language)
    return write(label=_label(label), count=format_count(language, count), link=link, is_chosen=is_chosen)


_label = lru_cache(maxsize=1024)(breakable)

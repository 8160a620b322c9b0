"""Which facets does the search page show beside its hits, and where does each value lead?"""

from functools import lru_cache, partial
from itertools import islice

from scova.fields.own import facet_named
from scova.fields.readers import UNKNOWN
from scova.fields.values import value_key
from scova.search.results import Results
from scova.server.http.addresses import Places
from scova.server.http.choices import FACETS, Choices, open_ended, quoted
from scova.server.languages.formats import format_count, own_name
from scova.server.languages.phrases import LANGUAGES, translate
from scova.server.templating.compiling import compiled
from scova.server.templating.rendering import Html, breakable, joined

_FIRST_VALUES = 8
# Where a hit lacks one of these, that says nothing about it, so a single value is not worth choosing.
_NEEDING_TWO_VALUES = frozenset({"type", "language", "year"})


def facet_lists(results: Results, choices: Choices, places: Places, language: str) -> tuple[Html, Html]:
    """The facets that were chosen, whose links undo that, and those that can narrow the results further."""
    chosen, offered, here = [], [], open_ended(choices.link())
    if choices.scope:
        item = _item(choices.scope, results.total, choices.link(filter=""), True, language)
        chosen.append(_list(translate(language, "Filters"), [item], language))
    for facet, counts in (results.facets or {}).items():
        if facet in choices.facets:
            labels = _labels(facet, places, language)
            chosen.append(
                _facet(facet, [_chosen_item(facet, counts, results.total, choices, labels, language)], language)
            )
        elif counts and _can_narrow(facet, counts, results.total):
            items = _items(facet, counts, choices, here, _labels(facet, places, language), language)
            if facet in _NEEDING_TWO_VALUES and (uncounted := results.total - sum(counts.values())) > 0:
                link = f"{here}{FACETS[facet]}={quoted(UNKNOWN)}"
                items.append(_item(translate(language, "Not given"), uncounted, link, False, language))
            offered.append(_facet(facet, items, language))
    return joined(chosen), joined(offered)


def _facet(facet: str, items: list[Html], language: str) -> Html:
    heading = facet_named(facet).heading
    return _list(translate(language, heading) if facet in FACETS else heading, items, language)


def _chosen_item(
    facet: str, counts: dict[str, int], total: int, choices: Choices, labels: dict[str, str], language: str
) -> Html:
    """The value as the hits spell it, or as the URL does if none has it."""
    wanted = choices.facets[facet]
    value = next((value for value in counts if value_key(value) == value_key(wanted)), wanted)
    is_unknown = value == UNKNOWN and facet in _NEEDING_TWO_VALUES
    label = translate(language, "Not given") if is_unknown else labels.get(value) or _plain_label(facet, value)
    return _item(label, total, choices.link(**{FACETS.get(facet, facet): ""}), True, language)


def _can_narrow(facet: str, counts: dict[str, int], total: int) -> bool:
    if facet in _NEEDING_TWO_VALUES or (facet == "section" and len(counts) > 1):  # Every version may have every hit.
        return len(counts) > 1
    return min(counts.values()) < total


def _items(
    facet: str, counts: dict[str, int], choices: Choices, here: str, labels: dict[str, str], language: str
) -> list[Html]:
    """`here` is the search's own address, ready for a parameter to be added."""
    parameter = FACETS.get(facet, facet)
    shown = len(counts) if choices.parameters.get("more") == facet else _FIRST_VALUES
    items = []
    for value, count in islice(counts.items(), shown):
        label = labels.get(value) or _plain_label(facet, value)
        items.append(_item(label, count, f"{here}{parameter}={quoted(value)}", False, language))
    if len(counts) > shown:
        label = translate(language, "{count} more", count=len(counts) - shown)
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
    return LANGUAGES | {"zh": "中文"} if facet == "language" else {}


def _plain_label(facet: str, value: str) -> str:
    return own_name(value) if facet == "language" else value.upper() if facet == "type" else value


def _list(heading: str, items: list[Html], language: str) -> Html:
    return compiled("parts/facet.html", language)(heading=heading, items=joined(items))


def _item(label: str, count: int, link: str, is_chosen: bool, language: str) -> Html:
    write = compiled("parts/facet_value.html", language)
    return write(label=_label(label), count=format_count(language, count), link=link, is_chosen=is_chosen)


_label = lru_cache(maxsize=1024)(breakable)

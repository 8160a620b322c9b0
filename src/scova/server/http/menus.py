"""Which facets can narrow these hits, and what are they and their values called?"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from scova.fields.own import facet_named
from scova.fields.readers import UNKNOWN
from scova.fields.values import value_key
from scova.search.results import Results
from scova.server.http.addresses import Places
from scova.server.http.choices import FACETS, Choices
from scova.server.languages.formats import own_name
from scova.server.languages.phrases import LANGUAGES, translate

# Where a hit lacks one of these, that says nothing about it, so a single value is not worth choosing.
_NEEDING_TWO_VALUES = frozenset({"type", "language", "year"})


class Menu(NamedTuple):
    """One that is `chosen` has just the chosen value. `left_out` counts the values that were cut off."""

    facet: str
    parameter: str
    heading: str
    chosen: bool
    values: list[tuple[str, str, int]]  # each with its label and count
    left_out: int = 0

    def to_json(self) -> dict[str, Any]:
        values = [{"value": value, "label": label, "count": count} for value, label, count in self.values]
        return {"parameter": self.parameter, "heading": self.heading, "chosen": self.chosen, "values": values}


def menus(results: Results, choices: Choices, places: Places, language: str, most: int | None = None) -> Iterator[Menu]:
    """Each has its `most` common values, except the one that the URL's `more` names, which has all."""
    total, counted = results.total, results.facets or {}
    if choices.own:  # With no hits, they are not counted.
        counted = counted | {facet: {} for facet in choices.own if facet not in counted}
    for facet, counts in counted.items():
        is_chosen = facet in choices.facets
        if not (is_chosen or (counts and _can_narrow(facet, counts, total))):
            continue
        heading, labels = facet_named(facet).heading, _labels(facet, places, language)
        names = facet, FACETS.get(facet, facet), translate(language, heading) if facet in FACETS else heading
        if is_chosen:
            value = _as_spelt(choices.facets[facet], counts)
            is_unknown = value == UNKNOWN and facet in _NEEDING_TWO_VALUES
            label = translate(language, "Not given") if is_unknown else labels.get(value) or _plain_label(facet, value)
            yield Menu(*names, True, [(value, label, total)])
            continue
        shown = islice(counts.items(), None if choices.parameters.get("more") == facet else most)
        values = [(value, labels.get(value) or _plain_label(facet, value), count) for value, count in shown]
        left_out = len(counts) - len(values)
        if facet in _NEEDING_TWO_VALUES and (uncounted := _without_value(results, facet, counts)):
            values.append((UNKNOWN, translate(language, "Not given"), uncounted))
        yield Menu(*names, False, values, left_out)


def _without_value(results: Results, facet: str, counts: dict[str, int]) -> int:
    return results.languageless if facet == "language" else results.total - sum(counts.values())


def _as_spelt(wanted: str, counts: dict[str, int]) -> str:
    """As the hits spell it, or as the URL does if none has it."""
    return next((value for value in counts if value_key(value) == value_key(wanted)), wanted)


def _can_narrow(facet: str, counts: dict[str, int], total: int) -> bool:
    if facet in _NEEDING_TWO_VALUES or (facet == "section" and len(counts) > 1):  # Every version may have every hit.
        return len(counts) > 1
    return min(counts.values()) < total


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

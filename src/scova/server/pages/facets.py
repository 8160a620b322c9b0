"""How do the facets look beside the search page's hits, and where does each value lead?"""

from functools import lru_cache

from scova.search.results import Results
from scova.server.http.addresses import Places
from scova.server.http.choices import Choices, open_ended, quoted
from scova.server.http.menus import menus
from scova.server.languages.formats import format_count
from scova.server.languages.phrases import translate
from scova.server.templating.compiling import compiled
from scova.server.templating.rendering import Html, breakable, joined

_FIRST_VALUES = 8


def facet_lists(results: Results, choices: Choices, places: Places, language: str) -> tuple[Html, Html]:
    """The facets that were chosen, whose links undo that, and those that can narrow the results further."""
    chosen, offered, here = [], [], open_ended(choices.link())
    if choices.scope:
        item = _item(choices.scope, results.total, choices.link(filter=""), True, language)
        chosen.append(_list(translate(language, "Filters"), [item], language))
    for facet, parameter, heading, is_chosen, values, left_out in menus(
        results, choices, places, language, _FIRST_VALUES
    ):
        if is_chosen:
            item = _item(values[0][1], results.total, choices.link(**{parameter: ""}), True, language)
            chosen.append(_list(heading, [item], language))
            continue
        items = [
            _item(label, count, f"{here}{parameter}={quoted(value)}", False, language) for value, label, count in values
        ]
        if left_out:
            label = translate(language, "{count} more", count=left_out)
            items.append(compiled("parts/facet_more.html", language)(label=label, link=f"{here}more={quoted(facet)}"))
        offered.append(_list(heading, items, language))
    return joined(chosen), joined(offered)


def _list(heading: str, items: list[Html], language: str) -> Html:
    return compiled("parts/facet.html", language)(heading=heading, items=joined(items))


def _item(label: str, count: int, link: str, is_chosen: bool, language: str) -> Html:
    write = compiled("parts/facet_value.html", language)
    return write(label=_label(label), count=format_count(language, count), link=link, is_chosen=is_chosen)


_label = lru_cache(maxsize=1024)(breakable)

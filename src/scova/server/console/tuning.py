"""How does an editor change pins, synonyms, boosts and the dictionary? The next query sees each change."""

import asyncio
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import orjson
from aiohttp import web

from scova.errors import UsageError
from scova.server.console.legible import legible
from scova.server.console.views import MAX_ROWS, ConsoleView
from scova.server.workers.calls import NotFoundError
from scova.sources.settings.saving import save_source, saved_sources
from scova.sources.settings.values import split_boost

LISTS = ("pins", "synonyms", "boosts", "words")


class Row(NamedTuple):
    key: object  # names the entry for removal
    cells: list[str]
    is_unseen: bool = False


async def list_page(view: ConsoleView) -> web.Response:
    tab, wanted = _tab(view), view.form.get("find", "").strip()
    every = await _pin_rows(view) if tab == "pins" else await asyncio.to_thread(_rows, view, tab)
    rows = [row for row in every if wanted.casefold() in " ".join(row.cells).casefold()]
    newest = [row._replace(key=orjson.dumps(row.key).decode()) for row in reversed(rows[-MAX_ROWS:])]
    return view.page("tuning", "pins", tab=tab, find=wanted, rows=newest, total=len(rows), sources=view.sources())


async def change(view: ConsoleView) -> web.Response:
    """A change made on a query's own page leads back there, to show what it did."""
    tab, folder, form = _tab(view), view.service.folder, view.form
    if "remove" in form:
        await asyncio.to_thread(_remove, view, tab, orjson.loads(form["remove"]))
        return view.done(tab, view.translate("Removed."))
    text = form.get("text", "")
    if tab == "pins":
        query, title, description = (form.get(name, "") for name in ("query", "title", "description"))
        await view.tool("pin", query, text.strip(), title, description)
    elif tab == "boosts":
        await asyncio.to_thread(_set_boost, view, view.chosen_source().id, text.strip(), form.get("factor", ""))
    else:
        await asyncio.to_thread(_add, folder, tab, text)
    target = f"query?{urlencode({'q': form['for_query']}, errors='replace')}" if form.get("for_query") else tab
    return view.done(target, view.translate("Saved."))


def _tab(view: ConsoleView) -> str:
    return view.request.path.rpartition("/")[2]


async def _pin_rows(view: ConsoleView) -> list[Row]:
    return [
        Row(pin, [pin["query"], legible(pin["url"]), _caption(pin)], not is_seen)
        for pin, is_seen in await view.tool("pins", view.sees_everything())
    ]


def _caption(pin: dict[str, str]) -> str:
    return " — ".join(filter(None, (pin["title"], pin["description"])))


def _rows(view: ConsoleView, tab: str) -> list[Row]:
    from scova.store.lists import synonyms, words

    folder = view.service.folder
    if tab == "synonyms":
        return [Row(group, [str(group)]) for group in synonyms.list_synonyms(folder)]
    if tab == "words":
        return [Row(word, [word]) for word in words.list_words(folder)]
    ids = {source.location: source.id for source in view.sources()}
    return [
        Row([ids[source.location], pattern], [f"{legible(pattern)} = {factor:g}", legible(source.location)])
        for source in saved_sources(folder)
        if source.location in ids
        for pattern, factor in map(split_boost, source.boost)
    ]


def _add(folder: Path, tab: str, text: str) -> None:
    from scova.store.lists import synonyms, words

    if tab == "synonyms":
        synonyms.add_synonyms(folder, synonyms.synonyms_in(text))
    elif found := words.words_in(text):
        words.add_words(folder, found)
    else:
        raise UsageError("there is no Chinese or Japanese word here; other text needs no dictionary")


def _remove(view: ConsoleView, tab: str, key: Any) -> None:
    from scova.store.lists import pins, synonyms, words

    folder = view.service.folder
    if tab == "pins":
        pins.remove_pins(folder, key["query"], key["url"])
    elif tab == "synonyms":
        synonyms.remove_group(folder, synonyms.Synonyms(tuple(key["terms"]), key["one_way"]))
    elif tab == "boosts":
        _set_boost(view, key[0], key[1], None)
    else:
        words.remove_words(folder, [key])


def _set_boost(view: ConsoleView, source_id: str, pattern: str, factor: str | None) -> None:
    """With no factor, remove it. This is the one setting of a source that an editor may change."""
    folder, locations = view.service.folder, [it.location for it in view.sources() if it.id == source_id]
    if not (source := next((it for it in saved_sources(folder) if it.location in locations), None)):
        raise NotFoundError("there is no such source; it may have been removed")
    boosts = [it for it in source.boost if split_boost(it)[0] != pattern]
    if factor is not None:
        boosts.append(f"{pattern}={factor}")
        try:
            split_boost(boosts[-1])
        except ValueError:
            raise UsageError("a boost needs a URL pattern, and a factor from 0.001 to 1000, such as 2 or 0.5") from None
    save_source(folder, source.location, {"boost": boosts})

"""How does the admin edit pins, synonyms and the dictionary? The next query sees each change."""

import asyncio
from pathlib import Path
from typing import Any

import orjson
from aiohttp import web

from scova.errors import UsageError
from scova.server.console.views import View

LISTS = ("pins", "synonyms", "words")
_MAX_ROWS = 200


async def list_page(view: View) -> web.Response:
    tab, wanted = view.request.path.rpartition("/")[2], view.form.get("find", "").strip()
    rows = await asyncio.to_thread(_rows, view.service.folder, tab, wanted.casefold())
    unseen = await view.tool("unseen_pins") if tab == "pins" and rows else []
    newest = [(orjson.dumps(key).decode(), cells, cells[:2] in unseen) for key, cells in reversed(rows[-_MAX_ROWS:])]
    return view.page("tuning", "pins", tab=tab, find=wanted, rows=newest, total=len(rows))


async def change(view: View) -> web.Response:
    tab, folder = view.request.path.rpartition("/")[2], view.service.folder
    if "remove" in view.form:
        await asyncio.to_thread(_remove, folder, tab, orjson.loads(view.form["remove"]))
        return view.done(tab, view.translate("Removed."))
    text = view.form.get("text", "")
    if tab == "pins":
        query, title, description = (view.form.get(name, "") for name in ("query", "title", "description"))
        await view.tool("pin", query, text.strip(), title, description)
    else:
        await asyncio.to_thread(_add, folder, tab, text)
    return view.done(tab, view.translate("Saved."))


def _rows(folder: Path, tab: str, wanted: str) -> list[tuple[object, list[str]]]:
    """What names each entry for removal, and what is shown of it."""
    from scova.store.lists import pins, synonyms, words

    rows: list[tuple[object, list[str]]]
    if tab == "pins":
        rows = [
            (pin, [pin.query, pin.url, " — ".join(filter(None, (pin.title, pin.description)))])
            for pin in pins.list_pins(folder)
        ]
    elif tab == "synonyms":
        rows = [(group, [str(group)]) for group in synonyms.list_synonyms(folder)]
    else:
        rows = [(word, [word]) for word in words.list_words(folder)]
    return [row for row in rows if wanted in " ".join(row[1]).casefold()]


def _add(folder: Path, tab: str, text: str) -> None:
    from scova.store.lists import synonyms, words

    if tab == "synonyms":
        synonyms.add_synonyms(folder, synonyms.synonyms_in(text))
    elif found := words.words_in(text):
        words.add_words(folder, found)
    else:
        raise UsageError("there is no Chinese or Japanese word here; other text needs no dictionary")


def _remove(folder: Path, tab: str, key: Any) -> None:
    from scova.store.lists import pins, synonyms, words

    if tab == "pins":
        pins.remove_pins(folder, key["query"], key["url"])
    elif tab == "synonyms":
        synonyms.remove_group(folder, synonyms.Synonyms(tuple(key["terms"]), key["one_way"]))
    else:
        words.remove_words(folder, [key])

"""How does the admin make and revoke keys, and see who changed what?"""

import asyncio

from aiohttp import web

from scova.access.keys import Keys
from scova.server.console.views import ConsoleView, csv_file
from scova.server.records.changes import read_changes

_MAX_ROWS = 200


async def keys_page(view: ConsoleView, new_key: str = "") -> web.Response:
    keys = await asyncio.to_thread(Keys(view.service.folder).list)
    return view.page("keys", "keys", keys=keys, new_key=new_key, options=view.service.options)


async def change_keys(view: ConsoleView) -> web.Response:
    keys, form = Keys(view.service.folder), view.form
    if "remove" in form:
        await asyncio.to_thread(keys.remove, form["remove"])
        return view.done("keys", view.translate("Removed."))
    groups, role = form.get("groups", "").splitlines(), form.get("role", "search")
    key = await asyncio.to_thread(keys.add, form.get("name", ""), groups=groups, role=role)
    view.form = {}
    return await keys_page(view, key)  # with no redirect, so that the key is kept nowhere


async def changes_page(view: ConsoleView) -> web.Response:
    wanted = view.form.get("find", "").strip()
    changes, total = await asyncio.to_thread(read_changes, view.service.folder, wanted, _MAX_ROWS)
    return view.page("changes", "keys", changes=changes, total=total, find=wanted)


async def changes_csv(view: ConsoleView) -> web.Response:
    def export() -> web.Response:
        changes, _ = read_changes(view.service.folder, view.form.get("find", "").strip())
        rows = ((it.time.isoformat(timespec="seconds"), it.who, it.proof, it.form, it.details) for it in changes)
        return csv_file("changes.csv", ("time", "who", "known_by", "form", "details"), rows)

    return await asyncio.to_thread(export)

"""How does the admin add, edit, refresh, schedule and remove sources?"""

import asyncio
from contextlib import suppress
from datetime import time
from typing import Any
from urllib.parse import parse_qsl, urlencode

from aiohttp import web

from scova.errors import StorageError, UsageError
from scova.server.console.advice import settings_named
from scova.server.console.source_form import (
    IN_FORM,
    Timing,
    form_of,
    new_settings_of,
    schedule_form,
    sections_in_use,
    settings_of,
    timing_of,
)
from scova.server.console.views import ConsoleView
from scova.server.jobs.queue import QueuedJob
from scova.server.jobs.schedules import read_schedules, set_schedule
from scova.server.records.link_reports import forget_report
from scova.server.workers.calls import NotFoundError
from scova.sources.settings.removing import kept_closed, remove_source
from scova.sources.settings.saving import save_source, saved_sources
from scova.sources.settings.source import Source, location_of
from scova.sources.settings.table import LOGIN_SETTINGS


async def list_page(view: ConsoleView) -> web.Response:
    sources, schedules = view.sources(), read_schedules(view.service.folder)
    closed = [place for place in await _closed(view) if all(it.location != place for it in sources)]
    # A crawl that began later, as from cron, has made up for one that was stopped.
    began = {it.location: it.crawled_at.timestamp() if it.crawled_at else 0 for it in sources}
    stopped = [place for place, at in view.service.jobs.stopped.items() if began.get(place, at) < at]
    values = {"schedules": schedules, "closed": closed, "stopped": stopped}
    return view.page("sources", "sources", sources=sources, **values, **_form_values(view, []))


async def edit_page(view: ConsoleView) -> web.Response:
    summary, folder = view.chosen_source(), view.service.folder
    known = await asyncio.to_thread(saved_sources, folder)
    source = next(it for it in known if it.location == summary.location)
    if not view.problem:
        shown = form_of(source) | schedule_form(read_schedules(folder).get(source.location))
        view.form = shown | {"shown": urlencode(shown, errors="replace")}
    hidden = [name for name, setting in IN_FORM.items() if setting.is_secret and getattr(source, name)]
    return view.page("source", "sources", source=summary, **_form_values(view, hidden))


async def add(view: ConsoleView) -> web.Response:
    await _add(view, view.form.get("location", ""), new_settings_of(view.form), timing_of(view.form))
    return view.done(_page_before(view))


async def save(view: ConsoleView) -> web.Response:
    """Only what the admin changed in the form is saved, so a form that was long open undoes nothing saved since."""
    folder, before, timing = view.service.folder, view.chosen_source(), timing_of(view.form)
    known = await asyncio.to_thread(saved_sources, folder)
    typed = view.form.get("location", before.location)
    if typed != before.location and await asyncio.to_thread(location_of, typed, known) != before.location:
        if before.pages or before.files:
            raise UsageError("this source has been read by now, so its address stays; add the other as a new source")
        await _move(view, next(it for it in known if it.location == before.location), typed)
        return view.done("sources", view.translate("Saved."))
    shown = dict(parse_qsl(view.form.get("shown", ""), keep_blank_values=True))
    untouched = settings_of(shown) if shown else {}
    settings = {name: value for name, value in settings_of(view.form).items() if value != untouched.get(name)}
    if settings.get("private") is False and any(settings.get(name) for name in (*LOGIN_SETTINGS, "groups")):
        del settings["private"]  # a new login or group makes it private
    if await asyncio.to_thread(save_source, folder, before.location, settings) not in known or before.is_going_public:
        view.service.jobs.add(QueuedJob("crawl", (before.location,)))
    if timing != timing_of(shown or schedule_form(read_schedules(folder).get(before.location))):
        _set_timing(view, before.location, timing)
    return view.done("sources", view.translate("Saved."))


async def refresh(view: ConsoleView) -> web.Response:
    sources = [view.chosen_source()] if "source" in view.form else view.sources()
    if sources:
        view.service.jobs.add(QueuedJob("crawl", tuple(source.location for source in sources)))
    return view.done("sources")


async def accept_change(view: ConsoleView) -> web.Response:
    view.service.jobs.add(QueuedJob("crawl", (view.chosen_source().location,), force=True))
    return view.done("sources")


async def retry_login(view: ConsoleView) -> web.Response:
    view.service.jobs.add(QueuedJob("crawl", (view.chosen_source().location,), retry_login=True))
    return view.done("sources")


async def remove(view: ConsoleView) -> web.Response:
    folder, location = view.service.folder, view.chosen_source().location
    await _forget(view, location)
    if location in await asyncio.to_thread(kept_closed, folder):
        text = view.translate("Removed. What it closed in other sources stays closed until you press “Open again”.")
        return view.done("sources", text)
    return view.done("sources", view.translate("Removed."))


async def reopen(view: ConsoleView) -> web.Response:
    folder, location = view.service.folder, view.form.get("location", "")
    if any(it.location == location for it in view.sources()) or location not in await _closed(view):
        raise NotFoundError("that place is open already, or is a source again")
    await asyncio.to_thread(remove_source, folder, location, reopen=True)
    return view.done("sources", view.translate("Saved."))


async def rebuild(view: ConsoleView) -> web.Response:
    view.service.jobs.add(QueuedJob("reindex", (view.service.folder_name,)))
    return view.done("sources")


async def stop(view: ConsoleView) -> web.Response:
    """Stop a job, cancel it while it waits, or dismiss its failure. With none named, it is the running one."""
    jobs = view.service.jobs
    jobs.cancel(view.form.get("job", jobs.running.id if jobs.running else ""))
    return view.done(_page_before(view))


def _page_before(view: ConsoleView) -> str:
    return page if (page := view.form.get("back", "")) in ("./", "links", "meaning") else "sources"


def _form_values(view: ConsoleView, hidden: list[str]) -> dict[str, object]:
    """`hidden` names the secrets that are stored."""
    faulty = settings_named(str(view.problem or ""))
    open_sections = sections_in_use(view.form, [*faulty, *hidden])
    return {"settings": IN_FORM, "hidden": hidden, "faulty": faulty, "open_sections": open_sections}


async def _closed(view: ConsoleView) -> list[str]:
    """The removed sources that still close something. With no source, there may be no index to ask."""
    return await asyncio.to_thread(kept_closed, view.service.folder) if view.sources() else []


async def _add(view: ConsoleView, typed: str, settings: dict[str, Any], timing: Timing) -> None:
    folder = view.service.folder
    known = await asyncio.to_thread(saved_sources, folder)
    location = await asyncio.to_thread(location_of, typed, known)
    if any(it.location == location for it in known):
        raise UsageError(f"{location} is a source already; refresh or edit it in the list")
    await asyncio.to_thread(save_source, folder, typed, settings)
    view.service.jobs.add(QueuedJob("crawl", (location,), adds_source=True))
    _set_timing(view, location, timing)


async def _move(view: ConsoleView, old: Source, typed: str) -> None:
    """Correct the address of a source that holds nothing, so that its settings need not be typed again."""
    secrets = {name: value for name, it in IN_FORM.items() if it.is_secret and (value := getattr(old, name))}
    kept = {name: value for name, value in secrets.items() if f"forget_{name}" not in view.form}
    await _add(view, typed, kept | new_settings_of(view.form), timing_of(view.form))
    await _forget(view, old.location)


async def _forget(view: ConsoleView, location: str) -> None:
    await asyncio.to_thread(remove_source, view.service.folder, location)
    view.service.jobs.forget(location)
    with suppress(StorageError):  # the disk may still be full; nothing uses these without their source
        _set_timing(view, location, Timing(0, time(), None))
        forget_report(view.service.folder, location)


def _set_timing(view: ConsoleView, location: str, timing: Timing) -> None:
    set_schedule(view.service.folder, location, timing.every_hours, timing.at, view.service.now(), timing.weekday)

"""How does the admin add, edit, refresh, schedule and remove sources?"""

import asyncio
import shlex
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, time
from typing import Any
from urllib.parse import parse_qsl, urlencode

from aiohttp import web

from scova.errors import StorageError, UsageError
from scova.server.console.views import View
from scova.server.http.choices import whole_number
from scova.server.jobs.queue import QueuedJob
from scova.server.jobs.schedules import read_schedules, set_schedule
from scova.server.records.link_reports import forget_report
from scova.sources.settings.removing import kept_closed, remove_source
from scova.sources.settings.saving import save_source, saved_sources
from scova.sources.settings.source import Source, location_of
from scova.sources.settings.table import LOGIN_SETTINGS, SETTINGS

_IN_FORM = {name: setting for name, setting in SETTINGS.items() if setting.form}


async def list_page(view: View) -> web.Response:
    schedules = read_schedules(view.service.folder)
    return view.page("sources", "sources", sources=view.sources(), schedules=schedules, settings=_IN_FORM)


async def edit_page(view: View) -> web.Response:
    summary = view.chosen_source()
    known = await asyncio.to_thread(saved_sources, view.service.folder)
    source = next(it for it in known if it.location == summary.location)
    if not view.problem:
        shown = _form_of(source) | _schedule_form(view, source.location)
        view.form = shown | {"shown": urlencode(shown, errors="replace")}
    hidden = [name for name, setting in _IN_FORM.items() if setting.is_secret and getattr(source, name)]
    return view.page("source", "sources", source=summary, hidden=hidden, settings=_IN_FORM)


async def add(view: View) -> web.Response:
    folder, typed, schedule = view.service.folder, view.form.get("location", ""), _schedule_of(view.form)
    known = await asyncio.to_thread(saved_sources, folder)
    # What was left empty says nothing, so a login typed into the address still counts.
    settings = {name: value for name, value in _settings_of(view.form).items() if value}
    location = await asyncio.to_thread(location_of, typed, known)
    if any(it.location == location for it in known):
        raise UsageError(f"{location} is a source already; refresh or edit it in the list")
    await asyncio.to_thread(save_source, folder, typed, settings)
    view.service.jobs.add(QueuedJob("crawl", (location,), adds_source=True))
    set_schedule(folder, location, *schedule, datetime.now())
    return view.done("sources")


async def save(view: View) -> web.Response:
    """Only what the admin changed in the form is saved, so a form that was long open undoes nothing saved since."""
    folder, before, schedule = view.service.folder, view.chosen_source(), _schedule_of(view.form)
    known = await asyncio.to_thread(saved_sources, folder)
    shown = dict(parse_qsl(view.form.get("shown", ""), keep_blank_values=True))
    untouched = _settings_of(shown) if shown else {}
    settings = {name: value for name, value in _settings_of(view.form).items() if value != untouched.get(name)}
    if settings.get("private") is False and any(settings.get(name) for name in (*LOGIN_SETTINGS, "groups")):
        del settings["private"]  # a new login or group makes it private
    if await asyncio.to_thread(save_source, folder, before.location, settings) not in known or before.is_going_public:
        view.service.jobs.add(QueuedJob("crawl", (before.location,)))
    if schedule != _schedule_of(shown or _schedule_form(view, before.location)):  # else it keeps its day of the week
        set_schedule(folder, before.location, *schedule, datetime.now())
    return view.done("sources", view.translate("Saved."))


async def refresh(view: View) -> web.Response:
    sources = [view.chosen_source()] if "source" in view.form else view.sources()
    if sources:
        view.service.jobs.add(QueuedJob("crawl", tuple(source.location for source in sources)))
    return view.done("sources")


async def accept_change(view: View) -> web.Response:
    view.service.jobs.add(QueuedJob("crawl", (view.chosen_source().location,), force=True))
    return view.done("sources")


async def retry_login(view: View) -> web.Response:
    view.service.jobs.add(QueuedJob("crawl", (view.chosen_source().location,), retry_login=True))
    return view.done("sources")


async def remove(view: View) -> web.Response:
    folder, location = view.service.folder, view.chosen_source().location
    await asyncio.to_thread(remove_source, folder, location)
    view.service.jobs.forget(location)
    with suppress(StorageError):  # the disk may still be full; nothing uses these without their source
        set_schedule(folder, location, 0, time(), datetime.now())
        forget_report(folder, location)
    if location in await asyncio.to_thread(kept_closed, folder):
        text = view.translate("Removed. What it closed in other sources stays closed. To open that, run:")
        return view.done("sources", f"{text} {shlex.join(['scova', 'remove', '--reopen', location])}")
    return view.done("sources", view.translate("Removed."))


async def stop(view: View) -> web.Response:
    view.service.jobs.stop_running()
    return view.done("sources")


def _settings_of(form: Mapping[str, str]) -> dict[str, Any]:
    """An empty field clears its setting, except a secret's: those are never sent to the browser, and stay."""
    settings: dict[str, Any] = {}
    for name, setting in _IN_FORM.items():
        text = form.get(name, "")
        is_given = bool(text or f"forget_{name}" in form) if setting.is_secret else name in form
        if setting.is_switch:
            settings[name] = is_given
        elif is_given and setting.is_list:
            settings[name] = text.splitlines()
        elif is_given:
            settings[name] = text if text.strip() or setting.default is None else setting.default
    return settings


def _form_of(source: Source) -> dict[str, str]:
    form = {}
    for name, setting in _IN_FORM.items():
        value = getattr(source, name)
        if not (setting.is_secret or value is None or value is False):
            form[name] = "on" if setting.is_switch else "\n".join(value) if setting.is_list else str(value)
    return form


def _schedule_form(view: View, location: str) -> dict[str, str]:
    if not (schedule := read_schedules(view.service.folder).get(location)):
        return {"every_hours": "0"}
    return {"every_hours": str(schedule.every_hours), "at": f"{schedule.next_at:%H:%M}"}


def _schedule_of(form: Mapping[str, str]) -> tuple[int, time]:
    """The hours between refreshes, and the time of day."""
    hours, at = whole_number(form, "every_hours", 0, 0, 24 * 366), form.get("at", "03:00")
    try:
        return hours, datetime.strptime(at, "%H:%M").time()
    except ValueError:
        raise UsageError(f"the time must be written like 03:00, not {at!r}") from None

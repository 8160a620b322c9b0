"""How does the admin add, edit, refresh, schedule and remove sources?"""

import asyncio
from collections.abc import Mapping
from dataclasses import fields
from datetime import datetime, time
from typing import Any

from aiohttp import web

from scova.crawl.settings import SECRET_SETTINGS
from scova.crawl.sources import Source, resolve
from scova.errors import UsageError
from scova.web.choices import whole_number
from scova.web.console.views import View
from scova.web.jobs import Job
from scova.web.link_reports import forget_report
from scova.web.schedules import read_schedules, set_schedule
from scova.web.summaries import remembered_sources

_LISTS = ("include", "exclude", "hosts", "sitemaps", "keep", "drop", "ignore_parameters")
_LINES = ("base_url", "encoding", "depth", "max_pages", "rate", "connections", "ca_file", "user_agent")
_LINES_WITH_DEFAULTS = ("timeout_seconds", "max_body_bytes")
_DEFAULTS = {field.name: field.default for field in fields(Source)}


async def list_page(view: View) -> web.Response:
    return view.page("sources", "sources", sources=view.sources(), schedules=read_schedules(view.service.folder))


async def edit_page(view: View) -> web.Response:
    summary = view.chosen_source()
    source = next(it for it in remembered_sources(view.service.folder) if it.location == summary.location)
    if not view.problem:
        view.form = _form_of(source) | _schedule_form(view, source.location)
    hidden = [name for name in SECRET_SETTINGS if getattr(source, name)]
    return view.page("source", "sources", source=summary, hidden=hidden)


async def add(view: View) -> web.Response:
    known, typed = remembered_sources(view.service.folder), view.form.get("location", "")
    # What was left empty says nothing, so a login typed into the address still counts.
    settings = {name: value for name, value in _settings_of(view.form).items() if value}
    source = await asyncio.to_thread(resolve, typed, settings, known)
    if any(it.location == source.location for it in known):
        raise UsageError(f"{source.location} is a source already; refresh or edit it in the list")
    _save_schedule(view, source.location)
    view.service.jobs.add(Job("crawl", (source.location,), settings, (typed,), adds_source=True))
    return view.done("sources")


async def save(view: View) -> web.Response:
    known, before = remembered_sources(view.service.folder), view.chosen_source()
    location = before.location
    settings = _settings_of(view.form)
    if not settings["private"] and any(settings.get(name) for name in ("login", "cookie", "headers")):
        del settings["private"]  # a new login makes it private
    source = await asyncio.to_thread(resolve, location, settings, known)
    _save_schedule(view, location)
    if source.private and not before.private:  # visitors must not see it for as long as another crawl takes
        view.service.jobs.add_first(Job("crawl", (location,), settings))
    elif source not in known:
        view.service.jobs.add(Job("crawl", (location,), settings))
    return view.done("sources", view.translate("Saved."))


async def refresh(view: View) -> web.Response:
    sources = [view.chosen_source()] if "source" in view.form else view.sources()
    if sources:
        view.service.jobs.add(Job("crawl", tuple(source.location for source in sources)))
    return view.done("sources")


async def accept_change(view: View) -> web.Response:
    view.service.jobs.add(Job("crawl", (view.chosen_source().location,), force=True))
    return view.done("sources")


async def remove(view: View) -> web.Response:
    folder, location = view.service.folder, view.chosen_source().location
    set_schedule(folder, location, 0, time(), datetime.now())
    forget_report(folder, location)
    jobs = view.service.jobs
    is_being_crawled = jobs.running and (jobs.running.action, jobs.running.locations) == ("crawl", (location,))
    (jobs.add_first if is_being_crawled else jobs.add)(Job("remove", (location,)))
    return view.done("sources")


async def stop(view: View) -> web.Response:
    view.service.jobs.stop_running()
    return view.done("sources")


def _settings_of(form: Mapping[str, str]) -> dict[str, Any]:
    """An empty field clears its setting, except a secret's: those are never sent to the browser, and stay."""
    settings: dict[str, Any] = {"private": "private" in form}
    settings |= {name: form[name].splitlines() for name in _LISTS if name in form}
    settings |= {name: form[name] for name in _LINES if name in form}
    settings |= {name: form[name].strip() or _DEFAULTS[name] for name in _LINES_WITH_DEFAULTS if name in form}
    for name in SECRET_SETTINGS:
        if (text := form.get(name, "")) or f"forget_{name}" in form:
            settings[name] = text.splitlines() if name == "headers" else text
    return settings


def _form_of(source: Source) -> dict[str, str]:
    form = {name: "\n".join(getattr(source, name)) for name in _LISTS}
    form |= {name: str(value) for name in _LINES + _LINES_WITH_DEFAULTS if (value := getattr(source, name)) is not None}
    return form | {"private": "on" if source.private else ""}


def _schedule_form(view: View, location: str) -> dict[str, str]:
    if not (schedule := read_schedules(view.service.folder).get(location)):
        return {"every_hours": "0"}
    return {"every_hours": str(schedule.every_hours), "at": f"{schedule.next_at:%H:%M}"}


def _save_schedule(view: View, location: str) -> None:
    """A schedule that was not changed keeps its day of the week."""
    hours, at = whole_number(view.form, "every_hours", 0, 0, 24 * 366), view.form.get("at", "03:00")
    if {"every_hours": str(hours), "at": at} == _schedule_form(view, location):
        return
    try:
        clock_time = datetime.strptime(at, "%H:%M").time()
    except ValueError:
        raise UsageError(f"the time must be written like 03:00, not {at!r}") from None
    set_schedule(view.service.folder, location, hours, clock_time, datetime.now())

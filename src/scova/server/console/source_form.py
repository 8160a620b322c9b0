"""How do a source's settings and schedule become the fields of a form, and come back from them?"""

from collections.abc import Collection, Mapping
from datetime import datetime, time
from typing import Any, NamedTuple

from scova.errors import UsageError
from scova.server.http.choices import whole_number
from scova.server.jobs.schedules import WEEK_HOURS, Schedule
from scova.sources.settings.source import Source
from scova.sources.settings.table import SETTINGS

IN_FORM = {name: setting for name, setting in SETTINGS.items() if setting.form}
# The form for a new source can say this of a switch, since a share starts with `contents` on.
_OFF = "off"


class Timing(NamedTuple):
    every_hours: int
    at: time
    weekday: int | None


def settings_of(form: Mapping[str, str]) -> dict[str, Any]:
    """An empty field clears its setting, except a secret's: those are never sent to the browser, and stay."""
    settings: dict[str, Any] = {}
    for name, setting in IN_FORM.items():
        text = form.get(name, "")
        is_given = bool(text or f"forget_{name}" in form) if setting.is_secret else name in form
        if setting.is_switch:
            settings[name] = bool(text) and text != _OFF
        elif is_given and setting.is_list:
            settings[name] = text.splitlines()
        elif is_given:
            settings[name] = text if text.strip() or setting.default is None else setting.default
    return settings


def new_settings_of(form: Mapping[str, str]) -> dict[str, Any]:
    """What was left empty says nothing, so a login typed into the address still counts."""
    return {name: value for name, value in settings_of(form).items() if value or form.get(name) == _OFF}


def form_of(source: Source) -> dict[str, str]:
    """An empty field is there too, so that leaving it empty is seen to be no change."""
    form = {}
    for name, setting in IN_FORM.items():
        value = getattr(source, name)
        if not (setting.is_secret or value is False):
            text = "\n".join(value) if setting.is_list else "" if value is None else str(value)
            form[name] = "on" if setting.is_switch else text
    return form


def sections_in_use(form: Mapping[str, str], also: Collection[str]) -> set[str]:
    """Those with a field that is not at its default, or with one of the settings named in `also`."""
    used = [name for name, setting in IN_FORM.items() if form.get(name, "").strip() not in ("", str(setting.default))]
    return {field.section for name in (*used, *also) if (field := IN_FORM[name].form)}


def schedule_form(schedule: Schedule | None) -> dict[str, str]:
    if not schedule:
        return {"every_hours": "0"}
    next_at = schedule.next_at
    return {"every_hours": str(schedule.every_hours), "at": f"{next_at:%H:%M}", "weekday": str(next_at.weekday())}


def timing_of(form: Mapping[str, str]) -> Timing:
    hours, at = whole_number(form, "every_hours", 0, 0, 24 * 366), form.get("at") or "03:00"
    weekday = whole_number(form, "weekday", 0, 0, 6) if hours == WEEK_HOURS and form.get("weekday") else None
    try:
        return Timing(hours, datetime.strptime(at, "%H:%M").time(), weekday)
    except ValueError:
        raise UsageError(f"the time must be written like 03:00, not {at!r}") from None

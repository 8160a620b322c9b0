"""What is recorded of a form that changed something? What it set, but never a secret."""

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import parse_qsl

from scova.access.asker import Asker
from scova.errors import StorageError
from scova.server.records.changes import store_change
from scova.server.records.summaries import SourceSummary
from scova.server.service import log
from scova.sources.settings.table import SETTINGS

_MAX_VALUE_CHARACTERS = 1000
_MAX_FIELDS = 80
_NOT_SETTINGS = ("shown", "back", "for_query")
_HIDDEN = "•••"
# A password may hold any character, so all up to the last @ goes.
_LOGIN_IN_URL = re.compile(r"^([a-z][a-z0-9+]*://)?[^/]*:.*@", re.IGNORECASE)


def described(form_name: str, form: Mapping[str, str], sources: Sequence[SourceSummary]) -> tuple[str, str]:
    """The form's name, and a line for each field. Call it first, while a source that is to be removed has its name."""
    locations = {source.id: source.location for source in sources}
    lines = []
    for name, value in _changed_fields(form):
        if name == "source":
            value = locations.get(value, value)
        elif name in SETTINGS and SETTINGS[name].is_secret:
            value = _HIDDEN
        value = " · ".join(value[:_MAX_VALUE_CHARACTERS].strip().splitlines())
        if name == "location" or name in SETTINGS:
            value = _LOGIN_IN_URL.sub(rf"\1{_HIDDEN}@", value)
        lines.append(f"{' '.join(name[:80].split())}: {value}")
    return form_name, "\n".join(lines[:_MAX_FIELDS]).encode(errors="replace").decode()


def _changed_fields(form: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """A source's form carries, as `shown`, what it held before. A box that is not ticked is not sent."""
    before = dict(parse_qsl(form.get("shown", ""), keep_blank_values=True))
    for name in sorted({**form, **before}, key=lambda it: it not in ("source", "location")):
        value = form.get(name, "")
        if name not in _NOT_SETTINGS and value.split() != before.get(name, "").split():
            yield name, value


async def record(folder: Path, asker: Asker, form_name: str, details: str) -> None:
    """On a full disk, removing a source must still work, so the server's log takes the record."""
    try:
        await asyncio.to_thread(store_change, folder, asker, form_name, details)
    except StorageError as error:
        log.warning(
            "%r sent the form %r with %r, which could not be recorded: %s", asker.name, form_name, details, error
        )

"""Are these the names of settings, and are their values right?"""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from scova.errors import UsageError
from scova.sources.settings.table import SETTINGS


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in the form that a Source holds. None means "not given"; an empty text or list clears a setting."""
    result = {}
    for typed_name, value in settings.items():
        name = setting_name(typed_name, SETTINGS)
        if value is None:
            continue
        try:
            result[name] = SETTINGS[name].read(value)
        except ValueError as problem:
            shown = "" if SETTINGS[name].is_secret else f", not {value!r}"
            raise UsageError(f"the setting {name} must be {problem}{shown}") from None
    return result


def setting_name(typed: str, known: Iterable[str]) -> str:
    """Forgive case and dashes; refuse any other slip by name."""
    name, names = typed.strip().lower().replace("-", "_"), sorted(known)
    if name in names:
        return name
    near = difflib.get_close_matches(name, names, n=1)
    advice = f"did you mean {near[0]}?" if near else f"the settings are {', '.join(names)}"
    raise UsageError(f"there is no setting {typed!r}; {advice}")

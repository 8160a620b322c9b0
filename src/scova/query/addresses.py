"""Does an address pass `url:`, `path:` or `site:`?"""

import re
from collections.abc import Callable
from fnmatch import translate

from scova.fields.filters import SiteFilter
from scova.fields.ports import DEFAULT_PORTS

_ORIGIN = re.compile(r"([a-z0-9]+)://(.*?)(?::(\d+))?")


def containing(pattern: str) -> Callable[[str], object]:
    """A test for folded text that holds `pattern` somewhere. `?` is a wildcard only in a pattern that has a `*`."""
    if "*" not in pattern:
        return lambda text: pattern in text
    # fnmatch writes an expression that never backtracks, however many stars there are.
    return re.compile(translate(f"*{pattern.replace('[', '[[]')}*")).match


def is_on_host(origin: str, site: SiteFilter) -> bool:
    """Whether `scheme://host[:port]` has the filter's host, or one under it, and its port."""
    match = _ORIGIN.fullmatch(origin)
    if not match:
        return False
    scheme, host, port = match.groups()
    if site.port is not None and site.port != (int(port) if port else DEFAULT_PORTS.get(scheme)):
        return False
    return not site.host or f".{host}".endswith(f".{site.host}")

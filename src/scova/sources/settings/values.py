"""Which settings does a source take, and is this value one of them?"""

import difflib
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ada_url import URL

from scova.errors import SourceError, UsageError
from scova.text.sizes import read_size

SECRET_SETTINGS = ("login", "headers", "cookie", "proxy")

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+)\s*:\s*(.*)")
_OWN_HEADERS = frozenset({"connection", "content-length", "transfer-encoding", "accept-encoding"})


def reveal(secret: str) -> str:
    """Fill in each `${NAME}` from the environment. Call it at the moment of use, and never store the result.

    A missing variable fails only its own source, so that a scheduled crawl still refreshes the others.
    """

    def look_up(match: re.Match[str]) -> str:
        value = os.environ.get(match[1], "").strip("\r\n")
        if not value:
            raise SourceError(f"the environment variable {match[1]} is not set; a login of this source needs it")
        if _CONTROL.search(value):
            raise SourceError(f"the environment variable {match[1]} holds a line break or a control character")
        return value

    return _VARIABLE.sub(look_up, secret)


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in the form that a Source holds. None means "not given"; an empty text or list clears a setting."""
    result = {}
    for typed_name, value in settings.items():
        name = setting_name(typed_name, _READERS)
        if value is None:
            continue
        try:
            result[name] = _READERS[name](value)
        except ValueError as problem:
            shown = "" if name in SECRET_SETTINGS else f", not {value!r}"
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


def _text(value: object) -> str | None:
    if not isinstance(value, str | Path) or _CONTROL.search(str(value).strip()):
        raise ValueError("one line of text")
    return str(value).strip() or None


def _texts(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple | set | frozenset) else [value]
    try:
        return tuple(text for item in items if (text := _text(item)))
    except ValueError:
        raise ValueError("a line of text or a list of them") from None


def _selectors(value: object) -> tuple[str, ...]:
    if selectors := _texts(value):
        from scova.pages.content.selecting import check_selectors

        check_selectors(selectors)
    return selectors


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _whole(least: int, most: int = 10**12, *, may_be_none: bool = False) -> Callable[[object], int | None]:
    def read(value: object) -> int | None:
        text = str(value).strip().lower()
        if may_be_none and text in ("", "none"):
            return None
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ValueError(f"a whole number from {least}" + (f" to {most}" if most < 10**12 else " up"))
        return int(text)

    return read


def _positive(value: object) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = 0
    if not 0 < number < math.inf:
        raise ValueError("a number above 0")
    return number


def _rate(value: object) -> float | None:
    return None if str(value).strip().lower() in ("", "none") else _positive(value)


def _size(value: object) -> int:
    written = read_size(str(value).strip())
    if not written or not written.size_bytes:
        raise ValueError("a size such as 5000000 or 50MB")
    return written.size_bytes


def _base_url(value: object) -> str | None:
    if not (text := _text(value)):
        return None
    if not re.match(r"(https?|ftps?|file)://", text, re.IGNORECASE) or not URL.can_parse(text):
        raise ValueError("a URL such as https://docs.example.org/manual/")
    url = URL(text)
    url.hash = url.search = ""
    if url.username or url.password:
        url.username = url.password = ""
    return url.href if url.href.endswith("/") else url.href + "/"


def _encoding(value: object) -> str | None:
    if not (text := _text(value)):
        return None
    try:
        b"a".decode(text, "replace")
    except LookupError:
        raise ValueError("the name of an encoding, such as utf-8 or gbk") from None
    return text.lower()


def _hosts(value: object) -> tuple[str, ...]:
    hosts = []
    for text in (part for item in _texts(value) for part in item.replace(",", " ").split()):
        name = text.lower().removeprefix("https://").removeprefix("http://").removesuffix("/")
        if (
            re.search(r"[/@?#]", name)
            or not name.strip("*.:")
            or not URL.can_parse(f"http://{name.removesuffix(':*')}/")
        ):
            raise ValueError("host names such as docs.example.org, *.example.org or example.org:8080")
        hosts.append(name if name.isascii() else URL(f"http://{name}/").host)
    return tuple(hosts)


def _login(value: object) -> str | None:
    text = _text(value)
    if text and ":" not in text and not _VARIABLE.search(text):
        raise ValueError("USER:PASSWORD")
    return text


def _headers(value: object) -> tuple[str, ...]:
    lines = _texts([f"{name}: {text}" for name, text in value.items()] if isinstance(value, Mapping) else value)
    matches = [_HEADER.fullmatch(line) for line in lines]
    if any(not match or match[1].lower() in _OWN_HEADERS for match in matches):
        raise ValueError(f"lines of the form 'Name: value', other than {', '.join(sorted(_OWN_HEADERS))}")
    return tuple(f"{match[1]}: {match[2]}" for match in matches if match)


def _proxy(value: object) -> str | None:
    text = _text(value)
    if not text or text.lower() == "none":
        return text and "none"
    if _VARIABLE.fullmatch(text):
        return text
    text = text if "://" in text else f"http://{text}"
    if not text.lower().startswith(("http://", "https://")) or not URL.can_parse(_VARIABLE.sub("0", text)):
        raise ValueError("a URL such as http://proxy.example.org:3128, or none")
    return text


def _file(value: object) -> str | None:
    text = _text(value)
    if text and not Path(text).expanduser().is_file():
        raise ValueError("a file that exists")
    return text and str(Path(text).expanduser().resolve())


_READERS: dict[str, Callable[[Any], object]] = {
    "base_url": _base_url,
    "private": _flag,
    "encoding": _encoding,
    "keep": _selectors,
    "drop": _selectors,
    "include": _texts,
    "exclude": _texts,
    "hosts": _hosts,
    "sitemaps": _texts,
    "ignore_parameters": _texts,
    "depth": _whole(0, may_be_none=True),
    "max_pages": _whole(1, may_be_none=True),
    "max_variants": _whole(1),
    "rate": _rate,
    "connections": _whole(1, 256, may_be_none=True),
    "timeout_seconds": _positive,
    "max_body_bytes": _size,
    "login": _login,
    "headers": _headers,
    "cookie": _text,
    "proxy": _proxy,
    "ca_file": _file,
    "user_agent": _text,
    "force": _flag,
}
SETTINGS = tuple(_READERS)

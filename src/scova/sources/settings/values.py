"""How is a setting's value read?

Each reader takes what a flag, a settings file, a form or a program gives, and raises ValueError with what it must be.
Every command's help loads this module, so a reader imports its own libraries.
"""

import math
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from scova.errors import SourceError
from scova.text.sizes import read_size

Value = TypeVar("Value")

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+)\s*:\s*(.*)")
_DECIMAL = re.compile(r"\d*[.,]?\d+")
_SID = re.compile(r"S-1(-(0|[1-9][0-9]*))+")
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


def line(value: object) -> str | None:
    if not isinstance(value, str | Path) or _CONTROL.search(str(value).strip()):
        raise ValueError("one line of text")
    return str(value).strip() or None


def lines(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple | set | frozenset) else [value]
    try:
        return tuple(text for item in items if (text := line(item)))
    except ValueError:
        raise ValueError("a line of text or a list of them") from None


def file_types(value: object) -> tuple[str, ...]:
    """`py`, `.py` and `*.PY` are the same. A file without an extension goes by its whole name."""
    types = [it.strip().lstrip("*.").lower() for text in lines(value) for it in text.split(",")]
    if not all(re.fullmatch(r"[^/*]+", it) for it in types):
        raise ValueError("an extension such as py, or the word code")
    return tuple(dict.fromkeys(types))


def groups(value: object) -> tuple[str, ...]:
    """Commas divide names, except in an LDAP name such as `cn=hr,dc=example`."""
    names = (name.strip() for text in lines(value) for name in ([text] if "=" in text else text.split(",")))
    return tuple(dict.fromkeys(filter(None, names)))


def permissions(value: object) -> tuple[str, ...]:
    """A line for each SID and group. `SID=` says that nobody who signs in has that SID."""
    if isinstance(value, Mapping):
        value = [f"{name}={group}" for name, own in value.items() for group in groups(own) or [""]]
    mapped = []
    for text in lines(value):
        from scova.store.privacy.access_rules import sid_named, sid_shown

        name, equals, own = text.partition("=")
        if not (equals and _SID.fullmatch(sid := sid_named(name.strip()))):
            raise ValueError(
                "SID=GROUP, such as S-1-5-21-7-8-9-1105=hr or Everyone=staff; `wbinfo -n NAME` gives a SID"
            )
        mapped += [f"{sid_shown(sid)}={group}" for group in groups(own) or [""]]
    return tuple(dict.fromkeys(mapped))


def ocr_languages(value: object) -> str | None:
    """Joined as Tesseract wants them."""
    if not (text := line(value)):
        return None
    languages = re.split(r"[\s,+]+", text)
    if not all(re.fullmatch(r"(script/)?[A-Za-z]\w*", it) for it in languages):
        raise ValueError("Tesseract's names of languages, such as eng or eng+deu")
    return "+".join(languages)


def selectors(value: object) -> tuple[str, ...]:
    if texts := lines(value):
        from scova.pages.content.selecting import check_selectors

        check_selectors(texts)
    return texts


def boosts(value: object) -> tuple[str, ...]:
    texts = lines([f"{pattern}={factor}" for pattern, factor in value.items()] if isinstance(value, Mapping) else value)
    return tuple(f"{pattern}={factor:g}" for pattern, factor in dict(map(split_boost, texts)).items())


def split_boost(text: str) -> tuple[str, float]:
    """The pattern, which may itself hold `=`, and the factor."""
    pattern, _, factor = (part.strip() for part in text.rpartition("="))
    if not (pattern and _DECIMAL.fullmatch(factor) and 0.001 <= (number := float(factor.replace(",", "."))) <= 1000):
        raise ValueError("PATTERN=FACTOR with a factor from 0.001 to 1000, such as /news/=2 or /archive/=0.5")
    return pattern, number


def own_fields(value: object) -> tuple[str, ...]:
    if texts := lines([f"{name}={text}" for name, text in value.items()] if isinstance(value, Mapping) else value):
        from scova.sources.settings.own_fields import checked_field

        return tuple(map(checked_field, texts))
    return ()


def source_name(value: object) -> str | None:
    if len(text := line(value) or "") > 100:
        raise ValueError("at most 100 characters")
    return text or None


def render_mode(value: object) -> str:
    if (mode := str(value).strip().lower()) not in ("auto", "always", "never"):
        raise ValueError("auto, always or never")
    return mode


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def optional(read: Callable[[object], Value]) -> Callable[[object], Value | None]:
    return lambda value: None if str(value).strip().lower() in ("", "none") else read(value)


def whole(least: int, most: int = 10**12) -> Callable[[object], int]:
    def read(value: object) -> int:
        text = str(value).strip()
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ValueError(f"a whole number from {least}" + (f" to {most}" if most < 10**12 else " up"))
        return int(text)

    return read


def positive(value: object) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = 0
    if not 0 < number < math.inf:
        raise ValueError("a number above 0")
    return number


def size(value: object) -> int:
    written = read_size(str(value).strip())
    if not written or not written.size_bytes:
        raise ValueError("a size such as 5000000 or 50MB")
    return written.size_bytes


def base_url(value: object) -> str | None:
    from ada_url import URL

    if not (text := line(value)):
        return None
    text = smb_url(text) or text
    if not re.match(r"(https?|ftps?|file|smb|sftp|s3)://", text, re.IGNORECASE) or not URL.can_parse(text):
        raise ValueError("a URL such as https://docs.example.org/manual/")
    url = URL(text)
    url.hash = url.search = ""
    if url.username or url.password:
        url.username = url.password = ""
    return url.href if url.href.endswith("/") else url.href + "/"


def smb_url(text: str) -> str | None:
    """For a Windows path to a share, which Explorer copies with quotes around it."""
    path = re.fullmatch(r'"?\\\\([^\\/?"]+)((?:[\\/][^"]*)?)"?', text)
    return path and f"smb://{path[1]}" + quote(path[2].replace("\\", "/"), "/$")


def endpoint(value: object) -> str | None:
    if not (text := line(value)):
        return None
    try:
        if not re.fullmatch(r"(?i)https?://[^@]*", url := text if "://" in text else f"https://{text}"):
            raise ValueError
        return base_url(url)
    except ValueError:
        raise ValueError("a URL with no login in it, such as https://s3.example.org") from None


def fingerprint(value: object) -> str | None:
    """It may be pasted with the rest of the line that `ssh-keygen -l` prints."""
    if not (text := line(value)):
        return None
    if not (found := re.search(r"(?:^|(?i:SHA256:))([A-Za-z0-9+/]{43})(?![A-Za-z0-9+/])", text)):
        raise ValueError("a fingerprint as `ssh-keygen -l` prints it: SHA256: and 43 characters")
    return f"SHA256:{found[1]}"


def encoding(value: object) -> str | None:
    if not (text := line(value)):
        return None
    try:
        b"a".decode(text, "replace")
    except LookupError:
        raise ValueError("the name of an encoding, such as utf-8 or gbk") from None
    return text.lower()


def hosts(value: object) -> tuple[str, ...]:
    from ada_url import URL

    names = []
    for text in (part for item in lines(value) for part in item.replace(",", " ").split()):
        name = text.lower().removeprefix("https://").removeprefix("http://").removesuffix("/")
        if (
            re.search(r"[/@?#]", name)
            or not name.strip("*.:")
            or not URL.can_parse(f"http://{name.removesuffix(':*')}/")
        ):
            raise ValueError("host names such as docs.example.org, *.example.org or example.org:8080")
        names.append(name if name.isascii() else URL(f"http://{name}/").host)
    return tuple(names)


def login(value: object) -> str | None:
    text = line(value)
    if text and ":" not in text and not _VARIABLE.search(text):
        raise ValueError("USER:PASSWORD")
    return text


def web_address(value: object) -> str | None:
    from ada_url import URL

    if not (text := line(value)):
        return None
    if not re.match(r"https?://", text, re.IGNORECASE) or not URL.can_parse(text):
        raise ValueError("a whole URL such as https://example.org/path")
    url = URL(text)
    url.username = url.password = url.hash = ""
    return url.href


def webhook(value: object) -> str | None:
    text = line(value)
    if text and not _VARIABLE.match(text):
        web_address(_VARIABLE.sub("0", text))
    return text


def cookie(value: object) -> str | None:
    if (text := line(value)) and "=" not in text and os.path.isfile(text):
        raise ValueError("NAME=VALUE; a file of cookies goes in cookie_file (--cookie-file)")
    return text


def headers(value: object) -> tuple[str, ...]:
    texts = lines([f"{name}: {text}" for name, text in value.items()] if isinstance(value, Mapping) else value)
    matches = [_HEADER.fullmatch(text) for text in texts]
    if any(not match or match[1].lower() in _OWN_HEADERS for match in matches):
        raise ValueError(f"lines of the form 'Name: value', other than {', '.join(sorted(_OWN_HEADERS))}")
    return tuple(f"{match[1]}: {match[2]}" for match in matches if match)


def proxy(value: object) -> str | None:
    from ada_url import URL

    text = line(value)
    if not text or text.lower() == "none":
        return text and "none"
    if _VARIABLE.fullmatch(text):
        return text
    text = text if "://" in text else f"http://{text}"
    if not text.lower().startswith(("http://", "https://")) or not URL.can_parse(_VARIABLE.sub("0", text)):
        raise ValueError("a URL such as http://proxy.example.org:3128, or none")
    return text


def existing_file(value: object) -> str | None:
    text = line(value)
    if text and not Path(text).expanduser().is_file():
        raise ValueError("a file that exists")
    return text and str(Path(text).expanduser().resolve())

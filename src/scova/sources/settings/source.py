"""What does the user mean by this source, and with which settings is it read?"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ada_url import URL

from scova.errors import SourceError, UsageError
from scova.fields.ports import DEFAULT_PORTS
from scova.pages.routes import split_route
from scova.sources.kinds import KINDS, kind_of_path, kind_of_scheme, known_schemes
from scova.sources.settings.checking import checked
from scova.sources.settings.config_file import Config, read_config
from scova.sources.settings.hosts import host_matcher
from scova.sources.settings.table import AUDIENCE_SETTINGS, LOGIN_SETTINGS, SETTINGS, SourceSettings
from scova.sources.settings.values import reveal, smb_url

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_BARE_HOST = re.compile(r"(localhost|\[[0-9a-f:]+\]|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d))(:\d+)?([/?].*)?", re.IGNORECASE)
_BARE_LOGIN = re.compile(r"[^:/\\]+:(?![/\\]).*@")
_PATH = re.compile(r"[/\\].*")
_FILE_ENDING = re.compile(r"\.(txt|gz|warc|html?|lst|log|toml|xz|bz2|pdf|listing)$", re.IGNORECASE)
_FOR_ONE_RUN = ("only", *(name for name, setting in SETTINGS.items() if setting.is_for_one_run))


@dataclass(frozen=True)
class Source(SourceSettings):
    """A place to read, with its settings. `location` (a URL or an absolute path) is its identity and holds no secret.

    The secret settings may hold `${NAME}`; `values.reveal` fills that in.
    """

    location: str
    kind: str  # a key of KINDS
    scheme_guessed: bool = False  # typed as a bare host name
    # The settings changed by `saving.save_source`, and the settings file's `name=value` lines when it was last read.
    edited: tuple[str, ...] = field(default=(), compare=False)
    stated: tuple[str, ...] = field(default=(), compare=False, repr=False)
    only: tuple[str, ...] = ()  # this run refreshes just these URLs

    @property
    def has_pages(self) -> bool:
        return KINDS[self.kind].reads(self.contents)

    @property
    def has_login(self) -> bool:
        kind = KINDS[self.kind]
        anonymous = (self.login or "").partition(":")[0].lower() in kind.anonymous_users
        if kind.needs_login or (kind.standard_login and self.private and not anonymous):
            return True
        return any(getattr(self, name) for name in LOGIN_SETTINGS if not (anonymous and name == "login"))

    @property
    def is_for_groups(self) -> bool:
        return any(getattr(self, name) for name in AUDIENCE_SETTINGS)

    def credentials(self) -> tuple[str, str] | None:
        """The user and password, with the environment filled in."""
        if not self.login:
            return None
        user, _, password = reveal(self.login).partition(":")
        return user, password

    def to_json(self) -> dict[str, Any]:
        """Everything to remember, secrets as they were typed included: store it, never show it."""
        values = {name: value for name, value in asdict(self).items() if name not in _FOR_ONE_RUN}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Source":
        values: dict[str, Any] = {name: tuple(it) if isinstance(it, list) else it for name, it in stored.items()}
        return cls(**values)

    def shown_settings(self) -> dict[str, Any]:
        """The settings that differ from their defaults, safe to print."""
        stored = self.to_json()
        defaults = {name: row.default for name, row in SETTINGS.items()} | {"contents": KINDS[self.kind].has_contents}
        changed = [name for name, default in defaults.items() if name in stored and getattr(self, name) != default]
        shown = {name: "(hidden)" if SETTINGS[name].is_secret else stored[name] for name in changed}
        return shown | {"login": "anonymous"} if self.login and not self.has_login else shown


def resolve(typed: str | Path, settings: Mapping[str, Any], remembered: Iterable[Source] = ()) -> Source:
    """The source that `typed` names, with `settings` laid over those remembered for it."""
    return _with_settings(_find(typed, list(remembered)), checked(settings))


def resolve_all(
    typed: Sequence[str | Path], settings: Mapping[str, Any], remembered: Iterable[Source] = ()
) -> list[Source]:
    """The sources of one run, each once; with none typed, all that are remembered or in the settings file.

    Besides a source's settings this takes `config`, the path of a scova.toml, and `only`: if true, `typed` are pages
    of remembered sources, to be refreshed alone. If it is a list of pages, just those of the typed site are refreshed.
    """
    given, known = dict(settings), list(remembered)
    path, only = given.pop("config", None), given.pop("only", False)
    config, given = read_config(Path(path)) if path else Config(), checked(given)
    if isinstance(only, list):
        return [replace(_with_settings(_find(text, known), given), only=tuple(only)) for text in typed]
    if only:
        return [_with_settings(source, given) for source in _owners([str(url) for url in typed], known)]
    listed = {source.location: source for source in listed_sources(config, known, wholly=True, strict=not typed)}
    known = list(({source.location: source for source in known} | listed).values())
    chosen = {}
    for source in [_find(text, known) for text in typed] or known:
        is_new = all(source.location != other.location for other in known)
        chosen[source.location] = _with_settings(source, config.defaults | given if is_new else given)
    return list(chosen.values())


def listed_sources(config: Config, known: list[Source], *, wholly: bool, strict: bool = False) -> list[Source]:
    """The sources of a settings file. Unless `strict`, those whose folder is missing are passed over.

    With `wholly`, a setting that the file does not state is back at its default.
    """
    remembered, listed = {source.location: source for source in known}, []
    for entry in config.sources:
        try:
            new = _identify(entry.location, known, config.folder)
        except SourceError:
            if strict:
                raise
            continue
        stated = ({"login": new.login} if new.login else {}) | config.defaults | entry.settings
        listed.append(_as_stated(new, remembered.get(new.location, new), stated, wholly))
    return listed


def _as_stated(blank: Source, old: Source, stated: dict[str, Any], wholly: bool) -> Source:
    """An edit made elsewhere lasts until the file changes that setting. Privacy outlives its line."""
    lines = {f"{name}={value!r}" for name, value in stated.items()}
    changed = {line.partition("=")[0] for line in lines.symmetric_difference(old.stated)}
    edited = set(old.edited) - changed - ({"private"} if stated.get("private") else set())
    kept = edited if wholly else edited | (set(SETTINGS) - stated.keys() - changed)
    values = {name: getattr(old, name) for name in kept | {"private"}}
    source = replace(blank, **values, edited=tuple(sorted(edited)), stated=tuple(sorted(lines)))
    settings = {name: value for name, value in stated.items() if name not in kept}
    if (source.is_for_groups or (source.has_login and not blank.has_login)) and not settings.get("private"):
        settings.pop("private", None)  # The login or the groups were given elsewhere, and keep it private.
    return _with_settings(source, settings)


def location_of(typed: str | Path, remembered: Iterable[Source] = ()) -> str:
    """The location that `typed` has as a source."""
    return _identify(typed, list(remembered)).location


def _find(typed: str | Path, known: list[Source]) -> Source:
    new = _identify(typed, known)
    old = next((source for source in known if source.location == new.location), None)
    return replace(old, login=new.login or old.login) if old else new


def _with_settings(source: Source, settings: Mapping[str, Any]) -> Source:
    source = replace(source, **settings)
    if KINDS[source.kind].base_url == "required" and not source.base_url:
        raise UsageError(
            f"{source.location} is taken for a saved FTP listing; say which server it lists with --base-url ftp://HOST/"
        )
    if KINDS[source.kind].base_url == "refused" and source.base_url:
        raise UsageError(
            f"base_url is for folders, shares and listings, and {source.location} is none; crawl it separately"
        )
    if source.is_for_groups and settings.get("private") is False:
        given = " and ".join(name for name in AUDIENCE_SETTINGS if getattr(source, name))
        raise UsageError(f"{source.location} is for some groups only, so it cannot be public; clear its {given} first")
    if not source.has_login:
        return replace(source, private=True) if source.is_for_groups else source
    if settings.get("private") is False and KINDS[source.kind].needs_login:
        raise UsageError(f"{source.location} is always read with a login, so it cannot be public")
    if settings.get("private") is False:
        raise UsageError(f"{source.location} is read with a login, so it cannot be public; clear the login first")
    return replace(source, private=True)


def _identify(typed: str | Path, known: list[Source], folder: Path | None = None) -> Source:
    """A source with no settings, but for a login typed as part of its URL."""
    text = str(typed).strip()
    if not text:
        raise UsageError("a source is empty; give a URL, a folder, a WARC file or a saved FTP listing")
    if os.name != "nt":  # Windows reads such a path as a folder.
        text = smb_url(text) or text
    if scheme := _SCHEME.match(text):
        if scheme[1].lower() != "file":
            return _remote(text, scheme[1].lower())
        from urllib.request import url2pathname

        text = url2pathname(text[scheme.end() :].removeprefix("localhost"))
    path = ((folder or Path()) / Path(text).expanduser()).resolve()
    if path.exists():
        return Source(str(path), _local_kind(path))
    if gone := next((source for source in known if source.location == str(path)), None):
        return Source(gone.location, gone.kind)
    host = _BARE_HOST.fullmatch(text)
    if not host and _BARE_LOGIN.match(text):
        raise SourceError("a source seems to be an address with a login; start it with https:// or ftp://")
    if not host or _FILE_ENDING.search(host[1]) or isinstance(typed, Path):
        raise SourceError(f"there is no folder or file {path}; check the path, or start a site's address with https://")
    is_plain = host[2] != ":443" and (host[2] or re.fullmatch(r"localhost|[\d.]+|\[.*", host[1], re.IGNORECASE))
    plain = _remote(f"http://{text}", "http")
    if is_plain or any(source.location == plain.location for source in known):
        return plain
    return replace(_remote(f"https://{text}", "https"), scheme_guessed=True)


def _local_kind(path: Path) -> str:
    if not path.is_dir() and path.name.lower().endswith((".html", ".htm", ".xhtml", ".pdf", ".docx", ".md")):
        raise UsageError(f"{path} is a single page, not a source; give its folder, {path.parent}")
    return kind_of_path(path).name


def _remote(text: str, scheme: str) -> Source:
    if not (kind := kind_of_scheme(scheme)):
        *others, last = known_schemes()
        raise UsageError(
            f"Scova cannot read {scheme}:// sources; give an {', '.join(others)} or {last} URL, or a folder"
        )
    is_http = scheme.startswith("http")
    if kind.has_contents and (path := _PATH.search(text, len(scheme) + 3)):
        text = text[: path.start()] + path[0].replace("#", "%23").replace("?", "%3F")  # They are part of a name.
    try:
        # The URL standard knows few schemes, and would leave the host and path of any other as typed.
        url = URL(text if is_http else "ftp" + text[len(scheme) :])
    except ValueError:
        shown = re.sub(r"//.*@", "//", text)
        raise UsageError(f"{shown} is not a valid URL; check its host name and port") from None
    login = f"{unquote(url.username)}:{unquote(url.password)}" if url.username else None
    login = checked({"login": login}).get("login")
    url.username = url.password = url.hash = ""
    if is_http:
        return Source(url.href, kind.name, login=login)
    location = scheme + url.href[3:].removesuffix("/") + "/"
    if kind.has_contents:
        port = int(url.port or URL("ws" + text[len(scheme) :]).port or 0)  # As an FTP URL, it has lost a port of 21.
        host = url.hostname + f":{port}" * (port not in (0, DEFAULT_PORTS.get(scheme)))
        location = f"{scheme}://{host}{url.pathname.removesuffix('/')}/"
    return Source(location, kind.name, login=login, contents=kind.has_contents, private=kind.finds_standard_login())


def _owners(urls: list[str], known: list[Source]) -> list[Source]:
    """The web sources that these pages belong to, each with its share as `only`."""
    if not urls:
        raise UsageError("--only needs the URLs of the pages to refresh")
    shares: dict[Source, list[str]] = {}
    for text in urls:
        page = _identify(text, known)
        sites = [source for source in known if source.kind == page.kind and KINDS[page.kind].follows_links]
        owners = [(_nearness(source, page.location), source) for source in sites]
        nearness, owner = max(owners, key=lambda pair: pair[0], default=(0, page))
        if not nearness:
            raise UsageError(f"{page.location} is on no web site of this index; crawl its site first, without --only")
        shares.setdefault(owner, []).append(page.location + split_route(text.strip())[1])
    return [replace(source, only=tuple(pages)) for source, pages in shares.items()]


def _nearness(source: Source, url: str) -> int:
    """0 for a URL on a host that the source does not cover; more for a longer shared folder."""
    start, page = URL(source.location), URL(url)
    if start.hostname.removeprefix("www.") != page.hostname.removeprefix("www.") or start.port != page.port:
        return int(host_matcher(source.hosts)(page.host))
    folder = start.pathname[: start.pathname.rfind("/") + 1]
    return 2 + len(folder) * page.pathname.startswith(folder)

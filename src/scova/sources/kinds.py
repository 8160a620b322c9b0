"""Which kinds of source are there, and what can each do?

Only this table knows a kind by its name. It loads no collector, since each brings its own libraries.
"""

import pkgutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from scova.errors import SourceError, how_to_install

if TYPE_CHECKING:
    from scova.sources.job import Job
    from scova.store.manifest import SourceEntry


@dataclass(frozen=True)
class SourceKind:
    """`name` is stored and shown. `collector` is the `module:function` that refreshes such a source."""

    name: str
    collector: str
    # It is recognised by the scheme of a URL, by being a folder, or by the ending of a file's name ("" fits any).
    schemes: tuple[str, ...] = ()
    is_local_folder: bool = False
    endings: tuple[str, ...] = ()

    has_pages: bool = True  # Otherwise its files are found by name alone, unless it is a server read with `contents`.
    has_contents: bool = False  # A new source starts with that setting on.
    names_its_pages: bool = False  # Its pages are among the files that it lists by name.
    is_archive: bool = False  # Its pages may have any URLs.
    has_permissions: bool = False  # Its server tells who may read each file.
    follows_links: bool = False
    base_url: Literal["refused", "optional", "required"] = "optional"
    can_check_links: bool = False
    anonymous_users: tuple[str, ...] = ()  # A login as one of these does not make it private.
    needs_login: bool = False
    # The `module:function` that says if this account holds a login of its own for such servers. It is used only for a
    # private source, and a new source starts private if there is one.
    standard_login: str = ""
    extra: str = ""  # of the package, which brings its libraries

    @property
    def is_remote(self) -> bool:
        return bool(self.schemes)

    def reads(self, contents: bool | None) -> bool:
        """Is the text of its files read, with this setting or else with the default?"""
        return self.has_pages or (self.is_remote and (self.has_contents if contents is None else contents))

    def finds_standard_login(self) -> bool:
        try:
            return bool(self.standard_login and pkgutil.resolve_name(self.standard_login)())
        except ImportError:
            return False  # Its crawl says what is missing.

    def load_collector(self) -> "Callable[[Job], Awaitable[None]]":
        try:
            return pkgutil.resolve_name(self.collector)
        except ModuleNotFoundError as error:
            if not self.extra:
                raise
            raise SourceError(
                f"{self.schemes[0]}:// sources need {error.name}, from the extra `{self.extra}`; "
                + how_to_install(self.extra)
            ) from None


def _share(name: str, **traits: Any) -> SourceKind:
    usual: dict[str, Any] = {"schemes": (name,), "has_pages": False, "has_contents": True, "names_its_pages": True}
    return SourceKind(name, f"scova.sources.trees.shares.{name}:collect", **usual | traits)


WEB = SourceKind(
    "web",
    "scova.sources.web.collect:collect",
    schemes=("http", "https"),
    follows_links=True,
    base_url="refused",
    can_check_links=True,
)
_ROWS = (
    WEB,
    SourceKind(
        "folder",
        "scova.sources.trees.folder.collect:collect",
        is_local_folder=True,
        names_its_pages=True,
        can_check_links=True,
    ),
    SourceKind("warc", "scova.sources.trees.warc:collect", endings=(".warc", ".warc.gz"), is_archive=True),
    SourceKind(
        "ftp",
        "scova.sources.trees.ftp.collect:collect_server",
        schemes=("ftp", "ftps"),
        has_pages=False,
        names_its_pages=True,
        base_url="refused",
        anonymous_users=("anonymous", "ftp"),
    ),
    _share("smb", has_permissions=True, anonymous_users=("guest",), extra="shares"),
    _share("sftp", needs_login=True, extra="shares"),
    _share(
        "s3",
        anonymous_users=("anonymous",),
        standard_login="scova.sources.trees.shares.s3_keys:has_standard_keys",
        extra="shares",
    ),
    _share("dav", schemes=("dav", "davs")),
    SourceKind(
        "listing",
        "scova.sources.trees.ftp.collect:collect_listing",
        endings=("",),
        has_pages=False,
        base_url="required",
    ),
)
KINDS = {kind.name: kind for kind in _ROWS}


def known_schemes() -> list[str]:
    return [scheme for kind in KINDS.values() for scheme in kind.schemes]


def kind_of_scheme(scheme: str) -> SourceKind | None:
    return next((kind for kind in KINDS.values() if scheme in kind.schemes), None)


def kind_of_path(path: Path) -> SourceKind:
    """For a path that exists. The longest ending that fits a file decides."""
    if path.is_dir():
        return next(kind for kind in KINDS.values() if kind.is_local_folder)
    name = path.name.lower()
    fitting = {ending: kind for kind in KINDS.values() for ending in kind.endings if name.endswith(ending)}
    return fitting[max(fitting, key=len)]


def with_traits(entry: "SourceEntry") -> "SourceEntry":
    """The entry, with what the readers of an index must know of its kind."""
    kind = KINDS[entry.kind]
    return replace(
        entry, is_local_folder=kind.is_local_folder, is_archive=kind.is_archive, names_its_pages=kind.names_its_pages
    )

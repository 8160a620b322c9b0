"""What in a URL says that it may be a version, a print view or the source text of another page?

A mark is only a reason to compare two pages. `search.copies.groups` decides.
"""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple


class CopyForm(IntEnum):
    """The best to read comes first."""

    PAGE = 0
    PRINT_VIEW = 1
    # A text file beside a page, and one in a folder of sources.
    TEXT = 2
    SOURCE = 3


class Versions(NamedTuple):
    """What the folders of a URL, with its host, say. `age` is 0 without a version, and least for the current one."""

    unversioned: str
    # Up to the end of the last version in it; "" if there is none.
    root: str = ""
    age: int = 0
    # The versions that are more than a bare number, which may as well count chapters or products.
    names: frozenset[str] = frozenset()
    bare_number: int | None = None


class CopyMarks(NamedTuple):
    """`page` is the URL without what marks its form, and `in_any_version` that without its versions too."""

    form: CopyForm
    page: str
    in_any_version: str
    versions: Versions


_CURRENT = {"stable": 1, "current": 1, "latest": 2, "lts": 3}
_UNRELEASED = ("dev", "devel", "development", "main", "master", "trunk", "next", "nightly", "beta", "unstable")
VERSION_WORDS = frozenset([*_CURRENT, *_UNRELEASED])
_MAX_PART = 4095
_OLDEST = 4 + (_MAX_PART + 1) ** 3

_VERSION = re.compile(
    rf"""(?:(?:version|release|ver|rel)[-_]?|(?P<product>[a-z][a-z_-]*?)[-_](?=v?\d+\.|v\d|latest|stable))?
    (?: (?P<word>{"|".join(sorted(VERSION_WORDS))})
      | (?P<number>v\d{{1,3}}(?:[._-](?:\d{{1,4}}|x)){{0,3}} | \d{{1,4}}(?:\.(?:\d{{1,4}}|x)){{1,3}} | [1-9]\d?)
        (?P<preview>[-.]?(?:a|b|rc|alpha|beta|dev|pre|snapshot)[.\d]{{0,6}})? )""",
    re.VERBOSE | re.ASCII,
)
_DATE = re.compile(r"(?:19|20)\d\d(?:\.\d\d\.\d\d)?|\d\d?\.\d\d?\.(?:19|20)\d\d")
_SOURCE_FOLDERS = ("_sources", "_source")
_PRINT_WORDS = ("print", "printable", "_print", "printview")
_PRINT_PARAMETER = re.compile(r"print(?:able|view)?(?:=(?:1|y|yes|true|on)?)?|\w+=print(?:able|view)?", re.IGNORECASE)
_VERSION_PARAMETERS = ("version=", "ver=")
_FILE_NAME = re.compile(
    r"(.*?)((?:^|[-_.])print(?:able)?)?(?:\.(?:x?html?|php|aspx?))?((?:\.(?:md|markdown|rst|adoc|txt))*)", re.DOTALL
)
_MAX_NAME_CHARACTERS = 255


@lru_cache(maxsize=1)  # A page that is being stored is asked about twice.
def copy_marks(url: str) -> CopyMarks:
    path, _, query = url.partition("://")[2].partition("?")
    folder, _, name = path.rpartition("/")
    folder, form = _without_form(folder)
    if len(name) <= _MAX_NAME_CHARACTERS and (parts := _FILE_NAME.fullmatch(name)):
        name, says_print, text_ending = parts.groups()
        if text_ending:
            form = max(form, CopyForm.TEXT)
        elif says_print:
            form = CopyForm.PRINT_VIEW
    leaf = "" if name in ("", "index") or (form >= CopyForm.TEXT and name == "README") else f"/{name}"
    versions = _versions(folder)
    if not query:
        return CopyMarks(form, folder + leaf, versions.unversioned + leaf, versions)

    parameters = [it for it in query.split("&") if not _PRINT_PARAMETER.fullmatch(it)]
    if len(parameters) <= query.count("&"):
        form = max(form, CopyForm.PRINT_VIEW)
    others = []
    for parameter in parameters:
        value = parameter.partition("=")[2]
        if parameter.startswith(_VERSION_PARAMETERS) and (found := _VERSION.fullmatch(value.lower())):
            versions = _with_version(versions, found, f"{versions.root}?{parameter}")
        else:
            others.append(parameter)
    page, in_any_version = "?".join([folder + leaf, *parameters]), "?".join([versions.unversioned + leaf, *others])
    return CopyMarks(form, page, in_any_version, versions)


def version_names(url: str) -> str:
    """Equal for the pages of one version, and "" for those of none."""
    return " ".join(sorted(copy_marks(url).versions.names))


@lru_cache(maxsize=1024)
def _without_form(folder: str) -> tuple[str, CopyForm]:
    names = folder.split("/")
    for form, marks in ((CopyForm.SOURCE, _SOURCE_FOLDERS), (CopyForm.PRINT_VIEW, _PRINT_WORDS)):
        if len(kept := [name for name in names if name not in marks]) < len(names):
            return "/".join(kept), form
    return folder, CopyForm.PAGE


@lru_cache(maxsize=1024)
def _versions(folder: str) -> Versions:
    host, *names = folder.split("/")
    versions, label, _, domain = Versions(""), *host.partition(".")
    if "." in domain and not label.isdigit() and (found := _VERSION.fullmatch(label)) and not found["product"]:
        versions, kept = _with_version(versions, found, host), [domain]
    else:
        kept = [host]
    in_date = False
    for depth, name in enumerate(names, 1):
        # The month and day after a year are no versions either.
        in_date = bool(_DATE.fullmatch(name)) or (in_date and name.isdigit())
        if in_date or not (found := _VERSION.fullmatch(name.lower())):
            kept.append(name)
            continue
        versions = _with_version(versions, found, "/".join([host, *names[:depth]]))
        if found["product"]:
            kept.append(found["product"])
    return versions._replace(unversioned="/".join(kept))


def _with_version(versions: Versions, found: re.Match[str], root: str) -> Versions:
    """Ages add up, so that a version which two URLs share does not decide between them."""
    versions = versions._replace(root=root, age=versions.age + _age(found))
    if found[0].isdigit():
        return versions._replace(bare_number=int(found[0]))
    return versions._replace(names=versions.names | {found[0]})


def _age(found: re.Match[str]) -> int:
    """Current names, then releases from the highest number down, then previews, then what is unreleased."""
    if found["word"]:
        return _CURRENT.get(found["word"], 2 * _OLDEST)
    parts = [_MAX_PART if it == "x" else min(int(it), _MAX_PART) for it in re.findall(r"\d+|x", found["number"])]
    # `/3/` follows the newest `/3.N/`, but `/v3/` comes before `/v3.1/`.
    major, minor, patch = [*parts, *[_MAX_PART if found[0].isdigit() else 0] * 2][:3]
    number = (major * (_MAX_PART + 1) + minor) * (_MAX_PART + 1) + patch
    return _OLDEST * (2 if found["preview"] else 1) - 1 - number

"""Do the owner's include and exclude patterns cover this URL?"""

import fnmatch
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote

from scova.store.privacy.addresses import SHARE_SCHEMES, folder_url, moved, share_url

_ORIGIN = re.compile(r"[a-z][a-z0-9]*://[^/]*")


class Patterns:
    """A source's include and exclude patterns.

    `*` is any run of characters and a closing `$` the end, as in robots.txt. A pattern that starts with a scheme is
    held against the start of the URL, one that starts with `/` against the start of its path, and any other may match
    anywhere in the path and query. `*.zip` means the end of the path, as it does in a shell.

    If the URL `start` leads to `landing`, patterns written for the site's other scheme, or with or without www, follow.
    """

    def __init__(
        self,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        *,
        start: str = "",
        landing: str = "",
        ignores_case: bool = False,
    ) -> None:
        include = [*include, *filter(None, (moved(pattern, start, landing) for pattern in include))]
        # To exclude a whole origin is to choose between the site's addresses.
        partial = (pattern for pattern in exclude if _ORIGIN.sub("", pattern, 1).strip("/*"))
        exclude = [*exclude, *filter(None, (moved(pattern, start, landing) for pattern in partial))]
        self._include, self._exclude = _matcher(include, ignores_case), _matcher(exclude, ignores_case)
        self._has_include, self._has_exclude = bool(include), bool(exclude)

    def excludes(self, url: str) -> bool:
        return self._has_exclude and self._exclude(url)

    def includes(self, url: str) -> bool:
        return not self._has_include or self._include(url)

    def allows(self, url: str) -> bool:
        """Takes a whole URL, or a path that starts with "/"."""
        return self.includes(url) and not self.excludes(url)


class PathPatterns:
    """The same for paths under a source's top, which start with "/" and are quoted as in a URL.

    A path is tried after each of the `tops`: the URLs that the source is known by, without their last slash.
    """

    def __init__(self, patterns: Patterns, tops: Sequence[str]) -> None:
        self._patterns, self._tops = patterns, tops

    def excludes(self, path: str) -> bool:
        return any(self._patterns.excludes(top + path) for top in self._tops)

    def allows(self, path: str) -> bool:
        return any(self._patterns.includes(top + path) for top in self._tops) and not self.excludes(path)


class FolderPatterns(PathPatterns):
    """The folder's own path is no part of what a pattern is held against, but a pattern may start with it."""

    def __init__(self, folder: str, base_url: str | None, include: Sequence[str], exclude: Sequence[str]) -> None:
        prefixes = (folder_url(folder), Path(folder).as_posix() + "/")
        groups = ([_from_root(pattern, prefixes) for pattern in group] for group in (include, exclude))
        patterns = Patterns(*groups, start=base_url or "", landing=base_url or "")
        super().__init__(patterns, ["", base_url[:-1]] if base_url else [""])


class ServerPatterns(PathPatterns):
    """On a share, a pattern may also start at the source's own folder, or be a Windows path. SMB ignores case."""

    def __init__(self, location: str, base_url: str | None, include: Sequence[str], exclude: Sequence[str]) -> None:
        urls = (
            [location, share_url(location), base_url or "/", "/"] if location.startswith(SHARE_SCHEMES) else [location]
        )
        if is_smb := location.startswith("smb:"):
            urls.append(re.sub(r":\d+/", "/", location, count=1))  # A Windows path has no port.
            include, exclude = (
                [re.sub(r"^\\\\", "smb://", it).replace("\\", "/") for it in group] for group in (include, exclude)
            )
        super().__init__(Patterns(include, exclude, ignores_case=is_smb), [url[:-1] for url in dict.fromkeys(urls)])


def _from_root(pattern: str, prefixes: tuple[str, ...]) -> str:
    return next(("/" + pattern[len(prefix) :] for prefix in prefixes if pattern.startswith(prefix)), pattern)


def last_literal(pattern: str) -> str:
    """The text that a name must hold, if the pattern tells it from the other names in its folder."""
    return re.split(r"[*/]", unquote(pattern).rstrip("*$"))[-1]


def _matcher(patterns: Sequence[str], ignores_case: bool) -> Callable[[str], bool]:
    flags = re.IGNORECASE if ignores_case else re.NOFLAG
    whole = any_of([glob for pattern in patterns if _ORIGIN.match(pattern) for glob in _globs(pattern)], flags)
    local = any_of([glob for pattern in patterns if not _ORIGIN.match(pattern) for glob in _globs(pattern)], flags)

    def matches(url: str) -> bool:
        text = unquote(url)
        origin = _ORIGIN.match(text)
        return bool(whole.match(text) or local.match(text[origin.end() :] if origin else text))

    return matches


def _globs(pattern: str) -> list[str]:
    glob = re.sub(r"[\[?]", r"[\g<0>]", unquote(pattern))
    if not glob.startswith("/") and not _ORIGIN.match(glob):
        glob = "*" + glob
    if glob.endswith("$"):
        return [glob[:-1]]
    return [glob, glob + "[?]*"] if re.search(r"\*(\.\w+)+$", pattern) else [glob + "*"]


def any_of(globs: list[str], flags: re.RegexFlag = re.NOFLAG) -> re.Pattern[str]:
    # fnmatch's expressions do not backtrack, however many stars a pattern has.
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)", flags)

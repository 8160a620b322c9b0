"""Do the owner's include, exclude and host patterns cover this URL?"""

import fnmatch
import re
from collections.abc import Callable, Sequence
from urllib.parse import unquote

_ORIGIN = re.compile(r"[a-z]+://[^/]*")


class Patterns:
    """A source's include and exclude patterns.

    `*` is any run of characters and a closing `$` the end, as in robots.txt. A pattern that starts with a scheme is
    held against the start of the URL, one that starts with `/` against the start of its path, and any other may match
    anywhere in the path and query. `*.zip` means the end of the path, as it does in a shell.
    """

    def __init__(self, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> None:
        self._include, self._exclude = _matcher(include), _matcher(exclude)
        self._has_include, self._has_exclude = bool(include), bool(exclude)

    def excludes(self, url: str) -> bool:
        return self._has_exclude and self._exclude(url)

    def includes(self, url: str) -> bool:
        return not self._has_include or self._include(url)

    def allows(self, url: str) -> bool:
        """Takes a whole URL, or a path that starts with "/"."""
        return self.includes(url) and not self.excludes(url)


def host_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Tests `host` or `host:port`. `*.example.org` covers all subdomains and example.org itself; `:*` any port."""
    globs = [*patterns, *(pattern[2:] for pattern in patterns if pattern.startswith("*."))]
    globs += [glob[:-2] for glob in globs if glob.endswith(":*")]
    expression = _any_of([glob.replace("[", "[[]") for glob in globs])
    return lambda host: expression.match(host) is not None


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    whole = _any_of([glob for pattern in patterns if _ORIGIN.match(pattern) for glob in _globs(pattern)])
    local = _any_of([glob for pattern in patterns if not _ORIGIN.match(pattern) for glob in _globs(pattern)])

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


def _any_of(globs: list[str]) -> re.Pattern[str]:
    # fnmatch's expressions do not backtrack, however many stars a pattern has.
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)")

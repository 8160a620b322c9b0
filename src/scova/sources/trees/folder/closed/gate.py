"""May a visitor have this file of a folder?"""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from scova.pages.directives import robot_name_of
from scova.sources.outcomes import Reason, Skipped
from scova.sources.settings.source import Source
from scova.sources.trees.folder.closed.directives import read_directives
from scova.sources.trees.folder.closed.htaccess import Rules
from scova.sources.trees.folder.closed.permissions import FilePermissions, why_closed
from scova.sources.web.http.robots import MAX_ROBOTS_BYTES, Robots, stored_robots


class Way(NamedTuple):
    """What the folders on the way to a file say. `closed` holds for all that lies beyond."""

    closed: Skipped | None = None
    rules: Rules | None = None


class FolderGate:
    """With an http(s) base URL, the folder's robots.txt and .htaccess files count as well as its permissions.

    A private source has a login of its own, which stands for the one that its top folder asks for. Raises OSError.
    """

    def __init__(self, source: Source) -> None:
        self._root = Path(source.location)
        self._top = FilePermissions.of(source.location, self._root.stat())
        self._is_served = (source.base_url or "").lower().startswith(("http://", "https://"))
        self._base_path = unquote(urlsplit(source.base_url or "").path)
        self._robots, self.start = Robots(), Way()
        if not self._is_served:
            return
        for folder, path in self._served_folders():
            self.start = _with_rules_of(self.start, str(folder), path)
        if source.private and self.start.rules:
            self.start = self.start._replace(rules=self.start.rules.admitted())
        if self._base_path == "/" and (robots_file := self._root / "robots.txt").is_file():
            self._robots = _read_robots(robots_file, robot_name_of(source.user_agent))

    def _served_folders(self) -> list[tuple[Path, str]]:
        """The top folder and its URL's path, after those above it that the base URL names too."""
        folders = [(self._root, self._base_path)]
        while folders[0][0].name and folders[0][1].endswith(f"/{folders[0][0].name}/"):
            folder, path = folders[0]
            folders.insert(0, (folder.parent, path.removesuffix(folder.name + "/")))
        return folders

    def enter(self, way: Way, place: bytes, real_path: str, status: os.stat_result) -> Way:
        """The way on through a subfolder."""
        if why := "" if way.closed else why_closed(FilePermissions.of(real_path, status), self._top):
            return Way(Skipped(Reason.FORBIDDEN, f"the folder {_readable(place)} has {why}"))
        return _with_rules_of(way, real_path, self._base_path + os.fsdecode(place)) if self._is_served else way

    def follow(self, way: Way, target: str) -> Way:
        """The way on through a symbolic link. A server applies the rules of the link's folder, not the target's."""
        for folder in Path(target).relative_to(self._root).parents[:-1]:
            path = self._root / folder
            if why := why_closed(FilePermissions.of(str(path), path.stat()), self._top):
                return Way(Skipped(Reason.FORBIDDEN, f"it leads into a folder with {why}"))
        return way

    def refusal(self, way: Way, place: bytes, url: str, real_path: str, status: os.stat_result) -> Skipped | None:
        if way.closed:
            return way.closed
        if why := why_closed(FilePermissions.of(real_path, status), self._top):
            return Skipped(Reason.FORBIDDEN, why)
        if not os.access(real_path, os.R_OK):
            return Skipped(Reason.FORBIDDEN, "the account that crawls may not read it")
        if way.rules and (why := way.rules.refusal(self._base_path + os.fsdecode(place))):
            return Skipped(Reason.FORBIDDEN, f"an .htaccess rule {why}")
        return self._robots.refusal(url)


def _with_rules_of(way: Way, folder: str, url_path: str) -> Way:
    """Apache refuses a whole folder if it cannot read its .htaccess file."""
    file = Path(folder, ".htaccess")
    try:
        if way.closed or not file.is_file():
            return way
        text = file.read_text("utf-8-sig", "surrogateescape")
    except OSError as error:
        return Way(Skipped(Reason.FORBIDDEN, f"its .htaccess file cannot be read: {error.strerror}"))
    return Way(None, (way.rules or Rules()).under(read_directives(text), url_path))


def _read_robots(path: Path, token: str) -> Robots:
    try:
        with path.open("rb") as file:
            body = file.read(MAX_ROBOTS_BYTES)
    except OSError as error:
        return Robots(failure=Skipped(Reason.ROBOTS, f"robots.txt cannot be read: {error.strerror}"))
    return stored_robots(200, body, token)


def _readable(place: bytes) -> str:
    return place.decode(errors="replace")

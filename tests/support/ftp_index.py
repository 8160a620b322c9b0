"""What does an index hold of a file server, and what should it hold?"""

import os
import stat
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

import pytest
from support.ftp_servers import why_unavailable

BASE_URL = "ftp://files.test/pub/"
EVERYTHING = "kind:file OR kind:folder OR kind:link"


def everything(index, **options):
    results = index.search(EVERYTHING, limit=1000, **options)
    hits = results.hits
    for page in range(2, -(-results.total // 1000) + 1):
        hits += index.search(EVERYTHING, limit=1000, page=page, **options).hits
    return hits


def rows(index):
    """Each entry's path as the server has it, its kind and its size."""
    return sorted(
        (unquote_to_bytes(urlsplit(hit.url).path).strip(b"/"), hit.kind, hit.size) for hit in everything(index)
    )


def rows_on_disk(root: Path):
    found = []
    for parent, folders, files in os.walk(os.fsencode(root)):
        for path in (os.path.join(parent, name) for name in folders + files):
            status = os.lstat(path)
            kind = "link" if stat.S_ISLNK(status.st_mode) else "folder" if stat.S_ISDIR(status.st_mode) else "file"
            found.append((path[len(os.fsencode(root)) + 1 :], kind, status.st_size if kind == "file" else None))
    return sorted(found)


def make_files(root: Path, *paths: str | bytes):
    """Each file holds its own path. A path that ends in a slash is a folder."""
    for path in map(os.fsencode, paths):
        whole = os.path.join(os.fsencode(root), path)
        os.makedirs(os.path.dirname(whole), exist_ok=True)
        if not path.endswith(b"/"):
            Path(os.fsdecode(whole)).write_bytes(path)


def listing_of(*files):
    """`ls -lR` of these files and their folders. A file is a path, or a path, a size and a date."""
    folders: dict[str, dict[str, str]] = {}
    for file in files:
        path, size, date = (file, 1, "Mar  5  2019") if isinstance(file, str) else file
        line = f"-rw-r--r-- 1 ftp ftp {size} {date}"
        while path:
            path, _, name = path.rpartition("/")
            folders.setdefault(path, {})[name], line = line, "drwxr-xr-x 2 ftp ftp 4096 Jan  1  2001"
    sections = (
        f".{'/' * bool(folder)}{folder}:\n" + "".join(f"{line} {name}\n" for name, line in lines.items() if name)
        for folder, lines in sorted(folders.items())
    )
    return "\n".join(sections)


def require(server: str):
    """Skip without the server, except in CI where it could run."""
    if why := why_unavailable(server):
        (pytest.fail if os.environ.get("CI") and "root" not in why else pytest.skip)(why)

"""What does a visitor find? These calls start where the server's answers do."""

from urllib.parse import unquote

from scova.search.engine import search
from scova.server.http.audience import visible_snapshot
from scova.server.workers.calls import VisitorRequest


def visitors_view(index):
    return visible_snapshot(VisitorRequest(str(index.folder), {}))


def urls(snapshot, query):
    results = search(snapshot, query, limit=200)
    assert results.total == len(results.hits)
    return [] if results.relaxed else sorted(unquote(hit.url) for hit in results.hits)


def names(snapshot, query):
    return sorted(url.rstrip("/").rpartition("/")[2] for url in urls(snapshot, query))


def write_files(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    return root


def write_listing(file, paths):
    """As `ls -lR` prints these files, and the folders that end in a slash or lie above them."""
    folders = {"": set()}
    for path in paths:
        steps = path.split("/")
        for depth, name in enumerate(steps):
            lines = folders.setdefault("/".join(steps[:depth]), set())
            if name:
                lines.add(f"{'d' if depth < len(steps) - 1 else '-'}rwxr-xr-x 1 ftp ftp 9 2024-03-02 15:13 {name}\n")
    parts = (f"{f'./{folder}'.rstrip('/')}:\n{''.join(sorted(lines))}\n" for folder, lines in sorted(folders.items()))
    file.write_text("".join(parts), encoding="utf-8")
    return file

"""One set of files, published as each kind of source, with each kind's own way to close them or to break down."""

import os
import shutil
from contextlib import contextmanager

from support.ftp_index import BASE_URL, listing_of
from support.ftp_servers import ftp_server, public_folder
from support.http import Server, links
from support.warc import record

TOP = ""


def html(path, targets=()):
    name = path.replace("/", " ").removesuffix(".html")
    own_word = "".join(chr(ord("a") + ord(it) % 26) for it in path)
    return f"<title>{name}</title><p>All about oolong, and about {own_word}.</p>{links(*targets)}"


class Kind:
    """`publish(files, closed)` replaces what the source has. `closed` are folders, such as `hr/`, or TOP."""

    settings = {}  # noqa: RUF012
    folders = ()  # these stay, even with nothing in them

    def pages(self, files):
        return {"": html("home", [f"/{it}" for it in files])} | {path: html(path) for path in files}


class Web(Kind):
    def __init__(self, server):
        self.server, self.location = server, server.url("/")

    def publish(self, files, closed=()):
        self.server.routes.clear()
        for path, text in self.pages(files).items():
            if path.startswith(tuple(closed)):
                self.server.fail(f"/{path}", 403)
            else:
                self.server.page(f"/{path}", text)

    def break_down(self):
        self.server.routes.clear()
        self.server.fail("/", 503)


class Warc(Kind):
    def __init__(self, folder):
        self.location, self._day = folder / "site.warc", 0

    def publish(self, files, closed=()):
        self._day += 1
        pages = self.pages([] if TOP in closed else files)
        self.location.write_bytes(
            b"".join(
                record(f"/{path}", status="403 Forbidden", day=self._day)
                if path.startswith(tuple(closed))
                else record(f"/{path}", text, day=self._day)
                for path, text in pages.items()
            )
        )

    def break_down(self):
        self.location.write_bytes(b"")


class Listing(Kind):
    settings = {"base_url": BASE_URL}  # noqa: RUF012

    def __init__(self, folder):
        self.location = folder / "files.txt"

    def publish(self, files, closed=()):
        """As `ls -lR 2>&1` writes it."""
        shown = [path for path in files if not path.startswith(tuple(closed))]
        complaints = [f"ls: cannot open directory './{folder[:-1]}': Permission denied\n" for folder in closed]
        listing = "" if TOP in closed else listing_of(*shown, *self.folders, *closed)
        self.location.write_text(listing + "".join(complaints))

    def break_down(self):
        self.location.unlink()


class Folder(Kind):
    def __init__(self, root):
        self.location = self.root = root

    def publish(self, files, closed=()):
        self.root.chmod(0o755)
        for folder in self.root.iterdir():
            folder.chmod(0o755)
            shutil.rmtree(folder)
        for folder in {*self.folders, *map(os.path.dirname, files)}:
            (self.root / folder).mkdir(exist_ok=True)
            (self.root / folder).chmod(0o755)
        for path in files:
            (self.root / path).write_text(html(path))
            (self.root / path).chmod(0o644)
        for folder in closed:
            self.close(folder)

    def close(self, folder):
        # Who may read the top folder is who a folder's readers are, so the top is closed by closing all in it.
        for path in self.root.iterdir() if folder == TOP else [self.root / folder]:
            path.chmod(0o700)

    def break_down(self):
        shutil.rmtree(self.root)


class Ftp(Folder):
    def __init__(self, root, server):
        super().__init__(root / "pub")
        self.root.mkdir()
        self.location = server.url + "pub/"

    def close(self, folder):
        (self.root / folder).chmod(0)


KINDS = ("web", "folder", "warc", "ftp", "listing")


@contextmanager
def source_of_kind(name):
    with public_folder() as folder:
        if name == "web":
            with Server() as server:
                yield Web(server)
        elif name == "ftp":
            with ftp_server("pyftpdlib", folder) as server:
                yield Ftp(folder, server)
        elif name == "folder":
            (folder / "site").mkdir()
            yield Folder(folder / "site")
        else:
            yield {"warc": Warc, "listing": Listing}[name](folder)

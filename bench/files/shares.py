"""How quickly are SMB, SFTP, S3 and WebDAV servers listed and read at a 20 ms round trip, beside rclone?"""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import scova
from bench.files.ftp import grow_tree
from bench.harness import work
from bench.harness.measure import Measured, measure
from bench.harness.report import duration, mebibytes, ratio, table
from bench.harness.servers import delayed
from bench.inputs.mixed_documents import mixed_folder
from scova.sources.settings.table import SETTINGS
from tests.support.ftp_servers import PASSWORD, public_folder
from tests.support.share_servers import BUCKET, SHARES, USER, ShareServer, share_server, upload, why_unavailable

_ROUND_TRIP_SECONDS = 0.02
_FOLDERS, _DOCUMENTS = 5000, 2000
_LISTING_TARGET, _READING_TARGET, _MOST_REFRESH_RATIO = 2, 1, 1.2


def run() -> None:
    """`--skip` takes a kind of server too, and `listing` or `reading`."""
    kinds = [kind for kind in SHARES if work.wanted(kind)]
    if missing := next(filter(None, map(why_unavailable, kinds)), None):
        raise SystemExit(missing)
    if work.wanted("listing"):
        with public_folder() as root:
            entries = grow_tree(root, _FOLDERS)
            rows = [(kind, *_listing(kind, root, entries)) for kind in kinds if kind != "s3"]
        header = ("Server", "scova crawl --no-contents", "CPU", "rclone lsjson -R", "Ratio", "Refresh", "/ listing")
        table(f"List {_FOLDERS:,} folders, {entries:,} entries (Scova also indexes their names)", header, rows)
    if work.wanted("reading"):
        with public_folder() as root:
            shutil.copytree(mixed_folder(_DOCUMENTS), root, dirs_exist_ok=True)
            root.chmod(0o755)
            rows = [(kind, *_reading(kind, root)) for kind in kinds]
            size = mebibytes(work.size_bytes(root))
        header = ("Server", "scova crawl", "CPU", "Memory", "rclone copy", "Ratio", "Listing", "Refresh", "/ listing")
        table(f"Fetch and index {_DOCUMENTS:,} mixed documents, {size} (rclone only fetches them)", header, rows)


def _listing(kind: str, root: Path, entries: int) -> Sequence[str]:
    with _far_server(kind, root) as server, work.scratch() as scratch:
        crawl = _crawl_command(server, scratch / "index", "--no-contents")
        ours, refresh = measure(crawl, fresh=[scratch / "index"]), measure(crawl)
        _check("Scova", scova.Index(scratch / "index").status().entries, entries)
        if peer := _rclone(server, "lsjson", "-R", "--no-mimetype"):
            _check("rclone", len(json.loads(peer.stdout)), entries)
    own = duration(ours.seconds), duration(ours.cpu_seconds)
    return *own, *_beside(peer, ours, _LISTING_TARGET), *_refresh(refresh, ours)


def _reading(kind: str, root: Path) -> Sequence[str]:
    with _far_server(kind, root) as server, work.scratch() as scratch:
        listing = measure(_crawl_command(server, scratch / "names", "--no-contents"), fresh=[scratch / "names"])
        crawl = _crawl_command(server, scratch / "index")
        ours = measure(crawl, fresh=[scratch / "index"])
        (status,) = scova.Index(scratch / "index").status().sources
        _check("Scova", status.pages + status.skipped.get("duplicate", 0), _DOCUMENTS)
        refresh = measure(crawl)
        _check("The refresh", scova.Index(scratch / "index").status().sources[0].changed, 0)
        if peer := _rclone(server, "copy", str(scratch / "copy")):
            _check("rclone", sum(path.is_file() for path in (scratch / "copy").rglob("*")), _DOCUMENTS)
    own = duration(ours.seconds), duration(ours.cpu_seconds), mebibytes(ours.peak_bytes)
    return *own, *_beside(peer, ours, _READING_TARGET), duration(listing.seconds), *_refresh(refresh, listing)


@contextmanager
def _far_server(kind: str, root: Path) -> Iterator[ShareServer]:
    with share_server(kind, root) as server, delayed(server.port, _ROUND_TRIP_SECONDS) as port:
        upload(server, root)
        yield server.on_port(port)


def _crawl_command(server: ShareServer, index: Path, *options: str) -> list[str | Path]:
    flags = [word for name, value in server.settings.items() for word in (SETTINGS[name].flag.name, value)]
    return [work.SCOVA, "crawl", server.location, "--index", index, *flags, *options]


def _rclone(server: ShareServer, command: str, *arguments: str) -> Measured | None:
    """With its default numbers of checkers and transfers."""
    if not work.wanted("rclone"):
        return None
    rclone = work.program("rclone", "rclone")
    obscured = subprocess.run([rclone, "obscure", PASSWORD], capture_output=True, text=True, check=True).stdout.strip()
    address = {"host": "127.0.0.1", "port": server.port, "user": USER}
    bucket = {"provider": "Other", "endpoint": server.settings.get("endpoint"), "region": "us-east-1"}
    backend, path, options = {
        "smb": ("smb", server.path[1:], address | {"pass": obscured}),
        "sftp": ("sftp", server.path, address | {"key-file": server.settings.get("ssh_key"), "shell-type": "none"}),
        "s3": ("s3", BUCKET, bucket | {"access-key-id": USER, "secret-access-key": PASSWORD}),
        "dav": ("webdav", "", {"url": server.url, "user": USER, "pass": obscured}),
    }[server.scheme]
    flags = [f"--{backend}-{name}={value}" for name, value in options.items()]
    # Its AWS library needs none of this machine's settings, and must not look for a cloud's.
    environment = {"PATH": os.environ["PATH"], "AWS_EC2_METADATA_DISABLED": "true"}
    words = [rclone, command, f":{backend}:{path}", *arguments, *flags, "--config", os.devnull]
    return measure(words, env=environment, repeat=1)


def _beside(peer: Measured | None, ours: Measured, target: float) -> tuple[str, str]:
    return (duration(peer.seconds), ratio(peer.seconds, ours.seconds, target)) if peer else ("", "")


def _refresh(refresh: Measured, listing: Measured) -> tuple[str, str]:
    times = refresh.seconds / listing.seconds
    verdict = "met" if times <= _MOST_REFRESH_RATIO else "MISSED"
    return duration(refresh.seconds), f"{times:.2f}x (at most {_MOST_REFRESH_RATIO}x: {verdict})"


def _check(who: str, count: int, expected: int) -> None:
    if count != expected:
        raise SystemExit(f"{who} gave {count:,} where {expected:,} were due")

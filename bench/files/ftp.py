"""How quickly is an FTP server walked at a 20 ms round trip, beside rclone?"""

import json
import os
import random
import subprocess
from collections.abc import Sequence
from pathlib import Path

import scova
from bench.files.names import import_command
from bench.harness import work
from bench.harness.measure import Measured, measure
from bench.harness.report import duration, ratio, table
from bench.inputs import listings
from tests.support.ftp_relay import FtpRelay
from tests.support.ftp_servers import PASSWORD, SERVERS, USER, FtpServer, ftp_server, public_folder, why_unavailable

_ROUND_TRIP_SECONDS = 0.02
_TARGET_FOLDERS, _FEW_FOLDERS = 5000, 150
# rclone takes minutes on the large tree, and about as long on every server.
_OTHERS_BESIDE_RCLONE = _FEW_FOLDERS


def run() -> None:
    rows = []
    for folders in (_FEW_FOLDERS, _TARGET_FOLDERS):
        with public_folder() as root:
            entries = grow_tree(root, folders)
            for name in sorted(SERVERS, key=lambda name: name != "vsftpd"):
                if why := why_unavailable(name):
                    print(f"left out: {why}")
                    continue
                with ftp_server(name, root) as server:
                    rows.append((name, f"{folders:,}", *_compare(name, server, folders, entries)))
    header = ("Server", "Folders", "Method", "scova crawl", "Connections", "rclone lsjson -R", "Connections", "Ratio")
    table("Walking a server at a 20 ms round trip (Scova's time includes start-up and indexing)", header, rows)
    _refresh_beside_a_large_source()


def grow_tree(root: Path, folders: int) -> int:
    """A seeded tree, uneven in depth and in the size of its folders. Gives its number of entries."""
    chance, made, files = random.Random(1), [root], 0
    while len(made) <= folders:
        made.append(chance.choice(made[: 1 + len(made) // 2]) / f"folder {len(made)}")
        made[-1].mkdir()
    for folder in made:
        for _ in range(min(int(chance.lognormvariate(1.5, 1.2)), 2000)):
            (folder / f"file-{files}.{chance.choice(('zip', 'pdf', 'txt', 'iso'))}").touch()
            files += 1
    return folders + files


def _compare(name: str, server: FtpServer, folders: int, entries: int) -> Sequence[object]:
    with work.scratch() as scratch, FtpRelay(server.port, _ROUND_TRIP_SECONDS) as relay:
        source = FtpServer(relay.port, server.login).source
        ours = measure([work.SCOVA, "crawl", source, "--index", scratch / "index"], fresh=[scratch / "index"])
        (status,) = scova.Index(scratch / "index").status().sources
    _check("Scova", status.entries, entries)
    row = (status.files["method"], duration(ours.seconds), relay.most_at_once)
    if not work.wanted("rclone") or (name != "vsftpd" and folders > _OTHERS_BESIDE_RCLONE):
        return (*row, "", "", "")
    with FtpRelay(server.port, _ROUND_TRIP_SECONDS) as relay:
        peer = _rclone(relay.port, *((USER, PASSWORD) if server.login else ("anonymous", "rclone@")))
    _check("rclone", len(json.loads(peer.stdout)), entries)
    target = 10 if folders == _TARGET_FOLDERS else None
    return (*row, duration(peer.seconds), relay.most_at_once, ratio(peer.seconds, ours.seconds, target))


def _rclone(port: int, user: str, password: str) -> Measured:
    rclone = work.program("rclone", "rclone")
    obscured = subprocess.run([rclone, "obscure", password], capture_output=True, text=True, check=True).stdout.strip()
    server = ["--ftp-host", "127.0.0.1", "--ftp-port", str(port), "--ftp-user", user, "--ftp-pass", obscured]
    # Without --no-modtime it asks vsftpd for each file's exact time, which Scova does not, and takes far longer.
    options = ["--no-modtime", "--no-mimetype", "--config", os.devnull]
    return measure([rclone, "lsjson", "-R", ":ftp:", *options, *server], repeat=1)


def _check(who: str, listed: int, entries: int) -> None:
    if listed != entries:
        raise SystemExit(f"{who} listed {listed:,} of {entries:,} entries")


def _refresh_beside_a_large_source() -> None:
    rows = []
    with public_folder() as root, work.scratch() as scratch:
        grow_tree(root, _FEW_FOLDERS)
        subprocess.run(import_command(listings.debian().listing, scratch / "large"), check=True, capture_output=True)
        with ftp_server("pyftpdlib", root) as server, FtpRelay(server.port, _ROUND_TRIP_SECONDS) as relay:
            for index in (scratch / "alone", scratch / "large"):
                command = [work.SCOVA, "crawl", relay.url, "--index", index]
                measure(command, repeat=1)
                (root / f"new beside {index.name}.txt").touch()
                seconds = measure(command, repeat=1).seconds
                rows.append((f"{scova.Index(index).status().entries:,}", duration(seconds)))
    table(f"Refreshing one changed server of {_FEW_FOLDERS} folders", ("Entries in the index", "Time"), rows)

"""Which saved listings do the name benchmarks import? Debian's real paths, with made-up sizes and dates."""

import random
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench.harness import work

_MONTHS = b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()


@dataclass(frozen=True)
class Debian:
    listing: Path  # as `ls -lR` would write it
    files: Path  # a path a line
    entries: Path  # the same with the folders, which a listing has too


def debian() -> Debian:
    folder = work.folder("names")
    made = Debian(folder / "ls-lR", folder / "files.txt", folder / "entries.txt")
    if not made.listing.exists():
        print("writing Debian's paths as a listing", file=sys.stderr)
        _write(_tree(), made)
    return made


def repeated(listing: Path, entries: int, target: Path) -> None:
    """A listing of about this many entries: copies of `listing`, each under a top folder of its own."""
    with target.open("wb") as output:
        for copy in range(sys.maxsize):
            with listing.open("rb") as source:
                while lines := source.readlines(1 << 20):
                    block = (b"\n" + b"".join(lines)).replace(b"\n.", b"\n./mirror%d" % copy)
                    output.write(block[1:])
                    entries -= block.count(b"\n-rw") + block.count(b"\ndrwx")
                    if entries <= 0:
                        return


def _tree() -> dict[bytes, set[bytes]]:
    """The names in each folder, from the index that apt-file keeps."""
    query = ["indextargets", "--format", "$(FILENAME)", "Identifier: Contents-deb", "Architecture: all"]
    indexes = subprocess.run([work.program("apt-get", "apt"), *query], capture_output=True, text=True, check=True)
    if not indexes.stdout.split():
        raise SystemExit("Debian's list of paths is missing; run: apt-get install apt-file && apt-file update")
    largest = max(map(Path, indexes.stdout.split()), key=lambda path: path.stat().st_size)
    tree: dict[bytes, set[bytes]] = defaultdict(set)
    with subprocess.Popen(["/usr/lib/apt/apt-helper", "cat-file", largest], stdout=subprocess.PIPE) as reader:
        for line in reader.stdout or ():
            path = b"/" + line.rstrip().rpartition(b" ")[0].rstrip(b" ")
            is_known = False
            while path and not is_known:
                path, _, name = path.rpartition(b"/")
                is_known = path in tree
                tree[path].add(name)
    return tree


def _write(tree: dict[bytes, set[bytes]], made: Debian) -> None:
    chance = random.Random(1)
    dates = [_date(time.time() - chance.expovariate(1 / 1e8) % 9e8) for _ in range(50_000)]
    partial = made.listing.with_suffix(".partial")
    with partial.open("wb") as listing, made.files.open("wb") as files, made.entries.open("wb") as entries:
        for folder in sorted(tree):
            lines = [b".%b:\ntotal %d\n" % (folder, 4 * len(tree[folder]))]
            for name in sorted(tree[folder]):
                path = b"%b/%b" % (folder, name)
                mode, size = (
                    (b"drwxr-xr-x", 4096) if path in tree else (b"-rw-r--r--", int(2 ** (24 * chance.random())))
                )
                lines.append(b"%b 1 ftp ftp %8d %b %b\n" % (mode, size, chance.choice(dates), name))
                entries.write(path + b"\n")
                if path not in tree:
                    files.write(path + b"\n")
            listing.writelines([*lines, b"\n"])
    partial.rename(made.listing)


def _date(seconds: float) -> bytes:
    moment = time.gmtime(seconds)
    is_recent = time.time() - seconds < 180 * 86400
    last = b"%02d:%02d" % (moment.tm_hour, moment.tm_min) if is_recent else b" %d" % moment.tm_year
    return b"%b %2d %b" % (_MONTHS[moment.tm_mon - 1], moment.tm_mday, last)

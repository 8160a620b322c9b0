"""What does each style of line say, and do the quick and the plain reader agree on anything at all?"""

import random
from datetime import UTC, datetime
from pathlib import Path

import pytest

from scova.sources.trees.ftp.listings.listing import ListingReader
from scova.store.catalogs.entry_columns import UNKNOWN, Entries, EntryKind

NOW = int(datetime(2027, 8, 10, 12, tzinfo=UTC).timestamp())
FILE = "-rw-r--r-- 1 ftp ftp 12"


def read(line):
    reader = ListingReader(NOW)
    entries = reader.read_block((line if isinstance(line, bytes) else line.encode()) + b"\n")
    if not len(entries):
        return "unread" if reader.unread else None
    modified = int(entries.modified[0])
    date = None if modified == UNKNOWN else datetime.fromtimestamp(modified, UTC).isoformat(" ")[:16]
    return entries.paths()[0].decode("latin-1" if isinstance(line, bytes) else "utf-8"), int(entries.size[0]), date


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("06-07-22  12:55PM            1,334,976 a b.zip", ("a b.zip", 1_334_976, "2022-06-07 12:55")),
        ("06-07-2022  12:05AM       <DIR>          2020 x", ("2020 x/", -1, "2022-06-07 00:05")),
        ("06-07-98  23:55                   12 7 up", ("7 up", 12, "1998-06-07 23:55")),
        ("2022/06/07  09:05    <DIR>          资料", ("资料/", -1, "2022-06-07 09:05")),
        ("06/07/2022  01:05 PM    <JUNCTION>     here [C:\\there]", ("here", -1, "2022-06-07 13:05")),
        ("31.12.2021  09:05         1.334.976 x", ("x", 1_334_976, "2021-12-31 09:05")),
        (f"{FILE} 3月 2 15:13 x", ("x", 12, "2027-03-02 15:13")),
        (f"{FILE} 12月 25  2019 x", ("x", 12, "2019-12-25 00:00")),
        (f"{FILE}  5 mag  2019 x", ("x", 12, "2019-05-05 00:00")),
        (f"{FILE} 5. Mär 2019  x", ("x", 12, "2019-03-05 00:00")),
        (f"{FILE} 2019-03-05  x", ("x", 12, "2019-03-05 00:00")),
        (f"{FILE} Mar  5  2019  x", (" x", 12, "2019-03-05 00:00")),
        (f"{FILE}  4 gen 11.32 x", ("x", 12, "2027-01-04 11:32")),
        (f"{FILE} мая  8  2019 x", ("x", 12, "2019-05-08 00:00")),
        (FILE.encode() + b"  8 ao\xfbt   2019 x", ("x", 12, "2019-08-08 00:00")),
        (f"{FILE} lis 23  2019 x", ("x", 12, None)),
        (f"{FILE} 23.\xa0lis  2019 x", ("x", 12, None)),
        (f"{FILE} सितम्बर  5  2019 x", ("x", 12, None)),
        (f"{FILE} Şub  5  2019 x", ("x", 12, "2019-02-05 00:00")),
        (f"{FILE}  5 Thg 4   2019 x", ("x", 12, "2019-04-05 00:00")),
        (f"{FILE} 14:30  3 Thg 1  x", ("x", 12, "2027-01-03 14:30")),
        (f"{FILE} 14:30 17 Thg 10 x", ("x", 12, "2026-10-17 14:30")),
        (f"{FILE}  5. 4.  2019 x", ("x", 12, "2019-04-05 00:00")),
        (f"{FILE} 17.10. 14:30 x", ("x", 12, "2026-10-17 14:30")),
        (f"{FILE}  5 d’abr.    2019 x", ("x", 12, "2019-04-05 00:00")),
        (f"{FILE}  3. јан. у 14:30 x", ("x", 12, "2027-01-03 14:30")),
        (f"{FILE} 23. нов. 2019. x", ("x", 12, "2019-11-23 00:00")),
        (f"{FILE} 2019 ápr    5 x", ("x", 12, "2019-04-05 00:00")),
        (f"{FILE} wîs kati  5  2019 old 9 5", "unread"),
        ("-rw-r--r--      1,024 2019/03/05 10:20:30 x", ("x", 1024, "2019-03-05 10:20")),
        (f"{FILE} Mar  5 2019  x", ("x", 12, "2019-03-05 00:00")),
        (f"{FILE} Mar  5 10:20:30 2019 x", ("x", 12, "2019-03-05 10:20")),
        (f"{FILE} 2019-03-05 10:20:30.123456789 +0800 x", ("x", 12, "2019-03-05 02:20")),
        (f"{FILE} Feb 29 12:00 x", ("x", 12, "2024-02-29 12:00")),
        (f"{FILE} Jan  3 12:00 x", ("x", 12, "2027-01-03 12:00")),
        (f"{FILE} Aug 10 19:00 x", ("x", 12, "2027-08-10 19:00")),  # a server east of UTC
        (f"{FILE} Aug 12 12:00 x", ("x", 12, "2026-08-12 12:00")),
        (f"{FILE} Feb 30  2019 x", ("x", 12, None)),
        ("-rw-r--r-- 1 ftp 12 Mar  5  2019 2019 x", ("2019 x", 12, "2019-03-05 00:00")),
        ("-rw-r--r-- 1 ann Domain Users 12 Mar  5  2019 x", ("x", 12, "2019-03-05 00:00")),
        ("-rw-r--r-- 1 mar 10 2019 Mar  5  2018 x", ("x", 2019, "2018-03-05 00:00")),
        ("-rw-r--r--+ 1 ftp ftp 1,334,976 Mar  5  2019 x", ("x", 1_334_976, "2019-03-05 00:00")),
        ("-rw-r--r--. 1 ftp ftp 1.5K Mar  5  2019 x", ("x", 1536, "2019-03-05 00:00")),
        ("drwxr-xr-x 2 ftp ftp 4096 Mar  5  2019 marked/", ("marked/", -1, "2019-03-05 00:00")),
        (FILE.encode() + b" Mar  5  2019 \xa0a\x85b\x0c\x85", ("\xa0a\x85b\x0c\x85", 12, "2019-03-05 00:00")),
        ("Type=File;Size=12;Modify=20190305102000.5;  a; b=c; d", (" a; b=c; d", 12, "2019-03-05 10:20")),
        ("type=cdir;modify=20190305102000; /pub", None),
        ("drwxr-xr-x 2 ftp ftp 4096 Mar  5  2019 ..", None),
        ("total 8", None),
        ("总计 52", None),
        ("insgesamt 4,0K", None),
        ("               2 File(s)      1,024 bytes", None),
        ("ls: cannot open directory './locked': Permission denied", "unread"),
        (f"{FILE} Mar  5  2019 a\0b", "unread"),
    ],
)
def test_a_line(line, expected):
    assert read(line) == expected


SEEDS = [
    line
    for path in sorted(Path(__file__).with_name("listings").glob("*.txt"))
    for line in path.read_bytes().splitlines()
]
SPLICES = [
    b" ",
    b"  ",
    b"/",
    b"..",
    b":",
    b"\\",
    b"\0",
    b"\r",
    b"\t",
    b"-",
    b"0",
    b"9" * 19,
    b"29",
    b"Feb",
    b" -> ",
    b"\xd4",
    b"1,",
]


def mutated(chance):
    line = chance.choice(SEEDS)
    for _ in range(chance.choice((0, 0, 1, 1, 2, 4))):
        at, other = chance.randint(0, len(line)), chance.choice(SEEDS)
        piece = chance.choice(
            [chance.choice(SPLICES), other[chance.randint(0, len(other)) :], b"%d" % chance.randrange(99), b""]
        )
        line = line[:at] + piece + line[at + chance.choice((0, 1, len(piece), 99)) :]
    return line


def described(entries, reader):
    columns = entries.paths(), entries.kind.tolist(), entries.size.tolist(), entries.modified.tolist()
    return sorted(zip(*columns, strict=True)), sorted(reader.unread), reader.entry_count, reader.line_count


def compare_readers(seed):
    chance = random.Random(seed)
    now = chance.choice([NOW, chance.randrange(10**9, 2 * 10**9)])
    lines = [mutated(chance) for _ in range(300)]
    plain, quick = ListingReader(now), ListingReader(now)
    expected = Entries.of(list(plain.sections(lines)))
    blocks = (b"".join(line + b"\n" for line in lines[start : start + 25]) for start in range(0, 300, 25))
    assert described(Entries.join([quick.read_block(block) for block in blocks]), quick) == described(expected, plain)
    for path, kind in zip(expected.paths(), expected.kind.tolist(), strict=True):
        assert not {b"", b".", b".."} & set(path.split(b"/")[: -1 if kind == EntryKind.FOLDER else None])


@pytest.mark.parametrize("seed", range(40))
def test_both_readers_agree_on_damaged_listings_and_no_path_escapes(seed):
    compare_readers(seed)

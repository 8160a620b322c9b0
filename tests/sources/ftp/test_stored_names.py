"""Do compressed name tables give the same answers with few blocks decoded as with all, and none if one is damaged?"""

import os
import random
from dataclasses import replace

import numpy as np
import pytest
from support.ftp_index import BASE_URL, listing_of

import scova
from scova.columns.strings import Strings
from scova.errors import DamagedFileError
from scova.index.names.globs import fitting, glob_of
from scova.index.names.near_words import near_words
from scova.index.names.substrings import Substrings
from scova.index.names.table import build_table
from scova.search.retrievers.names.terms import Needle, named
from scova.store.catalogs.entry_columns import Entries, raw_list

LETTERS = "abcdefghijklmnopqrstuvwxyz"


@pytest.mark.parametrize("longest", [30, 3000, 40_000])
def test_a_search_decodes_all_that_it_reads(longest):
    chance = random.Random(longest)
    lengths = [chance.randint(6, longest if chance.random() < 0.001 else 30) for _ in range(20_000)]
    strings = ["".join(chance.choices(LETTERS, k=length)) for length in lengths]
    whole = Substrings.of(Strings.of(strings))
    edges = whole.owners(np.arange(1, len(whole.text) >> 14, dtype=np.int32) << 14).tolist()
    asks = [
        lambda table, text: [it.tolist() for it in named(table, Needle((text[-6:].encode(),)))],
        lambda table, text: table.find(f"\0{text}\0".encode()).tolist(),
        lambda table, text: fitting(table, glob_of(f"{text[:5]}{'?' * min(len(text) - 5, 99)}*")).tolist(),
        lambda table, text: table.take(table.owners(table.find(text[:6].encode()))),
        lambda table, text: near_words(table, text[:40], 1),
    ]
    partial_reads = 0
    for number in edges:
        for ask in asks:
            fresh = replace(whole, stored_text=replace(whole.stored_text))
            assert ask(fresh, strings[number]) == ask(whole, strings[number])
            partial_reads += not fresh.stored_text.is_whole
    assert partial_reads > len(edges)


@pytest.mark.parametrize("codec", ["utf-8", "gbk"])
def test_names_come_back_as_the_server_spells_them(codec):
    chance = random.Random(3)
    names = {"".join(chance.choices("abAB中Ａé.", k=chance.randint(1, 6))).encode(codec) for _ in range(9000)}
    names = [*sorted(names), b"\xff\xfeBroken"]
    table = build_table(Entries.of([(b"", [(name, 0, 1, 1) for name in names]), (b"Up/", [])]), BASE_URL, codec)
    assert [table.spelt_names.raw(number) for number in range(len(names))] == names
    assert (raw_list(table.spelt_names.all_raw()), raw_list(table.spelt_folders.all_raw())) == (names, [b"", b"Up/"])


def test_a_damaged_block_is_named_and_gives_no_wrong_answer(tmp_path):
    chance = random.Random(4)
    files = [
        (f"Dir{n % 90}/{''.join(chance.choices(LETTERS + 'XY', k=20))}.txt", n, "Mar  5  2019") for n in range(9000)
    ]
    (tmp_path / "ls").write_text(listing_of(*files))
    queries = [files[0][0][-12:], "dir7 xy", "size:>8000 sort:name", "*.txt sort:date"]

    def answers():
        with scova.Index(tmp_path / "index") as index:
            return [(it.total, it.hits) for it in map(index.search, queries)]

    scova.Index(tmp_path / "index").crawl(tmp_path / "ls", base_url=BASE_URL)
    expected, (path,), named_count = answers(), tmp_path.rglob("names-*"), 0
    sound, sealed = path.read_bytes(), path.stat().st_mtime
    for place in chance.sample(range(64, len(sound)), 25):
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 4]) + sound[place + 1 :])
        os.utime(path, (sealed, sealed))  # As decay leaves it.
        try:
            assert answers() == expected
        except DamagedFileError as error:
            named_count += path.name in str(error)
    assert named_count > 10
    assert [path.name in message for message in scova.Index(tmp_path / "index").verify()] == [True]
    scova.Index(tmp_path / "index").crawl()
    assert (answers(), scova.Index(tmp_path / "index").verify()) == (expected, [])

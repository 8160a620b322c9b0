"""Do the name tables give what reading every path would?"""

import random
import re
from collections import Counter
from fnmatch import fnmatchcase

import numpy as np
import pytest
from rapidfuzz.distance import OSA
from support.ftp_index import BASE_URL, everything, listing_of

import scova
from scova.columns.strings import Strings
from scova.index.names import build
from scova.index.names.globs import fitting, glob_of
from scova.index.names.near_words import near_words
from scova.index.names.substrings import Substrings
from scova.store.catalogs import entries
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.entry_columns import Entries


def word(chance, longest=4):
    return "".join(chance.choices("bcdfgж", k=chance.randint(1, longest)))


@pytest.mark.parametrize("count", [1, 300, 12_000])
def test_substrings_are_found_wherever_they_lie_in_a_block(count):
    chance = random.Random(count)
    strings = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz.é", k=chance.randint(0, 40))) for _ in range(count)]
    table, text = Substrings.of(Strings.of(strings)), "\0".join(["", *strings, ""]).encode()
    assert bool(table.bitmaps.unverified.size) == (count > 300)
    for _ in range(300):
        start = chance.choice(
            [chance.randrange(len(text)), (512 * chance.randrange(999) - chance.randrange(30)) % len(text)]
        )
        needle = text[start : start + chance.choice((1, 2, 3, 4, 8, 19, 20, 30))]
        expected, at = [], -1
        while (at := text.find(needle, at + 1)) >= 0:
            expected.append(at)
        assert table.find(needle).tolist() == expected
        if b"\0" not in needle:
            some = [int(table.owners(np.int32(start))), *chance.choices(range(count), k=20)]
            assert table.hold(needle, np.array(some)).tolist() == [needle in strings[it].encode() for it in some]


@pytest.mark.parametrize(("count", "tries"), [(1, 300), (40, 1500), (25_000, 40)])
def test_a_glob_fits_what_fnmatch_says(count, tries):
    chance = random.Random(count)
    strings = ["".join(chance.choices("abé中𠮷", k=chance.randint(0, 7))) for _ in range(count)]
    table = Substrings.of(Strings.of(strings))
    for _ in range(tries):
        signs = [*chance.choices("aabbé中𠮷**??", k=chance.randint(0, 6)), "*"]
        pattern = "".join(chance.sample(signs, len(signs)))
        some = sorted(chance.sample(range(count), min(count, 30)))
        for among in (None, np.array(some)):
            expected = [it for it in (range(count) if among is None else some) if fnmatchcase(strings[it], pattern)]
            assert fitting(table, glob_of(pattern), among).tolist() == expected, pattern


@pytest.mark.parametrize("letters", ["abcd", "абвя"])
def test_every_word_one_slip_away_is_found_and_counted(letters):
    chance = random.Random(8)
    strings = ["".join(chance.choices(letters * 2 + "_1", k=chance.randint(1, 12))) for _ in range(1500)]
    table, words = Substrings.of(Strings.of(strings)), Counter(re.findall(f"[{letters}]+", " ".join(strings)))
    for _ in range(100):
        typed = "".join(chance.choices(letters, k=chance.randint(4, 8)))
        found = {word: count for word, count in near_words(table, typed, 1).items() if OSA.distance(typed, word) == 1}
        assert found == {word: count for word, count in words.items() if OSA.distance(typed, word) == 1}, typed


def test_address_filters_pass_what_a_scan_of_whole_addresses_passes(imported):
    chance = random.Random(7)
    files = {"/".join(word(chance, 2) for _ in range(chance.randint(1, 4))) + ".b" for _ in range(150)}
    index = imported(listing_of(*files))
    addresses = [hit.display_url for hit in everything(index)]
    for _ in range(600):
        field, address = chance.choice(["url", "path", "site"]), chance.choice(addresses)
        start = len("ftp://files.test") if field == "site" else chance.randrange(len(address) - 1)
        signs = list(address[start : start + chance.randint(2, 14)])
        for _ in range(chance.randrange(4) if field != "site" else 0):
            signs[chance.randrange(len(signs))] = chance.choice("**??/b")
        pattern = "".join(signs)
        texts = [it if field == "url" else it.removeprefix("ftp://files.test") for it in addresses]
        if field == "site":
            pattern, expected = "files.test" + pattern, sum(it.startswith(pattern) for it in texts)
        else:
            expected = sum(fnmatchcase(it, f"*{pattern}*") if "*" in pattern else pattern in it for it in texts)
        assert index.search(f'{field}:"{pattern}"', limit=0).total == expected, (field, pattern)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """An index of two listings, and each entry's folder and name."""
    chance, folder = random.Random(5), tmp_path_factory.mktemp("generated")
    folders = ["/".join(word(chance) for _ in range(chance.randint(1, 3))) for _ in range(150)]
    files = {f"{chance.choice(folders)}/{word(chance, 9)}_{word(chance, 9)}.{word(chance, 2)}" for _ in range(12_000)}
    halves = [sorted(path for path in files if (path < "d") == first) for first in (True, False)]
    for number, half in enumerate(halves):
        (folder / f"ls{number}").write_bytes(listing_of(*half).encode())
    paths = {"/".join(path.split("/")[:depth]) for path in files for depth in range(1, 5)}
    with scova.Index(folder / "index") as index:
        index.crawl(folder / "ls0", folder / "ls1", base_url=BASE_URL)
        yield index, [(path[: path.rfind("/") + 1], path.rpartition("/")[2]) for path in paths]


def generated_query(chance):
    """A query, and its test for a folder and a name."""
    a, b, c = word(chance), word(chance), word(chance, 2)
    glob = "".join(chance.choices(["*", "*", "?", "_", ".", a, c, "b"], k=4)).replace("**", "*").replace("**", "*")
    glob = glob if "*" in glob and glob.strip("*?_.") else f"{c}*{a}"
    return chance.choice(
        [
            (a, lambda _, name: a in name),
            (f"{a} {b}", lambda up, name: (a in name and b in up + name) or (b in name and a in up + name)),
            (f"{a} OR {b}", lambda _, name: a in name or b in name),
            (f"{a} NOT {b}", lambda _, name: a in name and b not in name),
            (glob, lambda _, name: fnmatchcase(name, glob)),
            (f"{a} *.{c}", lambda up, name: name.endswith(f".{c}") and a in up + name),
            (f"{a} type:{c}", lambda _, name: name.endswith(f".{c}") and a in name),
            (f"path:{c}/{a}", lambda up, name: f"{c}/{a}" in "/pub/" + up + name),
            (
                f"path:{a}*{b}/",
                lambda up, name: fnmatchcase("/pub/" + up + name + "/" * ("." not in name), f"*{a}*{b}/*"),
            ),
        ]
    )


def test_generated_queries_find_what_a_scan_finds_in_the_same_order(tree):
    index, listed = tree
    chance = random.Random(6)
    for _ in range(200):
        query, test = generated_query(chance)
        expected = sorted(name for folder, name in listed if test(folder, name))
        results = index.search(f"{query} sort:name", limit=20)
        assert (0 if results.relaxed else results.total) == len(expected), query
        assert results.relaxed or [hit.title for hit in results.hits] == expected[:20], query


def test_a_large_source_is_built_in_bounded_tables_and_only_changed_ones_again(tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "CHUNK_ENTRIES", 10)
    monkeypatch.setattr(build, "TABLE_ENTRIES", 30)

    def store(last_size):
        writer = entries.EntryWriter(catalog)
        for chunk in range(7):
            writer.add(Entries.of([(b"%d/" % chunk, [(b"%d" % n, 0, last_size * (chunk == 6), 0) for n in range(10)])]))
        writer.switch(entries.EntryState(base_url=BASE_URL))

    with Catalog(tmp_path, write=True) as catalog:
        store(1)
        first = build.update_names(catalog, tmp_path, [])
        store(2)
        second = build.update_names(catalog, tmp_path, first)
        assert [old == new for old, new in zip(first, second, strict=True)] == [True, True, False]
        assert not set(build.update_names(catalog, tmp_path, second, rebuild=True)) & set(second)

"""Does a saved listing give its entries, however it was made and saved?"""

import bz2
import calendar
import gzip
import lzma
import os
import shutil
from pathlib import Path

import pytest
from support.ftp_index import BASE_URL, everything, listing_of, rows
from support.site import run_scova

import scova
from scova.errors import SourceError, UsageError
from scova.sources.trees.ftp.listings import saved

SAMPLES = Path(__file__).with_name("listings")
CAPTURED = calendar.timegm((2027, 1, 4, 5, 55, 0))
CLEAN = (SAMPLES / "ls-lR.C.utf8.txt").read_bytes()
PASTED = """\
.\\办公软件\\WPS:
08-24-0801:19PM＜DIR＞软件信息
10-17-0806:56PM29420592 wps2007.exe
11-12-0212:00AM975 使用必读.txt
"""
VARIANTS = {
    "gzip": gzip.compress(CLEAN),
    "bzip2": bz2.compress(CLEAN),
    "xz": lzma.compress(CLEAN),
    "byte-order mark": b"\xef\xbb\xbf" + CLEAN,
    "utf-16": CLEAN.decode().replace("\n", "\r\n").encode("utf-16"),
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "cr cr lf": CLEAN.replace(b"\n", b"\r\r\n"),
    "cr": CLEAN.replace(b"\n", b"\r"),
    "no last line end": CLEAN.rstrip(b"\n"),
    "no blank lines": CLEAN.replace(b"\n\n", b"\n"),
    "more blank lines": CLEAN.replace(b"\n", b"\n \n"),
    "indented": b"  " + CLEAN.replace(b"\n", b"\n  "),
    "title": b"Files on our server, January 2027\n\n" + CLEAN,
    "title with a colon": b"Files on our server:\n\n" + CLEAN,
    "made from outside": CLEAN.replace(b".:\n", b"/srv/ftp:\n", 1).replace(b"\n./", b"\n/srv/ftp/"),
    "made from the parent": CLEAN.replace(b".:\n", b"pub:\n", 1).replace(b"\n./", b"\npub/"),
    "no-break spaces": CLEAN.replace(b" ", "\xa0".encode()),
    "colours": CLEAN.replace(b" sub\n", b" \x1b[0m\x1b[01;34msub\x1b[0m\n"),
    "twice": CLEAN + b"\n" + CLEAN,
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Every sample and variant as a source of one index. Gives a function from a name to its hits and status."""
    folder = tmp_path_factory.mktemp("listings")
    files = [Path(shutil.copy(sample, folder)) for sample in SAMPLES.glob("*.txt")]
    for name, data in (VARIANTS | {"pasted utf-8": PASTED.encode(), "pasted gbk": PASTED.encode("gbk")}).items():
        files.append(folder / name)
        files[-1].write_bytes(data)
    for file in files:
        os.utime(file, (CAPTURED, CAPTURED))
    with scova.Index(folder / "index") as index:
        sources = {Path(it.location).name: it for it in index.crawl(*files, base_url=BASE_URL).sources}
        yield lambda name: (everything(index, sources=[sources[name].id]), sources[name])


def as_table(hits):
    kinds = {"folder": "dir"}
    paths = (hit.display_url.removeprefix(BASE_URL).removesuffix("/") for hit in hits)
    sizes = ("" if hit.size is None else hit.size for hit in hits)
    return sorted(
        f"{path}\t{kinds.get(hit.kind, hit.kind)}\t{size}" for path, hit, size in zip(paths, hits, sizes, strict=True)
    )


def expected(name):
    return sorted((SAMPLES / name).with_suffix(".expected.tsv").read_bytes().decode().split("\n")[:-1])


@pytest.mark.parametrize("name", sorted(sample.name for sample in SAMPLES.glob("*.txt")))
def test_a_real_listing_gives_its_expected_rows(library, name):
    hits, status = library(name)
    assert as_table(hits) == expected(name)
    assert status.files["encoding"] == ("GBK" if ".gbk." in name else "UTF-8")
    assert status.skipped == ({"unreadable line": 1} if name.startswith("lftp") else {})


@pytest.mark.parametrize("name", VARIANTS)
def test_a_listing_as_people_save_it_gives_the_clean_rows(library, name):
    assert as_table(library(name)[0]) == expected("ls-lR.C.utf8.txt")


@pytest.mark.parametrize("name", ["pasted utf-8", "pasted gbk"])
def test_a_pasted_listing_that_lost_its_spaces(library, name):
    hits = [hit.to_json() for hit in library(name)[0]]
    assert sorted((hit["display_url"], hit["kind"], hit["size"], hit["modified"]) for hit in hits) == [
        (BASE_URL + "办公软件/WPS/wps2007.exe", "file", 29_420_592, "2008-10-17T18:56:00Z"),
        (BASE_URL + "办公软件/WPS/使用必读.txt", "file", 975, "2002-11-12T00:00:00Z"),
        (BASE_URL + "办公软件/WPS/软件信息/", "folder", None, "2008-08-24T13:19:00Z"),
    ]


@pytest.mark.parametrize("name", ["ls-lR.C.gbk.txt", "ls-lR.zh_CN.gbk.txt", "ncftpls-R.vsftpd.utf8.txt"])
def test_dates_without_a_year_lie_before_the_listing_was_saved(library, name):
    dates = {hit.title: hit.to_json()["modified"][:16] for hit in library(name)[0] if "/dates/" in hit.folder_url}
    assert dates["lastyear.txt"] == "2026-12-15T05:43"
    assert dates["epoch.txt"] == "1970-01-01T00:00"
    assert dates["leap.txt"] == "2024-02-29T00:00"
    assert dates["future.txt"] == "2040-06-01T00:00"


def test_a_backslash_within_a_gbk_letter_does_not_split_a_folder(imported):
    listing = ".\\办公软件\\誠實\\使用说明:\r\n10-17-08  06:56PM     12 中文搜索引擎的报告.doc\r\n".encode("gbk")
    (hit,) = everything(imported(listing))
    assert hit.display_url == BASE_URL + "办公软件/誠實/使用说明/中文搜索引擎的报告.doc"


def test_spaces_after_names_are_dropped_only_if_headers_have_them_too(imported):
    listing = listing_of("a/b.txt")
    assert [path for path, _, _ in rows(imported(listing.replace("\n", "  \n")))] == [b"pub/a", b"pub/a/b.txt"]
    assert [path for path, _, _ in rows(imported(listing.replace("txt", "txt ")))] == [b"pub/a", b"pub/a/b.txt "]


def test_encoding_overrules_the_detector(imported):
    listing = listing_of("目录/学习.txt").encode("gbk")  # also valid UTF-8
    assert imported(listing).status().sources[0].files["encoding"] == "UTF-8"
    index = imported(listing, encoding="gbk")
    assert index.search("学习").hits[0].url == BASE_URL + "%C4%BF%C2%BC/%D1%A7%CF%B0.txt"
    assert index.status().sources[0].files["encoding"] == "gbk"


def test_unreadable_lines_are_logged_by_number_and_no_header_leads_outside(imported):
    entry = "-rw-r--r-- 1 ftp ftp 1 Mar  5  2019"
    index = imported(f".:\n{entry} a\nwhat is this\n{entry} ../b\n\n./../etc:\n{entry} c\n\n./d:\n{entry} e\n")
    assert [path for path, _, _ in rows(index)] == [b"pub/a", b"pub/d/e"]
    assert sorted(entry.detail.partition(":")[0] for entry in index.log()) == ["line 3", "line 4", "line 6", "line 7"]
    assert "4 lines were not understood" in index.status().sources[0].notes[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Dear colleagues,\nthe server moves on Monday.\n", "not an FTP listing: none of its lines"),
        (bytes(range(256)) * 20_000, "not an FTP listing: none of its lines"),
        (b"x" * 3_000_000, "not an FTP listing: it has a line of over"),
        (b"", "not an FTP listing: it lists nothing"),
        (gzip.compress(CLEAN)[:-40], "cut short or damaged"),
    ],
    ids=["prose", "binary", "one line", "empty", "cut gzip"],
)
def test_a_file_that_is_no_listing_is_refused_and_nothing_is_lost(imported, index, data, cause):
    imported(listing_of("kept.txt"))
    with pytest.raises(SourceError, match=cause):
        imported(data)
    assert index.search("kept.txt").total == 1


def test_a_listing_needs_a_base_url_and_a_sensible_encoding(imported, tmp_path):
    refused = run_scova("crawl", SAMPLES / "ls-lR.C.utf8.txt", "--index", tmp_path / "other")
    assert refused.returncode == 2
    assert "--base-url" in refused.stderr
    with pytest.raises(UsageError, match="cannot be in utf-16"):
        imported(CLEAN, encoding="utf-16")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_line_may_straddle_two_reads(tmp_path, monkeypatch, line_end):
    (tmp_path / "listing").write_bytes(CLEAN.replace(b"\n", line_end))
    for size in range(60, 90):
        monkeypatch.setattr(saved, "_BLOCK_BYTES", size)
        assert b"".join(saved.blocks(tmp_path / "listing")) == CLEAN


def test_remove_drops_a_file_or_a_folder_until_the_next_refresh(imported):
    index = imported(listing_of("a/b.txt", "a b/c.txt", "ab.txt", "中/文.txt"))
    for path in ("a", "a%20b/c.txt", "中/文.txt"):
        index.remove(BASE_URL + path)
    assert [path.decode() for path, _, _ in rows(index)] == ["pub/a b", "pub/ab.txt", "pub/中"]
    assert index.crawl().entries == 7

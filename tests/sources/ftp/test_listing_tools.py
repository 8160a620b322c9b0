"""Do the listings of the tools that admins use give the files that were listed?"""

import os
import subprocess
import sys

import pytest
from support.ftp_index import BASE_URL, everything, make_files

PATHS = [
    "2019 report.pdf",
    "run.sh",
    "a b/",
    'a b/it\'s "x".txt',
    "a b/back\\slash",
    "odd:/",
    "odd:/x",
    "课程/",
    "课程/习题",
]
MODIFIED = 1_551_781_200  # 5 March 2019, 10:20 UTC

DIR = """\
D:\\ftp>dir /s
{volume}

{top}

{date}    <DIR>          .
{date}    <DIR>          ..
{date}    <DIR>          {folder}
{date}         {size} setup 2.exe
               1 {sums}

{below}

{date}               975 {folder}.txt
               1 {sums}
"""
ENGLISH = {
    "volume": " Volume in drive D has no label.\n Volume Serial Number is 1A2B-3C4D",
    "header": " Directory of {}",
    "date": "03/05/2019  01:20 PM",
    "size": "1,334,976",
    "sums": "File(s)      1,334,976 bytes",
    "folder": "my docs",
}
CHINESE = {
    "header": " {} 的目录",
    "date": "2019/03/05  13:20",
    "sums": "个文件    975 字节",
    "folder": "办公软件誠實说明",
}
WINDOWS = {
    "us": ("ascii", {}),
    "uk": ("ascii", {"date": "05/03/2019  13:20"}),
    "it": ("ascii", {"header": " Directory di {}", "date": "05/03/2019  13:20", "sums": "File    1.334 byte"}),
    "de": ("ascii", {"header": " Verzeichnis von {}", "date": "05.03.2019  13:20", "size": "1.334.976"}),
    "fr": ("cp850", {"header": " Répertoire de {}", "date": "05/03/2019  13:20", "size": "1\xa0334\xa0976"}),
    "zh": ("gbk", CHINESE),
    "zh weekday": ("utf-16", CHINESE | {"date": "2019/03/05 周二  13:20"}),
    "tw": ("utf-8", CHINESE | {"header": " {} 的目錄", "date": "2019/03/05  下午 01:20"}),
}


def shown(index):
    return {hit.display_url.removeprefix(BASE_URL): hit for hit in everything(index)}


@pytest.mark.skipif(sys.platform != "linux", reason="these are the options of GNU's tools")
@pytest.mark.parametrize(
    "command",
    [
        "ls -alFR",
        "ls -lRish",
        "ls -lRb",
        "ls -lRQ",
        "ls -lRF --quoting-style=shell-escape",  # as a terminal shows it
        "ls -lR --time-style=iso",
        "ls -lR --time-style=+%FT%T%z",
        "cd ..; ls -lR ./pub",
        "echo Our files:; ls -lR $PWD",
        "echo Our files:; ls -lR | tail -n +2",
        "ls -ld $PWD/*; ls -lR $PWD/*/",
        "find . -ls",
        "find $PWD -ls",
        "find . -ls | sed 's/$/  /'",
        "find . -ls | sed 's/ /\\xc2\\xa0/g'",
        "find $PWD -depth -mindepth 1 -ls",
        "tar cf - . | tar tvf -",
    ],
)
def test_a_unix_tool(imported, tmp_path, command):
    root = tmp_path / "pub"
    make_files(root, *PATHS)
    (root / "run.sh").chmod(0o755)
    for path in PATHS:
        os.utime(root / path, (MODIFIED, MODIFIED))
    environment = os.environ | {"LC_ALL": "C", "TZ": "UTC"}
    listing = subprocess.run(command, shell=True, cwd=root, env=environment, capture_output=True, check=True).stdout
    index = imported(listing, encoding="utf-8")
    expected = {path: (None if path.endswith("/") else len(path.encode()), MODIFIED // 86400) for path in PATHS}
    assert {path: (hit.size, hit.modified // 86400) for path, hit in shown(index).items()} == expected
    assert not list(index.log())


@pytest.mark.parametrize("language", WINDOWS)
def test_dir_in_each_language(imported, language):
    codec, words = WINDOWS[language][0], ENGLISH | WINDOWS[language][1]
    folder, header = words["folder"], words["header"].format
    text = DIR.format(**words, top=header("D:\\ftp"), below=header(f"D:\\ftp\\{folder}"))
    index = imported(text.replace("\n", "\r\n").encode(codec))
    hits = shown(index)
    sizes = {path: hit.size for path, hit in hits.items()}
    assert sizes == {f"{folder}/": None, "setup 2.exe": 1_334_976, f"{folder}/{folder}.txt": 975}
    assert {hit.modified for hit in hits.values()} == {MODIFIED + 3 * 3600}
    assert [entry.detail for entry in index.log()] == ["line 1: D:\\ftp>dir /s"]


def test_one_date_settles_the_order_of_all_and_a_guess_is_told(imported):
    line = "05/03/2019  10:20 AM    1 a.txt\n"
    index = imported(line)
    assert shown(index)["a.txt"].to_json()["modified"] == "2019-05-03T10:20:00Z"
    assert "the month is taken to come first" in index.status().sources[0].notes[0]
    index = imported(line + "25/03/2019  10:20 AM    1 b.txt\n")
    assert (shown(index)["a.txt"].modified, index.status().sources[0].notes) == (MODIFIED, [])


@pytest.mark.parametrize("name", ["'a b'", '"a"', "a\\ b", "a\\101", "a*"])
def test_a_name_that_only_looks_quoted_stays_whole(imported, name):
    listing = "".join(f"-rwxr-xr-x 1 ftp ftp 1 Mar  5  2019 {it}\n" for it in (name, "bare space"))
    assert set(shown(imported(listing))) == {name, "bare space"}


def test_an_escape_leads_nowhere_else(imported):
    names = ["./a", "./\\056\\056/b", "./c\\000d", "./e\\000/f"]
    index = imported("".join(f"1 4 -rw-r--r-- 1 ftp ftp 1 Mar  5  2019 {name}\n" for name in names))
    assert (list(shown(index)), len(list(index.log()))) == (["a"], 3)

"""What do the sdb: procedures give, from Python and from the command?"""

import os
import subprocess
import sys

import pytest
from support.scheme import cases
from support.site import BASE_URL, run_scova, scova_command

from scova.scheme.failures import SchemeError
from scova.scheme.runtime import Limits

PRELUDE = """
(define (each f result) (map f (sdb:hits result)))
(define (names result) (each (lambda (hit) (string->symbol (substring (sdb:url-str hit) 18 19))) result))
"""
SEARCHES = r"""
(each sdb:element-ids (sdb:and (search "html" (search "head" (search "title"))) (sdb:select "meta"))) ==> ((1 2 3))
(each sdb:element-ids (search "head" (search "title") (search "meta"))) ==> ((2 3 4) (2 3 5))
(each sdb:inner-text (search 'H2 "UEDA")) ==> ("Ueda")
(each sdb:title (sdb:search "html" (sdb:search "h1") (sdb:search "title" "Ueda"))) ==> ("Ueda's tea")
(each (lambda (h) (list (sdb:attribute h "SRC") (sdb:attribute h 'alt) (sdb:attributes h))) (search "img"))
  ==> (("x.png" #f (("src" . "x.png"))))
(each (lambda (hit) (sdb:tag (sdb:element hit 1))) (search "h2" (search "*"))) ==> ("b")
(names (sdb:query "tea")) ==> (c b)
(names (sdb:without (sdb:query "tea") (search "h1"))) ==> (c)
(names (sdb:without (search "html") (search "title"))) ==> (d)
(each sdb:inner-text (sdb:and (search "h2") (sdb:query "oolong"))) ==> ("Oolong")
(each sdb:tag (sdb:or (search "h2" "ueda") (search "h1") (sdb:select "h1, img"))) ==> ("h1" "h2" "img")
(list (sdb:count (sdb:query "tea coffee")) (sdb:count (sdb:query "")) (sdb:count (search "video"))) ==> (0 0 0)
(equal? (sdb:hits (search "h1")) (sdb:hits (sdb:select "body > h1"))) ==> #t
(list (sdb:result? (search "p")) (sdb:hit? (car (sdb:hits (search "p") 1))) (sdb:hits (search "p") 0)) ==> (#t #t ())
(guard (e (#t (error-object-message e))) (sdb:select "p >"))
  ==> "sdb:select: > needs a selector on its right (at column 3 of the string)"
"""


@pytest.fixture(scope="module")
def index(module_site):
    module_site.page("a", "<html><head><title></title><meta><meta></head>")
    module_site.page("b", "<title>Ueda's tea</title><h1>Top</h1><h2>Ue<b>da</b></h2><p>Ueda again<img src=x.png>")
    module_site.page("c", "<title>Tea</title><h2>Oolong</h2><p>Tea, tea and more tea.")
    module_site.page("d", "<ul>" + "<li>item" * 100)
    return module_site.crawl()


@pytest.mark.parametrize(("program", "expected"), cases(SEARCHES))
def test_search_gives_its_hits(index, program, expected):
    assert index.scheme(PRELUDE + program).value == expected


def test_iterating_prints_each_hit_up_to_the_limit(index):
    program = '(sdb:iterate (search "h2") (lambda (hit) (display (sdb:url-str hit)) (newline)) 1)'
    assert index.scheme(program).to_json() | {"took_ms": 0} == {
        "output": f"{BASE_URL}b.html\n",
        "value": None,
        "took_ms": 0,
    }


def test_combinations_are_counted_exactly_and_made_lazily(index):
    twelve = '(define r (apply search "ul" (make-list 12 (search "li"))))'
    assert index.scheme(f'{twelve} (sdb:count (search "body" r))').value == str(100**12)
    assert index.scheme(f"{twelve} (map last (map sdb:element-ids (sdb:hits r 3)))").value == "(5 6 7)"


def test_a_query_gives_every_page_in_the_order_of_its_hits(site):
    for number in range(25):
        site.page(f"p{number}", f"<p>{'tea ' * (number + 1)} and {'other words ' * 20}")
    index = site.crawl()
    printed = index.scheme('(sdb:iterate (sdb:query "tea") (lambda (h) (display (sdb:url-str h)) (newline)))').output
    assert printed.split() == [hit.url for hit in index.search("tea", limit=25).hits]


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ('(search "div.note")', "sdb:select takes a selector"),
        ('(search "p" 5)', "expected a string or a search result, got 5"),
        ('(sdb:url-str (search "p"))', "expected a hit, got #<search result>"),
        ('(sdb:query "size:>lots")', "column"),
        ('(sdb:hits (apply search "ul" (make-list 5 (search "li"))))', "memory limit"),
        ('(sdb:iterate (apply search "ul" (make-list 5 (search "li"))) values)', "step limit"),
        ('(do ((r (search "p") (search "p" r r))) (#f))', "elements in one hit"),
        ('(do ((r (search "p") (search "p" r))) (#f))', "searches one inside another"),
        ('(do ((all (list) (cons (sdb:select "ul li") all))) (#f))', "memory limit"),
    ],
)
def test_a_wrong_or_boundless_search_is_an_error(index, program, message):
    with pytest.raises(SchemeError, match=message):
        index.scheme(program, limits=Limits(steps=20_000, memory_bytes=100_000))


def test_the_command_runs_a_file_as_an_editor_saves_it_and_then_an_expression(index, module_site, tmp_path):
    file = tmp_path / "my audit é.scm"
    file.write_bytes('\ufeff; title\r\n\r\n(define r (search "h2"))\r\n(display "茶\\x1b;")\r\n42'.encode())
    finished = module_site.run("scheme", file, "-e", "(sdb:count r)")
    assert (finished.returncode, finished.stdout) == (0, "茶\ufffd\n2\n")


def test_the_command_shows_where_a_program_failed(tmp_path):
    (tmp_path / "bad.scm").write_text('(display "so far")\n(list 1 (car 0))\n')
    finished = run_scova("scheme", "bad.scm", cwd=tmp_path)
    assert (finished.returncode, finished.stdout) == (2, "so far")
    assert finished.stderr.splitlines() == [
        "error: bad.scm: line 2, column 9: car: expected a pair, got 0",
        "  (list 1 (car 0))",
        "          ^",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.scm"], "cannot read missing.scm"),
        (["latin.scm"], "latin.scm is not UTF-8"),
        (["-e", '(sdb:count (search "p"))'], "index"),
        (["--seconds", "0.05", "-e", "(do () (#f))"], "time limit of 0.05 seconds"),
        (["--memory", "1", "-e", "(iota 100000)"], "memory limit of 1 MB"),
    ],
)
def test_the_command_names_what_went_wrong(tmp_path, arguments, message):
    (tmp_path / "latin.scm").write_bytes('(display "é")'.encode("latin-1"))
    finished = run_scova("scheme", *arguments, cwd=tmp_path)
    assert finished.returncode == 2
    assert message in finished.stderr


def test_a_piped_repl_goes_on_after_an_error(index, module_site):
    finished = module_site.run("scheme", input='(define (n tag)\n  (sdb:count (search tag)))\n(n 1)\n(n "li")\nx\n"s"')
    assert (finished.returncode, finished.stdout) == (2, '100\n"s"\n')
    assert "(sdb:count (search tag))" in finished.stderr
    assert "line 5, column 1: x is not defined" in finished.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_repl_recalls_lines_from_an_earlier_run(index):
    def type_in(keys, awaited):
        keyboard, terminal = os.openpty()
        command = scova_command("scheme", "--index", index.folder)
        with subprocess.Popen(command, stdin=terminal, stdout=terminal, env=os.environ | {"TERM": "xterm"}) as repl:
            os.close(terminal)
            for ending, reply in ((b"scova> ", keys), (awaited, b""), (b"scova> ", b"\x04")):
                shown = b""
                while not shown.endswith(ending):
                    shown += os.read(keyboard, 1)
                os.write(keyboard, reply)
        os.close(keyboard)
        return repl.returncode

    up_arrow = b"\x1b[A"
    assert type_in(b"(* 111 111)\n", b"12321") == 0
    assert type_in(up_arrow + b"\n", b"12321") == 0

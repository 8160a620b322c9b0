"""Does a program that goes wrong, or too far, end in an error that says where and why?"""

import itertools
import random
import re

import pytest
from support.scheme import failure, outcome, value

from scova.scheme.failures import LimitError, SchemeError
from scova.scheme.interpreter import FORMS, STANDARD

RING = "(define ring (list 1 2)) (set-cdr! (cdr ring) ring)"
# Sixty pairs that unfold into 2**60.
BOMB = "(define bomb (do ((i 0 (+ i 1)) (x '() (cons x x))) ((= i 60) x)))"


@pytest.mark.parametrize(
    ("program", "line", "column", "message"),
    [
        ("(define x 1)\n  (+ x missing)", 2, 8, "missing is not defined"),
        ("(define (f x)\n  (car x))\n(f 5)", 2, 3, "car: expected a pair, got 5"),
        ("(+ 1\r\n   (* 2 #t))", 2, 4, "*: expected a number, got #t"),
        ("(define (f a b) a)\n(f 1)", 2, 1, "f: expected 2 arguments, got 1"),
        ("(list (cons 1))", 1, 7, "cons: expected 2 arguments, got 1"),
        ("\n (5 1)", 2, 2, "expected a procedure to call, got 5"),
        ('(list (error "too hot:" 100 "C"))', 1, 7, 'too hot: 100 "C"'),
        ("(list (raise 'up))", 1, 7, "nothing caught the raised value up"),
        ("(list (map car '(1)))", 1, 7, "car: expected a pair, got 1"),
        ("(vector-ref #(1) -1)", 1, 1, "vector-ref: the length is 1, so there is no index -1"),
        ('(string-set! "fixed" 0 #\\a)', 1, 1, "expected a string made by make-string or string-copy"),
        ("(parameterize ((current-output-port 5)) (newline))", 1, 1, "expected a port, got 5"),
        ("(set! nothing 1)", 1, 7, "nothing is not defined"),
        ("(letrec ((a b) (b 1)) a)", 1, 13, "b is used before it has a value"),
        ("(list (let ((x)) x))", 1, 7, "should look like (let ((name value)...) body...)"),
        ("(lambda (a a) a)", 1, 12, "a is bound twice"),
        ("(if (define x 1) 2)", 1, 5, "a definition belongs at the top level or in a body"),
        ("(map if '(1))", 1, 6, "if is syntax"),
        ("(list 1, 2)", 1, 8, "a comma belongs inside a quasiquote"),
        ("(define-syntax m (syntax-rules () ((_ a) a)))\n (m)", 2, 2, "no rule of the macro m"),
        ("(define-syntax m (syntax-rules () ((_) (car 0))))\n (m)", 2, 2, "car: expected a pair"),
        ("(define k (call/cc values))\n(k 1)", 2, 1, "can only leave"),
        ("(display 1)\n(define (f)\n  (g 1)", 2, 1, "this ( is never closed"),
        ('(display "tea)', 1, 10, 'this " is never closed'),
        ("(f))", 1, 4, "this ) closes nothing"),
        ("(let ([a 1)) a)", 1, 11, "expected ] here"),
        ("(display “tea”)", 1, 10, "straight quotes"),
        (r'"C:\docs"', 1, 1, r"\d is not an escape"),
    ],
)
def test_an_error_names_its_place_and_cause(program, line, column, message):
    error = failure(program)
    assert (error.line, error.column) == (line, column)
    assert str(error).startswith(f"line {line}, column {column}: ")
    assert message in str(error)


def test_what_was_printed_before_an_error_is_kept():
    assert failure('(display "so far") (car 0)').output == "so far"


@pytest.mark.parametrize(
    ("program", "limits", "named"),
    [
        ("(let loop () (loop))", {"steps": 10_000}, "step limit"),
        ("(let loop () (loop))", {"seconds": 0.02}, "time limit"),
        ("(let loop () (guard (e (#t (loop))) (loop)))", {"steps": 10_000}, "step limit"),
        ("(define (f) (+ 1 (f))) (f)", {"depth": 1000}, "depth limit"),
        ("(define (f x) (map f (list x))) (f 1)", {"depth": 1000}, "depth limit"),
        (f"{RING} (memq 3 ring)", {"steps": 10_000}, "step limit"),
        (f"{RING} (for-each + ring ring)", {"steps": 10_000}, "step limit"),
        (f"{RING} (list-tail ring (expt 10 30))", {"steps": 10_000}, "step limit"),
        (f"{BOMB} (display bomb)", {"output_characters": 1000}, "output limit"),
        (f"{BOMB} bomb", {"output_characters": 1000}, "output limit"),
        (f"{BOMB} (write bomb (open-output-string))", {"memory_bytes": 50_000}, "memory limit"),
        (f"{BOMB} (hash-table-set! (make-hash-table) bomb 1)", {"memory_bytes": 10**6}, "memory limit"),
        ('(let loop () (display "tea") (loop))', {"output_characters": 1000}, "output limit"),
        ("(let loop ((all '())) (loop (cons 1 all)))", {"memory_bytes": 10**6}, "memory limit"),
        ("(let loop ((f #f)) (loop (lambda () f)))", {"memory_bytes": 10**6}, "memory limit"),
        ("(map (lambda (i) (make-vector 1000)) (iota 1000))", {"memory_bytes": 10**6}, "memory limit"),
        ("(do ((t (make-hash-table)) (i 0 (+ i 1))) (#f) (hash-table-set! t i i))", {"memory_bytes": 10**6}, "memory"),
        ("(define p (open-output-string)) (do () (#f) (display 12 p))", {"memory_bytes": 10**5}, "memory limit"),
        ('(let loop ((s "x")) (loop (string-append s s)))', {"memory_bytes": 10**6}, "memory limit"),
        ("(make-vector (expt 10 12))", {}, "memory limit"),
        ("(make-string (expt 10 30))", {}, "memory limit"),
        ("(iota (expt 10 9))", {}, "memory limit"),
        ('(let ((s (make-string 100000))) (string-replace s "" s))', {}, "memory limit"),
        ("(apply string-append (make-list 100000 (make-string 100000)))", {}, "memory limit"),
        ("(let loop ((n 3)) (loop (* n n)))", {}, "number size limit"),
        ("(let loop ((n 2/3)) (loop (* n n)))", {}, "number size limit"),
        ("(expt 9 (expt 9 9))", {}, "number size limit"),
        ("#e1e999999999", {}, "number size limit"),
        ("(string->number (make-string 100000 #\\9))", {}, "number size limit"),
        pytest.param("(" * 10_000, {}, "nesting limit", id="brackets"),
        pytest.param(" " * 2_000_000, {}, "length limit", id="length"),
        ("(define-syntax m (syntax-rules () ((_) (list (m))))) (m)", {}, "nesting limit"),
        ("(define-syntax m (syntax-rules () ((_ a ...) (m a ... a ...)))) (m 1)", {"steps": 50_000}, "step limit"),
        ("(define-syntax m (syntax-rules () ((_) (m)))) (m)", {}, "expansion limit"),
    ],
)
def test_passing_a_bound_is_an_error_that_names_it(program, limits, named):
    error = failure(program, **limits)
    assert isinstance(error, LimitError)
    assert named in str(error)
    assert error.line == 1


def test_a_program_cannot_catch_a_limit():
    assert "memory limit" in str(failure("(guard (e (#t 'caught)) (make-vector (expt 10 12)))"))


def test_garbage_does_not_count_as_memory():
    assert value("(do ((i 0 (+ i 1))) ((= i 500) 'done) (make-vector 10000))", memory_bytes=10**6) == "done"


def test_output_stops_at_its_limit():
    assert failure('(display "green") (display " tea")', output_characters=7).output == "green t"


def test_a_huge_value_is_shortened_in_a_message():
    assert len(str(failure(f"{BOMB} (+ 1 bomb)"))) < 300
    assert "expected a list" in str(failure(f"{RING} (length ring)"))


def test_deep_data_is_compared_hashed_and_printed_without_recursion():
    nest = "(define (nest) (do ((i 0 (+ i 1)) (x '() (list x))) ((= i 20000) x))) (define t (make-hash-table))"
    result = outcome(
        f"{nest} (write (nest)) (hash-table-set! t (nest) 1) (list (equal? (nest) (nest)) (hash-table-ref t (nest)))"
    )
    assert (result.output, result.value) == ("(" * 20001 + ")" * 20001, "(#t 1)")


@pytest.mark.parametrize("name", ["open-input-file", "load", "include", "eval", "read", "exit", "system", "__import__"])
def test_nothing_reaches_outside_the_program(name):
    assert f"{name} is not defined" in str(failure(f'({name} "x")'))


def test_programs_share_nothing():
    outcome("(set! car cdr) (define mine 1) (define-syntax if (syntax-rules ()))")
    assert value("(if #t (car '(1)))") == "1"
    assert "not defined" in str(failure("mine"))


ODD_VALUES = [
    *("0", "-1", "2", "1/2", "-.5", "+inf.0", "+nan.0", "(expt 10 400)", "#t", "#f", "'a", "#\\a", '""', '"ab"'),
    *("'()", "(list 1 2)", "'(1 . 2)", "(list (list 1))", "(vector 1 2)", "(make-string 2)", "(make-hash-table)"),
    *("car", "list", "(lambda all #f)", "(open-output-string)", "(delay 1)", "(values)", "(if #f #f)", "ring"),
]


@pytest.mark.parametrize("part", range(4))
def test_no_procedure_fails_in_python_whatever_it_is_given(part):
    chance = random.Random(part)
    for name in sorted(STANDARD)[part::4]:
        builtin = STANDARD[name]
        counts = range(builtin.least, min(builtin.most or 3, builtin.least + 2) + 1)
        calls = [f"(try ({name} {' '.join(chance.choices(ODD_VALUES, k=n))}))" for n in counts for _ in range(12)]
        prelude = "(define-syntax try (syntax-rules () ((_ call) (guard (e (#t 0)) call))))"
        for batch in (calls[start : start + 6] for start in range(0, len(calls), 6)):
            try:
                outcome(f"{RING} {prelude} {' '.join(batch)} 0", steps=5_000, output_characters=500)
            except SchemeError as error:
                assert isinstance(error, LimitError)


def test_no_special_form_fails_in_python_whatever_its_shape():
    chance = random.Random(1)
    words = [*FORMS.by_name, "a", "a", "b", "1", '"s"', "else", "=>", "...", "_", "syntax-rules", "()", "#(a)"]

    def tree(depth):
        if depth == 0 or chance.random() < 0.4:
            return chance.choice(words)
        items = [tree(depth - 1) for _ in range(chance.randint(1, 3))]
        return f"({' '.join(items)}{' . a' if chance.random() < 0.05 else ''})"

    ran = 0
    for keyword, _ in itertools.product(FORMS.by_name, range(100)):
        try:
            outcome(f"(define a 1) ({keyword} {' '.join(tree(3) for _ in range(chance.randint(0, 4)))})", steps=5_000)
            ran += 1
        except SchemeError as error:
            assert re.match(r"line 1, column \d+: ", str(error))
    assert ran > 100

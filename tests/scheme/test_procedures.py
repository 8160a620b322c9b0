"""Do the standard procedures give what R7RS and the SRFIs say?"""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.scheme import cases, outcome, value

NUMBERS = r"""
(list (+) (*) (- 5) (/ 2) (+ 1 2.5) (/ 6 3) (/ 1 3) (+ 1/3 2/3) (* 2 1/4) (- 10 1 2))
  ==> (0 1 -5 1/2 3.5 2 1/3 1 1/2 7)
(list (/ 1. 0.) (/ -1 0.) (/ 0. 0.) (* 1. (expt 10 400))) ==> (+inf.0 -inf.0 +nan.0 +inf.0)
(list (< 1 2 3) (< 1 3 2) (= 1 1.0 2/2) (>= 2 2 1) (eqv? 1 1.0) (eqv? 0.0 -0.0) (equal? 1 #t))
  ==> (#t #f #t #t #f #f #f)
(list (quotient -7 2) (remainder -7 2) (modulo -7 2) (modulo 7 -2) (remainder 7. -2)) ==> (-3 -1 1 -1 1.0)
(call-with-values (lambda () (truncate/ -7 2)) list) ==> (-3 -1)
(list (round 2.5) (round 7/2) (floor -1.5) (ceiling 1/3) (truncate -1.7) (round +inf.0))
  ==> (2.0 4 -2.0 1 -1.0 +inf.0)
(list (ceiling -.5) (expt -2. 10001) (expt -2. 10000) (max 1 +nan.0) 1e-7) ==> (-0.0 -inf.0 +inf.0 +nan.0 1e-7)
(list (expt 2 100) (expt 2 -2) (expt 4 .5) (expt 0 0) (expt -1 1001))
  ==> (1267650600228229401496703205376 1/4 2.0 1 -1)
(list (sqrt 16) (sqrt 1/4) (sqrt 2.25) (square 3) (exp 0) (log 1) (log 8 2) (atan 0 1))
  ==> (4 1/2 1.5 9 1.0 0.0 3.0 0.0)
(list (gcd 12 -18) (lcm 4 6) (gcd) (abs -1/2) (min 1 2.) (max 1 2) (numerator 6/4) (denominator .5))
  ==> (6 12 0 1/2 1.0 2 3 2.0)
(list (exact 2.0) (exact .25) (inexact 1/4) (integer? 2.0) (rational? +inf.0) (number? #t) (exact? 1/2) (nan? +nan.0))
  ==> (2 1/4 0.25 #t #f #f #t #t)
(list (odd? -3) (even? 0) (zero? 0.) (positive? -1) (negative? -1/2)) ==> (#t #t #t #f #t)
(list (number->string 255 16) (string->number "ff" 16) (string->number "1e3")
  (string->number "1_0") #x-10 #e1.5 #i1/2)
  ==> ("ff" 255 1000.0 #f -16 3/2 0.5)
(string-length (number->string (expt 10 5000))) ==> 5001
"""

LISTS = r"""
(list (cadr '(1 2)) (cddr '(1 2)) (caddar '((1 2 3))) (third '(1 2 3)) (last '(1 2))) ==> (2 () 3 3 2)
(list (append) (append '(1) '(2) 3) (reverse '(1 2)) (list-tail '(1 2) 1) (take '(1 2 3) 2) (cons* 1 2 '(3)))
  ==> (() (1 2 . 3) (2 1) (2) (1 2) (1 2 3))
(list (iota 3) (iota 3 1) (iota 2 0 1/2) (make-list 2 'a) (list-ref '(a b) 1)) ==> ((0 1 2) (1 2 3) (0 1/2) (a a) b)
(define a (list 1 2)) (define b (list-copy a)) (list-set! a 0 'x) (set-cdr! b 3) (list a b) ==> ((x 2) (1 . 3))
(list (memq 'b '(a b)) (member '(1) '(0 (1))) (memv 9 '(1)) (member 2. '(1 2) =)) ==> ((b) ((1)) #f (2))
(list (assq 'b '((a 1) (b 2))) (assoc "k" '(("k" . 1))) (assoc 9 '()) (assoc 2. '((2 x)) =))
  ==> ((b 2) ("k" . 1) #f (2 x))
(list (map + '(1 2 3) '(10 20)) (apply + 1 2 '(3)) (append-map list '(1 2) '(a b))) ==> ((11 22) 6 (1 a 2 b))
(list (filter odd? '(1 2 3)) (remove odd? '(1 2 3)) (count odd? '(1 2 3)) (filter-map (lambda (x)
  (and (odd? x) (- x)))
  '(1 2))) ==> ((1 3) (2) 2 (-1))
(call-with-values (lambda () (partition odd? '(1 2 3))) list) ==> ((1 3) (2))
(list (fold cons '() '(1 2)) (fold-left list 0 '(1 2)) (fold-right cons '() '(1 2)) (reduce max 0 '(1 5 2)))
  ==> ((2 1) ((0 1) 2) (1 2) 5)
(list (find even? '(1 2)) (any even? '(1)) (every - '(1 2)) (every even? '()) (list-index even? '(1 2)))
  ==> (2 #f -2 #t 1)
(list (delete 2 '(1 2 3) <) (delete-duplicates '("a" "b" "A") string-ci=?) (count < '(1 2) '(2 1)))
  ==> ((1 2) ("a" "b") 1)
(list (string-index "a/b/c" #\/ 2) (string-index "1a2" char-numeric? 1)) ==> (3 2)
(list (delete "a" '("a" b)) (delete-duplicates '(1 (2) 1 (2) 1. #t))) ==> ((b) (1 (2) 1.0 #t))
(list (sort '(3 1 2) <) (list-sort > '(1 2)) (vector-sort < #(2 1)) (sort '() <)) ==> ((1 2 3) (2 1) #(1 2) ())
(define v (vector 2 1)) (define l (list 2 1)) (sort! v <) (sort! l <) (list v l) ==> (#(1 2) (1 2))
(define (ring) (let ((r (list 1 2))) (set-cdr! (cdr r) r) r))
  (list (list? (ring)) (equal? (ring) (ring)) (map + (ring) '(10 20 30))) ==> (#f #t (11 22 31))
(list (equal? '(1 #(2 "x")) (list 1 (vector 2 (string #\x)))) (eq? (list 1) (list 1)) (eq? 'a 'a) (eq? '() '()))
  ==> (#t #f #t #t)
(define r (list 1 2 3)) (define v (vector r 0)) (set-cdr! (cddr r) (cdr r)) (vector-set! v 1 v) (define s '(x))
  (list v s s) ==> (#0=#((1 . #1=(2 3 . #1#)) #0#) (x) (x))
"""

TEXT = r"""
(list (string-length "茶é") (string-ref "tea" 1) (substring "green" 1 3) (string-append "a" "b")) ==> (2 #\e "re" "ab")
(list (string->list "ab") (list->string '(#\a)) (string->symbol "a b") (symbol->string 'x))
  ==> ((#\a #\b) "a" |a b| "x")
(list (string<? "a" "b" "c") (string=? "a" "A") (string-ci=? "Straße" "STRASSE") (char-ci=? #\a #\A))
  ==> (#t #f #t #t)
(list (string-upcase "é") (char-upcase #\ß) (char->integer #\A) (integer->char 955) (digit-value #\7)
  (digit-value #\x))
  ==> ("É" #\ß 65 #\λ 7 #f)
(list (char-alphabetic? #\茶) (char-numeric? #\a) (char-whitespace? #\tab) #\space #\x0 #\()
  ==> (#t #f #t #\space #\null #\()
(define s (make-string 4 #\-)) (string-set! s 0 #\a) (string-copy! s 2 "xy") (string-fill! s #\! 3)
  (list s (string? s) (string-length s)) ==> ("a-x!" #t 4)
(list (string-split "a,b,,c" #\,) (string-split " a  b ") (string-join '("a" "b") ", ") (string-trim " a "))
  ==> (("a" "b" "" "c") ("a" "b") "a, b" "a")
(list (string-contains "green tea" "tea") (string-contains "a" "b") (string-index "ab1" char-numeric?)
  (string-prefix? "gr" "green") (string-suffix? "x" "green") (string-replace "a-b-c" "-" "+"))
  ==> (6 #f 2 #t #f "a+b+c")
(list (string-pad "42" 4) (string-pad "12345" 3) (string-pad-right "ab" 3 #\.) (string-map char-upcase "ab"))
  ==> ("  42" "345" "ab." "AB")
(list "q\"\\\n\x1b;" (string->vector "ab") (vector->string #(#\a))) ==> ("q\"\\\n\x1b;" #(#\a #\b) "a")
(list (call-with-output-string (lambda (port) (write "a" port) (write-char #\b port)))
  (with-output-to-string (lambda () (display 1) (newline)))) ==> ("\"a\"b" "1\n")
"""

COLLECTIONS = r"""
(define v (make-vector 4 0)) (vector-set! v 0 'a) (vector-fill! v 7 2) (vector-copy! v 1 #(x y) 1) v ==> #(a y 7 7)
(list (vector->list #(1 2 3) 1) (list->vector '(1)) (vector-map + #(1 2) #(3 4 5)) (vector-append #(1) #(2))
  (vector-copy #(1 2 3) 1 2) (vector-length #())) ==> ((2 3) #(1) #(4 6) #(1 2) #(2) 0)
(define t (make-hash-table)) (for-each (lambda (k) (hash-table-update!/default t k (lambda (n) (+ n 1)) 0))
  (list "a" 'a (string #\a) '(1 2) (list 1 2) 1 1. #t)) (hash-table->alist t)
  ==> (("a" . 2) (a . 1) ((1 2) . 2) (1 . 1) (1.0 . 1) (#t . 1))
(define t (alist->hash-table '((a . 1) (b . 2) (a . 3)))) (hash-table-delete! t 'b)
  (hash-table-update! t 'c - (lambda () 4))
  (list (hash-table-keys t) (hash-table-values t) (hash-table-ref t 'b (lambda () 'none)) (hash-table-exists? t 'a)
  (hash-table-size t) (hash-table-fold t (lambda (k v sum) (+ v sum)) 0)) ==> ((a c) (1 -4) none #t 2 -3)
(define t (make-hash-table eqv?)) (hash-table-set! t (list 1) 'x) (hash-table-ref/default t (list 1) 'other) ==> other
(define t (alist->hash-table '((a . 1) (b . 2)))) (hash-table-walk t (lambda (k v) (hash-table-delete! t k)))
  (hash-table-size t) ==> 0
"""


@pytest.mark.parametrize(("program", "expected"), cases(NUMBERS + LISTS + TEXT + COLLECTIONS))
def test_procedure_gives_its_value(program, expected):
    assert value(program) == expected


def test_display_is_for_people_and_write_for_the_reader():
    result = outcome(r"""(display '("a b" #\c 1.5)) (newline) (write '("a b" #\c)) (write-string "!")""")
    assert (result.output, result.value) == ('(a b c 1.5)\n("a b" #\\c)!', None)


@given(st.lists(st.integers(0, 5), max_size=40))
def test_sort_is_stable(keys):
    pairs = [(key, place) for place, key in enumerate(keys)]

    def written(items):
        return "(" + " ".join(f"({key} {place})" for key, place in items) + ")"

    assert value(f"(sort '{written(pairs)} (lambda (a b) (< (car a) (car b))))") == written(sorted(pairs))

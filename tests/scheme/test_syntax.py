"""Do the special forms mean what R7RS says?"""

import pytest
from support.scheme import cases, outcome, value

BINDING = r"""
(define (make-counter) (let ((n 0)) (lambda () (set! n (+ n 1)) n)))
  (define a (make-counter)) (define b (make-counter)) (a) (a) (list (a) (b)) ==> (3 1)
((lambda (a . rest) (list a rest)) 1 2 3) ==> (1 (2 3))
((lambda all all)) ==> ()
(define (f . all) all) (f 1 2) ==> (1 2)
(let ((x 1)) (let ((x 2) (y x)) (list x y))) ==> (2 1)
(let ((x 1)) (let* ((x 2) (y x) (x 5)) (list x y))) ==> (5 2)
(letrec ((e? (lambda (n) (or (= n 0) (o? (- n 1))))) (o? (lambda (n) (and (> n 0) (e? (- n 1)))))) (e? 101)) ==> #f
(letrec* ((a 1) (b (+ a 1))) b) ==> 2
(let loop ((i 0) (seen '())) (if (= i 3) seen (loop (+ i 1) (cons i seen)))) ==> (2 1 0)
(define loop 7) (let loop ((i loop)) i) ==> 7
(define (f) (define (g) (h)) (define (h) 'late) (g)) (f) ==> late
(define (f) (begin (define a 1) (define b 2)) (+ a b)) (f) ==> 3
(let-values (((q r) (floor/ 7 2)) ((a . b) (values 1 2 3))) (list q r a b)) ==> (3 1 1 (2 3))
(let ((a 'outer)) (let-values (((a) 1) ((b) a)) b)) ==> outer
(let*-values (((a b) (values 1 2)) ((c) (+ a b))) c) ==> 3
(define-values (a b . c) (values 1 2)) (list a b c) ==> (1 2 ())
(do ((v (make-vector 3)) (i 0 (+ i 1))) ((= i 3) v) (vector-set! v i (* i i))) ==> #(0 1 4)
(map (lambda (f) (f)) (do ((i 0 (+ i 1)) (fs '() (cons (lambda () i) fs))) ((= i 3) fs))) ==> (2 1 0)
(define f (case-lambda ((a) 'one) ((a b) 'two) (all 'many))) (list (f 1) (f 1 2) (f)) ==> (one two many)
(define p (make-parameter 1 (lambda (x) (* x 10)))) (list (p) (parameterize ((p 2)) (p)) (p)) ==> (10 20 10)
(define (f) (length '(1))) (define (length x) 'mine) (f) ==> mine
(define (f) (car '(1))) (define before (f)) (set! car cdr) (list before (f)) ==> (1 ())
(let ((if list)) (if 1 2 3)) ==> (1 2 3)
(define x 1) (define (bump) (set! x 2) x) (list x (bump) x) ==> (1 2 2)
(import (scheme base) (scheme write) (srfi 1)) 'ready ==> ready
(define-record-type point (make-point x y) point? (x px set-px!) (y py))
  (define p (make-point 1 2)) (set-px! p 5) (list (px p) (py p) (point? p) (point? 1) p) ==> (5 2 #t #f #<point 5 2>)
"""

CONTROL = r"""
(list (if '() 1 2) (if 0 1 2) (if "" 1 2) (if #f 1 2)) ==> (1 1 1 2)
(list (and) (and 1 2) (and 1 #f 3) (or) (or #f 2) (or ((lambda () #f)) ((lambda () 3)) (car 1))) ==> (#t 2 #f #f 2 3)
(list (when 1 2 3) (unless #f 4)) ==> (3 4)
(cond (#f 1) ((assv 2 '((1 . a) (2 . b))) => cdr) (else 'none)) ==> b
(cond (#f 1) (7)) ==> 7
(let ((else #f)) (cond (else 1) (#t 2))) ==> 2
(case (* 2 3) ((2 3 5 7) 'prime) ((1 4 6) 'composite)) ==> composite
(case 'z ((a) 1) (else => (lambda (key) key))) ==> z
(case #t ((1) 'one) ((#t) 'true)) ==> true
(call/cc (lambda (leave) (for-each (lambda (x) (if (< x 0) (leave x))) '(1 -2 -3)) 'none)) ==> -2
(call-with-values (lambda () (call/cc (lambda (k) (k 1 2)))) list) ==> (1 2)
(define log '()) (define (note x) (lambda () (set! log (cons x log))))
  (call/cc (lambda (k) (dynamic-wind (note 'in) (lambda () (k 0) ((note 'never))) (note 'out)))) log ==> (out in)
(define n 0) (define p (delay (begin (set! n (+ n 1)) n))) (list (force p) (force p) (force 3)) ==> (1 1 3)
(define (chain n) (if (= n 0) (delay 'end) (delay-force (chain (- n 1))))) (force (chain 1000)) ==> end
(guard (e ((symbol? e) (list 'caught e))) (raise 'up)) ==> (caught up)
(guard (e ((error? e) (cons (error-object-message e) (error-object-irritants e)))) (error "bad" 1 2)) ==> ("bad" 1 2)
(guard (outer (#t (list 'outer outer))) (guard (inner ((string? inner) 'inner)) (raise 1))) ==> (outer 1)
(guard (e ((assq 'a e) => cdr) (else 'no)) (raise (list (cons 'a 42)))) ==> 42
(guard (e (else (error-object-irritants e))) (map car '((1) 2))) ==> (2)
(guard (e (else (error-object-message e))) nowhere) ==> "nowhere is not defined"
(with-exception-handler (lambda (e) 42) (lambda () (+ 1 (raise-continuable 'oops)))) ==> 43
(guard (e (else 'second)) (with-exception-handler (lambda (e) 'ignored) (lambda () (raise 'first)))) ==> second
(call/cc (lambda (k) (with-exception-handler (lambda (e) (k 'left)) (lambda () (/ 1 0))))) ==> left
(define p (make-parameter 1)) (guard (e (else (p))) (parameterize ((p 2)) (raise 0))) ==> 1
(guard (e (else 'fine)) (guard (e (else 1)) 2) (raise 3)) ==> fine
"""

QUOTATION = r"""
'(a "b" #\c 1.5 #(d) (e . f) . g) ==> (a "b" #\c 1.5 #(d) (e . f) . g)
'(a . (b . (c))) ==> (a b c)
`(1 ,(+ 1 1) ,@(map - '(3 4)) 5) ==> (1 2 -3 -4 5)
`(1 . ,(+ 1 1)) ==> (1 . 2)
`(,@'() . end) ==> end
`#(1 ,@'(2 3)) ==> #(1 2 3)
`(a `(b ,(c ,(+ 1 2)))) ==> (a (quasiquote (b (unquote (c 3)))))
(let ((list 1) (cons 2) (append 3)) `(,list ,@'(x) ,cons)) ==> (1 x 2)
"""

MACROS = r"""
(define-syntax swap! (syntax-rules () ((_ a b) (let ((t a)) (set! a b) (set! b t)))))
  (let ((t 1) (u 2)) (swap! t u) (list t u)) ==> (2 1)
(define-syntax my-or (syntax-rules () ((_) #f) ((_ e) e) ((_ e r ...) (let ((t e)) (if t t (my-or r ...))))))
  (let ((t 5) (if list) (let 0)) (my-or #f #f t)) ==> 5
(let ((x 'outer)) (let-syntax ((m (syntax-rules () ((_) x)))) (let ((x 'inner)) ((lambda () (m)))))) ==> outer
(define-syntax for (syntax-rules (in) ((_ x in items body ...) (map (lambda (x) body ...) items)) ((_ . r) 'no)))
  (list (for x in '(1 2) (* x x)) (let ((in 1)) (for x in '(1) x))) ==> ((1 4) no)
(define-syntax flat (syntax-rules () ((_ (a b ...) ...) '((a ...) (b ... ...) ((a b) ...) ...))))
  (flat (1 2 3) (4) (5 6)) ==> ((1 4 5) (2 3 6) ((1 2) (1 3)) () ((5 6)))
(define-syntax ends (syntax-rules () ((_ a b ... z . tail) '(a z tail)))) (list (ends 1 2 3 4) (ends 1 2 . 3))
  ==> ((1 4 ()) (1 2 3))
(define-syntax each (syntax-rules () ((_ (f ...) a ...) (list (f a ...) ...)))) (each (+ *) 2 3 4) ==> (9 24)
(define-syntax zip (syntax-rules () ((_ (k ...) (v ...) ...) '(((k v) ...) ...)))) (zip (a b) (1 2) (3 4))
  ==> (((a 1) (b 2)) ((a 3) (b 4)))
(define-syntax v (syntax-rules () ((_ #(a ...)) (list a ... #(a ...))))) (v #(1 2)) ==> (1 2 #(1 2))
(define-syntax m (syntax-rules etc () ((_ a etc) '(a etc ...)))) (m 1 2) ==> (1 2 ...)
(define-syntax be (syntax-rules () ((_ name) (define-syntax name (syntax-rules () ((_ e (... ...))
  (list e (... ...))))))))
  (be seq) (seq 1 2) ==> (1 2)
(define-syntax two (syntax-rules () ((_ a b) (begin (define hidden 2) (define a 1) (define b hidden)))))
  (let ((hidden 9)) (two x y) (list x y hidden)) ==> (1 2 9)
(letrec-syntax ((n (syntax-rules () ((_) 0) ((_ a b ...) (+ 1 (n b ...)))))) (n x y z)) ==> 3
(define-syntax pick (syntax-rules () ((_ 1 _) 'one) ((_ "s" _) 'text) ((_ #f x) (cond (#f 0) (else x)))))
  (list (pick 1 a) (pick "s" b) (let ((else #f)) (pick #f 3))) ==> (one text 3)
(define-syntax while (syntax-rules () ((_ c body ...) (let loop () (when c body ... (loop))))))
  (define loop 0) (while (< loop 3) (set! loop (+ loop 1))) loop ==> 3
"""


@pytest.mark.parametrize(("program", "expected"), cases(BINDING + CONTROL + QUOTATION + MACROS))
def test_form_gives_its_value(program, expected):
    assert value(program) == expected


@pytest.mark.parametrize(
    "tail",
    [
        "(if #t {} 0)",
        "(cond (#f 0) (else {}))",
        "(cond (1 => (lambda (x) {})))",
        "(case 1 ((1) {}))",
        "(and 1 {})",
        "(or #f {})",
        "(when 1 {})",
        "(unless #f {})",
        "(let ((a 1)) (define b 2) {})",
        "(let-values (((a) 1)) {})",
        "(do () (#t {}))",
        "(apply (lambda () {}) '())",
        "(call-with-values values (lambda () {}))",
        "(guard (e (#t {})) (raise 1))",
        "((case-lambda (() {})))",
    ],
)
def test_a_tail_call_takes_no_depth(tail):
    again = tail.format("(go (- n 1))")
    assert value(f"(define (go n) (if (= n 0) 'done {again})) (go 500)", depth=10) == "done"


def test_recursion_goes_far_deeper_than_python_would():
    deep = "(define (count n) (if (= n 0) 0 (+ 1 (car (map count (list (- n 1)))))))"
    assert value(f"{deep} (count 20000)") == "20000"


def test_a_long_cond_or_body_is_not_deep():
    clauses = " ".join(f"((same? x {number}) {number})" for number in range(1500))
    assert value(f"(define (same? a b) (= a b)) (define x 1499) (cond {clauses})") == "1499"
    assert outcome("(define (f) (display 1))" + "(f)" * 1500).output == "1" * 1500

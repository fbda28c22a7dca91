;;; Where Guile differs, or the report leaves a choice.
(import (scheme base) (scheme write) (scheme read) (scheme file))
(include "../check.scm")

(define (parse text) (read (open-input-string text)))
(define (written print datum)
  (let ((port (open-output-string)))
    (print datum port)
    (get-output-string port)))

(define largest 4611686018427387903)
(define least (- -1 largest))
(check (map exact? (list largest least (+ largest 1) (- least 1) (* largest 2) (- least) (abs least)
                         (quotient least -1) (expt 2 62) 4611686018427387904))
       => (#t #t #f #f #f #f #f #f #f #f))
(check (list (/ 1 4) 3/4 (expt 2 -2) (exact 2.5) (* largest largest))
       => (0.25 0.75 0.25 2.5 2.1267647932558654e37))

(check (written write (parse "#0=(a #1=#(b #1#) . #0#)")) => "#0=(a #1=#(b #1#) . #0#)")
(check (let ((x (list 1))) (list (written write (list x x)) (written write-shared (list x x))))
       => ("((1) (1))" "(#0=(1) #0#)"))
(check (parse "(#0=a #1=b #0=c #0# #1#)") => (a b c c b))
(check (equal? '#0=(a b . #0#) '#1=(a b a b . #1#)) => #t)
(check (equal? '#2=(a b . #2#) '#3=(a b a . #3#)) => #f)
(check (written write (list (string->symbol "a b") (string->symbol "1") '|| #u8(1 2) #\null "\x1;"))
       => "(|a b| |1| || #u8(1 2) #\\null \"\\x1;\")")
(check (parse "\"a\\  \r\n   b\r\nc\"") => "ab\nc")
(check (guard (e (#t (file-error? e))) (open-input-file "/no/such/file")) => #t)

;; A program's own `length` is seen by its earlier code, and not by the built-in code.
(define (measure items) (length items))
(define (length items) 'mine)
(check (list (measure '(1)) (parameterize (((make-parameter 1) 2)) 'fine)) => (mine fine))
(define built-in-reverse reverse)
(define (reverse items) (cons 'reversed (built-in-reverse items)))
(check (reverse '(1 2)) => (reversed 2 1))

;; The continuation of a top-level form includes the forms after it.
(define again #f)
(define turns 0)
(call/cc (lambda (k) (set! again k)))
(set! turns (+ turns 1))
(when (< turns 3) (again #f))
(check turns => 3)

(check (with-exception-handler
        (lambda (e) 5)
        (lambda () (guard (e (#f 'never)) (+ 1 (raise-continuable 'declined)))))
       => 6)

(define-syntax spread (syntax-rules () ((_ (key item ...) ...) '((key item) ... ...))))
(check (spread (a 1 2) (b) (c 3)) => ((a 1) (a 2) (c 3)))

(define-library (renaming) (export (rename inner outer)) (begin (define inner 'exported)))
(import (renaming))
(check outer => exported)

(define string-copy (let ((built-in string-copy)) (lambda (text) (built-in text 1))))
(check (string-copy "abc") => "bc")

(define (root-of n) (call-with-values (lambda () (exact-integer-sqrt n)) list))
(check (map root-of (list largest (expt 2 101) (expt 2 200)))
       => ((2147483647 4294967294) (1592262918131443 449514781148503) (1.2676506002282294e30 0.0)))
(check (list (expt 2.5 0) (expt 2 0)) => (1.0 1))
(check (letrec ((a 1) (b (+ a 1))) b) => 2)
(check (let ((_ 1)) (let-syntax ((m (syntax-rules () ((m _) _)))) (m 2))) => 2)
(check (map char-whitespace? '(#\x2007 #\x202f #\x200b)) => (#t #t #f))
(check (list (digit-value #\x1c53) (digit-value #\x1d7ff) (char-alphabetic? #\xa621)) => (3 9 #f))

;; An init of letrec that returns again assigns every variable again, in the same places.
(check (let ((retry #f) (readers '()))
         (letrec ((a (list 'fresh)) (b (call/cc (lambda (k) (set! retry k) 1))))
           (set! readers (cons (lambda () b) readers))
           (when (= b 1) (set! a 'changed) (retry 2))
           (cons a (map (lambda (reader) (reader)) readers))))
       => ((fresh) 2 2))

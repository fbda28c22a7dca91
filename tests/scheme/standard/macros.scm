(import (scheme base) (scheme write))
(include "../check.scm")

(define-syntax swap!
  (syntax-rules () ((_ a b) (let ((tmp a)) (set! a b) (set! b tmp)))))
(check (let ((tmp 1) (other 2)) (swap! tmp other) (list tmp other)) => (2 1))
(check (let ((if list) (let 1) (set! 2)) (swap! let set!) (if let set!)) => (2 1))
(check (let ((=> #f)) (cond (#t => 'plain))) => plain)
(check (let ((else #f)) (cond (else 1) (#t 2))) => 2)
(check (let ((x 'outer))
         (let-syntax ((get (syntax-rules () ((_) x))))
           (let ((x 'inner)) (get))))
       => outer)
(check (letrec-syntax ((any (syntax-rules ()
                              ((_) #f)
                              ((_ e more ...) (let ((t e)) (if t t (any more ...)))))))
         (let ((t 5)) (any #f t)))
       => 5)

(define-syntax shapes
  (syntax-rules (to)
    ((_ #(a b ...)) '(vector a (b ...)))
    ((_ a to b) '(range a b))
    ((_ "text" _ _) 'text)
    ((_ (key item ...) ...) '((key ...) (item ... ...)))
    ((_ a ... y z . tail) '((a ...) y z tail))))
(check (shapes #(1 2 3)) => (vector 1 (2 3)))
(check (shapes 1 to 2) => (range 1 2))
(check (let ((to 0)) (shapes 1 to 2)) => ((1) to 2 ()))
(check (shapes "text" 1 2) => text)
(check (shapes (a 1 2) (b) (c 3)) => ((a b c) (1 2 3)))
(check (shapes 1 2 3 4 . 5) => ((1 2) 3 4 5))

(define-syntax product
  (syntax-rules () ((_ (a ...) (b ...)) '((a (a ...) b ...) ...))))
(check (product (1 2) (x y z)) => ((1 (1 2) x y z) (2 (1 2) x y z)))

(define-syntax define-lister
  (syntax-rules ()
    ((_ name) (define-syntax name (syntax-rules () ((_ e (... ...)) (list 'name e (... ...))))))))
(define-lister row)
(check (row 1 2) => (row 1 2))
(define-syntax quoted (syntax-rules etc () ((_ e etc) '(e etc ...))))
(check (quoted a b) => (a b ...))

(define-syntax define-counter
  (syntax-rules ()
    ((_ name start)
     (begin (define (name) (set! count (+ count 1)) count) (define count start)))))
(define-counter tick 0)
(define-counter tock 10)
(check (let* ((a (tick)) (b (tock)) (c (tick))) (list a b c)) => (1 11 2))
(check (let ((count 'mine)) (define-counter next 5) (list (next) count)) => (6 mine))

(check (let ()
         (define (early) (twice 4))
         (define-syntax twice (syntax-rules () ((_ e) (* 2 e))))
         (early))
       => 8)

;; A variable named ... is no ellipsis.
(check (let ((... 'variable))
         (let-syntax ((swap (syntax-rules () ((_ a ...) (list ... a)))))
           (swap 1 2)))
       => (2 1))

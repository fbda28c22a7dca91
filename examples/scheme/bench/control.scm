;;; Continuations, exceptions and deep recursion.
(import (scheme base) (scheme write))

(define waiting #f)
(define (switch)
  (call/cc (lambda (k) (let ((other waiting)) (set! waiting k) (other #f)))))

(define (take-turns count)
  (let ((turns 0))
    (call/cc (lambda (done)
               (define (work) (set! turns (+ turns 1)) (if (= turns count) (done turns)) (switch) (work))
               (set! waiting (lambda (ignored) (work)))
               (work)))))

(define (catch-many count)
  (do ((i 0 (+ i 1)) (sum 0 (+ sum (guard (e ((number? e) e)) (if (odd? i) (raise i) 0)))))
      ((= i count) sum)))

(define (build n) (if (= n 0) '() (cons n (build (- n 1)))))
(define (build-many count)
  (do ((i 0 (+ i 1)) (sum 0 (+ sum (length (build 1000000))))) ((= i count) sum)))

(write (list (take-turns 200000) (catch-many 100000) (build-many 8)))
(newline)

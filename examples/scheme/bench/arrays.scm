;;; Loops over vectors and bytevectors: a sieve, and an edit distance.
(import (scheme base) (scheme write))

(define (count-primes limit)
  (let ((composite (make-bytevector limit 0)))
    (let next ((n 2) (count 0))
      (cond ((= n limit) count)
            ((= 1 (bytevector-u8-ref composite n)) (next (+ n 1) count))
            (else (do ((i (* n n) (+ i n))) ((>= i limit)) (bytevector-u8-set! composite i 1))
                  (next (+ n 1) (+ count 1)))))))

(define (distance size)
  (let ((row (make-vector (+ size 1) 0)))
    (do ((i 1 (+ i 1))) ((> i size) (vector-ref row size))
      (let next ((j 1) (diagonal (vector-ref row 0)))
        (when (<= j size)
          (let* ((above (vector-ref row j))
                 (beside (vector-ref row (- j 1)))
                 (cost (if (= (remainder (* i i) 7) (remainder j 5)) diagonal (+ diagonal 1))))
            (vector-set! row j (min cost (+ 1 (if (< above beside) above beside))))
            (next (+ j 1) above)))))))

(write (list (count-primes 8000000) (distance 2000)))
(newline)

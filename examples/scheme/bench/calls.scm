;;; Plain calls and fixnums: counts lattice paths and partitions without remembering any.
(import (scheme base) (scheme write))

(define (paths east north)
  (if (or (= east 0) (= north 0))
      1
      (+ (paths (- east 1) north) (paths east (- north 1)))))

(define (partitions n largest)
  (cond ((= n 0) 1)
        ((or (< n 0) (= largest 0)) 0)
        (else (+ (partitions (- n largest) largest) (partitions n (- largest 1))))))

(write (list (paths 13 13) (partitions 65 65)))
(newline)

;;; Short-lived lists: merge sort, map and append.
(import (scheme base) (scheme write))

(define (numbers count seed)
  (do ((i 0 (+ i 1))
       (x seed (modulo (+ (* x 48271) 11) 1000003))
       (items '() (cons x items)))
      ((= i count) items)))

(define (merge a b)
  (cond ((null? a) b)
        ((null? b) a)
        ((< (car b) (car a)) (cons (car b) (merge a (cdr b))))
        (else (cons (car a) (merge (cdr a) b)))))

(define (merge-pairs runs)
  (if (or (null? runs) (null? (cdr runs)))
      runs
      (cons (merge (car runs) (cadr runs)) (merge-pairs (cddr runs)))))

(define (merge-sort items)
  (do ((runs (map list items) (merge-pairs runs)))
      ((null? (cdr runs)) (car runs))))

(do ((round 0 (+ round 1))
     (sum 0 (let ((items (numbers 2000 round)))
              (+ sum (list-ref (merge-sort (append items (reverse items))) 1000)))))
    ((= round 200) (write sum) (newline)))

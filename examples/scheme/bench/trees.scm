;;; Records that live long: a persistent search tree beside short-lived copies of it.
(import (scheme base) (scheme write))

(define-record-type node (make-node key left right) node? (key key) (left left) (right right))

(define (insert tree new)
  (cond ((not tree) (make-node new #f #f))
        ((< new (key tree)) (make-node (key tree) (insert (left tree) new) (right tree)))
        ((> new (key tree)) (make-node (key tree) (left tree) (insert (right tree) new)))
        (else tree)))

(define (size tree)
  (if tree (+ 1 (size (left tree)) (size (right tree))) 0))

(do ((i 0 (+ i 1))
     (x 1 (modulo (* x 48271) 2147483647))
     (tree #f (insert tree (modulo x 100000))))
    ((= i 300000) (write (size tree)) (newline)))

;;; Flonums in vectors: heat spreads along a rod, and a pendulum swings.
(import (scheme base) (scheme write) (scheme inexact))

(define (diffuse cells steps)
  (let ((last (- (vector-length cells) 1)))
    (do ((step 0 (+ step 1))) ((= step steps) (vector-ref cells (quotient last 2)))
      (do ((i 1 (+ i 1))) ((= i last))
        (vector-set! cells i (+ (* 0.5 (vector-ref cells i))
                                (* 0.25 (+ (vector-ref cells (- i 1))
                                           (vector-ref cells (+ i 1))))))))))

(define (swing angle speed steps)
  (if (= steps 0)
      angle
      (let ((speed (- speed (* 0.001 (sin angle)))))
        (swing (+ angle (* 0.001 speed)) speed (- steps 1)))))

(define rod (make-vector 200 0.0))
(vector-set! rod 0 100.0)
(write (map (lambda (x) (exact (round (* x 1e6)))) (list (diffuse rod 20000) (swing 1.0 0.0 2000000))))
(newline)

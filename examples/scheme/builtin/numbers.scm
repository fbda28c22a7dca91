;;; Arithmetic that needs no primitive of its own.

(define (square x)
  (* x x))

(define (floor/ a b)
  (values (floor-quotient a b) (modulo a b)))

(define (truncate/ a b)
  (values (quotient a b) (remainder a b)))

(define (%gcd a b)
  (if (zero? b) (abs (+ a b)) (%gcd b (remainder a b))))

(define (gcd . numbers)
  (do ((rest numbers (cdr rest)) (result 0 (%gcd result (car rest))))
      ((null? rest) result)))

(define (lcm . numbers)
  (define (both a b)
    (if (zero? (* a b)) (abs (* a b)) (abs (* a (quotient b (%gcd a b))))))
  (do ((rest numbers (cdr rest)) (result 1 (both result (car rest))))
      ((null? rest) result)))

(define (exact-integer-sqrt n)
  (unless (and (integer? n) (>= n 0))
    (error "exact-integer-sqrt: expected an integer that is not negative, but got" n))
  (values (%integer-root n) (%root-remainder n)))

(define (numerator x)
  (if (or (integer? x) (not (finite? x))) x (numerator (* x 2))))

(define (denominator x)
  (cond ((exact? x) 1)
        ((or (integer? x) (not (finite? x))) 1.0)
        (else (* 2 (denominator (* x 2))))))

;; Takes whole parts off both ends of the interval until an integer lies in it.
(define (rationalize x tolerance)
  (define (simplest low high)
    (let ((whole (floor low)))
      (if (<= (ceiling low) high)
          (ceiling low)
          (+ whole (/ (simplest (/ (- high whole)) (/ (- low whole))))))))
  (let ((low (- x (abs tolerance))) (high (+ x (abs tolerance))))
    (cond ((or (nan? low) (nan? high)) +nan.0)
          ((positive? low) (simplest low high))
          ((negative? high) (- (simplest (- high) (- low))))
          (else (if (exact? low) 0 0.0)))))

;; (scheme complex), as far as real numbers go.
(define (real-part x)
  (* x 1))

(define (imag-part x)
  (if (number? x) 0 (error "imag-part: expected a number, but got" x)))

(define (magnitude x)
  (abs x))

(define (angle x)
  (if (negative? x) (acos -1) 0))

(define (make-rectangular real imaginary)
  (if (zero? imaginary) real (error "there are no complex numbers:" real imaginary)))

(define (make-polar length turn)
  (make-rectangular length (* length turn)))

;;; Included by the test programs. (check expression => datum) prints the expression's value, and
;;; complains if it is not equal to the datum. (check-raises expression) expects an exception.

(define (compare actual expected expression)
  (write actual)
  (newline)
  (unless (equal? actual expected)
    (error "wrong value:" expression actual)))

(define-syntax check
  (syntax-rules (=>)
    ((_ expression => expected) (compare expression 'expected 'expression))))

(define-syntax check-raises
  (syntax-rules ()
    ((_ expression) (check (guard (problem (#t 'raised)) expression 'returned) => raised))))

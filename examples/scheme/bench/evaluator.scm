;;; Closures and symbols: turns expressions into closures, and runs them.
(import (scheme base) (scheme write) (scheme cxr))

(define (translate form)
  (cond ((number? form) (lambda (env) form))
        ((symbol? form) (lambda (env) (cdr (assq form env))))
        (else
         (case (car form)
           ((fn) (let ((name (cadr form)) (body (translate (caddr form))))
                   (lambda (env) (lambda (x) (body (cons (cons name x) env))))))
           ((if0) (let-values (((test yes no) (apply values (map translate (cdr form)))))
                    (lambda (env) (if (= 0 (test env)) (yes env) (no env)))))
           ((+ -) (let ((operate (if (eq? (car form) '+) + -))
                        (a (translate (cadr form)))
                        (b (translate (caddr form))))
                    (lambda (env) (operate (a env) (b env)))))
           (else (let ((f (translate (car form))) (x (translate (cadr form))))
                   (lambda (env) ((f env) (x env)))))))))

(define program
  '(((fn f (f f))
     (fn self (fn n (if0 n 1 (+ ((self self) (- n 1)) ((self self) (- n 1)))))))
    20))

(write ((translate program) '()))
(newline)

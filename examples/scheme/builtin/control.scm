;;; Calls, continuations, exceptions, parameters, promises and eval.
;;; %winds lists a (before after . handlers) for each dynamic-wind that is entered, and %handlers
;;; the exception handlers, both innermost first.

(define (apply procedure first . more)
  (%apply procedure
          (let spread ((first first) (more more))
            (if (null? more) first (cons first (spread (car more) (cdr more)))))))

(define (%call-with consumer results)
  (if (%values? results) (%apply consumer results) (consumer results)))

(define (call-with-values producer consumer)
  (%call-with consumer (producer)))

(define (call-with-current-continuation receiver)
  (let ((frames (%continuation)) (winds %winds) (handlers %handlers))
    (define (continuation . results)
      (if (not (eq? winds %winds)) (%wind-to winds))
      (set! %handlers handlers)
      (%resume frames
               (if (and (pair? results) (null? (cdr results)))
                   (car results)
                   (apply values results))))
    (receiver continuation)))

(define (call/cc receiver)
  (call-with-current-continuation receiver))

(define (dynamic-wind before thunk after)
  (before)
  (set! %winds (cons (cons before (cons after %handlers)) %winds))
  (let ((results (thunk)))
    (set! %winds (cdr %winds))
    (after)
    results))

(define (%wind-to target)
  (let travel ((to target) (here (length %winds)) (there (length target)))
    (if (not (eq? to %winds))
        (if (>= here there)
            (let ((wind (car %winds)))
              (set! %winds (cdr %winds))
              (set! %handlers (cddr wind))
              ((cadr wind))
              (travel to (- here 1) there))
            (begin
              (travel (cdr to) here (- there 1))
              (set! %handlers (cddar to))
              ((caar to))
              (set! %winds to))))))

(define (with-exception-handler handler thunk)
  (if (not (procedure? handler))
      (error "with-exception-handler: expected a procedure, but got" handler))
  (%keep-reserve)
  (let ((outer %handlers))
    (set! %handlers (cons handler outer))
    (let ((results (thunk)))
      (set! %handlers outer)
      results)))

;; A full heap comes here, so nothing may allocate before the handler is taken off the list.
(define (raise object)
  (if (null? %handlers) (%report-and-exit object))
  (let ((handler (car %handlers)))
    (set! %handlers (cdr %handlers))
    (handler object)
    (error "a handler returned from an exception that cannot continue:" object)))

(define (raise-continuable object)
  (if (null? %handlers) (%report-and-exit object))
  (let ((handlers %handlers))
    (set! %handlers (cdr handlers))
    (let ((results ((car handlers) object)))
      (set! %handlers handlers)
      results)))

(define (error message . irritants)
  (raise (%make-error message irritants)))

;; The clauses run outside the body. If they all decline, the object is raised again inside it.
(define (%guard body clauses)
  ((call-with-current-continuation
    (lambda (outside)
      (let ((results
             (with-exception-handler
              (lambda (object)
                ((call-with-current-continuation
                  (lambda (inside)
                    (define (decline) (inside (lambda () (raise-continuable object))))
                    (outside (lambda () (clauses object decline)))))))
              body)))
        (lambda () results))))))

;; (parameter %parameter-call #f x) converts x, and with #t it sets the parameter to x.
(define (%parameter-call arguments convert set)
  (if (and (= (length arguments) 3) (eq? (car arguments) %parameter-call))
      ((if (cadr arguments) set convert) (caddr arguments))
      (error "a parameter takes no arguments, but got" arguments)))

(define (make-parameter initial . options)
  (let ((convert (if (null? options) values (car options))))
    (define current (convert initial))
    (define (parameter . arguments)
      (if (null? arguments)
          current
          (%parameter-call arguments convert (lambda (new) (set! current new)))))
    parameter))

(define (%parameterize parameters settings body)
  (let ((others (map (lambda (parameter setting) (parameter %parameter-call #f setting))
                     parameters settings)))
    (define (swap)
      (let ((present (map (lambda (parameter) (parameter)) parameters)))
        (for-each (lambda (parameter other) (parameter %parameter-call #t other))
                  parameters others)
        (set! others present)))
    (dynamic-wind swap body swap)))

;; A promise holds a pair (done? . value or thunk), which a chain of delay-force comes to share.
(define (%promise done? content)
  (%record %promise-type (cons done? content)))

(define (promise? object)
  (%record? object %promise-type))

(define (make-promise object)
  (if (promise? object) object (%promise #t object)))

(define (force promise)
  (define (state promise) (%record-ref promise %promise-type 0))
  (cond ((not (promise? promise)) promise)
        ((car (state promise)) (cdr (state promise)))
        (else
         (let* ((next ((cdr (state promise))))
                (own (state promise)))
           (unless (car own)
             (set-car! own (car (state next)))
             (set-cdr! own (cdr (state next)))
             (%record-set! next %promise-type own 0))
           (force promise)))))

(define (interaction-environment)
  (%record %environment-type (%program-module)))

(define (environment . import-sets)
  (let ((result (%record %environment-type (%new-module))))
    (eval (cons 'import import-sets) result)
    result))

(define (scheme-report-environment . version)
  (environment))

(define (null-environment . version)
  (environment))

(define (eval form . options)
  (let ((where (if (null? options) (interaction-environment) (car options))))
    ((%compile form (%record-ref where %environment-type 0)))))

;;; The derived forms. As in every file here, a top-level form is a macro or a procedure and starts
;;; in the first column, and a name that starts with % is hidden from programs.

(define-syntax when
  (syntax-rules ()
    ((_ test . body) (if test (let () . body)))))

(define-syntax unless
  (syntax-rules ()
    ((_ test . body) (if (not test) (let () . body)))))

(define-syntax cond
  (syntax-rules (else =>)
    ((_) (if #f #f))
    ((_ (else . body)) (let () . body))
    ((_ (test) . more) (or test (cond . more)))
    ((_ (test => receiver) . more) (let ((it test)) (if it (receiver it) (cond . more))))
    ((_ (test . body) . more) (if test (let () . body) (cond . more)))))

(define-syntax case
  (syntax-rules ()
    ((_ key . clauses) (let ((it key)) (%case it . clauses)))))

(define-syntax %case
  (syntax-rules (else =>)
    ((_ it) (if #f #f))
    ((_ it (choices => receiver) . more) (%case it (choices (receiver it)) . more))
    ((_ it (else . body)) (let () . body))
    ((_ it ((choice ...) . body) . more)
     (if (or (eqv? it 'choice) ...) (let () . body) (%case it . more)))))

(define-syntax let*
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ (first . more) . body) (let (first) (let* more . body)))))

(define-syntax letrec*
  (syntax-rules ()
    ((_ ((name init) ...) . body) (let () (define name init) ... (let () . body)))))

(define-syntax letrec
  (syntax-rules ()
    ((_ (binding ...) . body) (%letrec (binding ...) () () . body))))

;; An init may return twice. Each variable then stays the same place, and all are assigned again.
(define-syntax %letrec
  (syntax-rules (lambda)
    ((_ () (definition ...) (assignment ...) . body)
     (let () definition ... assignment ... (let () . body)))
    ((_ ((name (lambda . rest)) . more) (definition ...) assignments . body)
     (%letrec more (definition ... (define name (lambda . rest))) assignments . body))
    ((_ ((name init) . more) (definition ...) assignments . body)
     (%letrec more
              (definition ... (define name init) (define result name))
              ((set! name result) . assignments)
              . body))))

(define-syntax do
  (syntax-rules ()
    ((_ ((name init . step) ...) (done? . results) command ...)
     (let again ((name init) ...)
       (if done?
           (begin . results)
           (begin command ... (again (%step name . step) ...)))))))

(define-syntax %step
  (syntax-rules ()
    ((_ name) name)
    ((_ name step) step)))

(define-syntax let*-values
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ ((formals init) . more) . body)
     (%call-with (lambda formals (let*-values more . body)) init))))

;; Several values travel as one object, so they can wait in a variable.
(define-syntax let-values
  (syntax-rules ()
    ((_ bindings . body) (%let-values bindings () . body))))

(define-syntax %let-values
  (syntax-rules ()
    ((_ () (done ...) . body) (let*-values (done ...) . body))
    ((_ ((formals init) . more) (done ...) . body)
     (let ((results init)) (%let-values more (done ... (formals results)) . body)))))

(define-syntax define-values
  (syntax-rules ()
    ((_ (name ...) init) (%define-each (name ...) (name ...) init))
    ((_ (name ... . rest) init) (%define-each (name ... rest) (name ... . rest) init))))

(define-syntax %define-each
  (syntax-rules ()
    ((_ (name ...) formals init)
     (begin
       (define left (%call-with (lambda formals (list name ...)) init))
       (define name (let ((first (car left))) (set! left (cdr left)) first))
       ...))))

(define-syntax case-lambda
  (syntax-rules ()
    ((_ . clauses) (lambda arguments (%dispatch arguments . clauses)))))

(define-syntax %dispatch
  (syntax-rules ()
    ((_ arguments) (error "case-lambda: no clause takes the arguments" arguments))
    ((_ arguments (formals . body) . more)
     (if (%fits? formals arguments)
         (%destructure formals arguments . body)
         (%dispatch arguments . more)))))

(define-syntax %fits?
  (syntax-rules ()
    ((_ () items) (null? items))
    ((_ (name . more) items) (and (pair? items) (%fits? more (cdr items))))
    ((_ rest items) #t)))

(define-syntax %destructure
  (syntax-rules ()
    ((_ () items . body) (let () . body))
    ((_ (name . more) items . body)
     (let ((name (car items))) (%destructure more (cdr items) . body)))
    ((_ rest items . body) (let ((rest items)) . body))))

(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter setting) ...) . body)
     (%parameterize (list parameter ...) (list setting ...) (lambda () . body)))))

(define-syntax guard
  (syntax-rules (else)
    ((_ (name clause ... (else . last)) . body)
     (%guard (lambda () . body) (lambda (name decline) (cond clause ... (else . last)))))
    ((_ (name clause ...) . body)
     (%guard (lambda () . body) (lambda (name decline) (cond clause ... (else (decline))))))))

(define-syntax delay-force
  (syntax-rules ()
    ((_ expression) (%promise #f (lambda () expression)))))

(define-syntax delay
  (syntax-rules ()
    ((_ expression) (delay-force (%promise #t expression)))))

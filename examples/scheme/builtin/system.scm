;;; Ports, files, the process, and the two ways to run.

(define (current-input-port . arguments)
  (if (null? arguments)
      %input
      (%parameter-call arguments values (lambda (port) (set! %input port)))))

(define (current-output-port . arguments)
  (if (null? arguments)
      %output
      (%parameter-call arguments values (lambda (port) (set! %output port)))))

(define (current-error-port . arguments)
  (if (null? arguments)
      %error
      (%parameter-call arguments values (lambda (port) (set! %error port)))))

(define (call-with-port port procedure)
  (let ((results (procedure port)))
    (close-port port)
    results))

(define (call-with-input-file path procedure)
  (call-with-port (open-input-file path) procedure))

(define (call-with-output-file path procedure)
  (call-with-port (open-output-file path) procedure))

(define (with-input-from-file path thunk)
  (call-with-input-file path (lambda (port) (parameterize ((current-input-port port)) (thunk)))))

(define (with-output-to-file path thunk)
  (call-with-output-file path (lambda (port) (parameterize ((current-output-port port)) (thunk)))))

(define (read-bytevector! target . options)
  (define (option index default)
    (if (< index (length options)) (list-ref options index) default))
  (let* ((start (option 1 0))
         (bytes (read-bytevector (- (option 2 (bytevector-length target)) start)
                                 (option 0 %input))))
    (if (eof-object? bytes)
        bytes
        (begin (bytevector-copy! target start bytes) (bytevector-length bytes)))))

(define (load path . options)
  (call-with-input-file path
    (lambda (port)
      (do ((form (read port) (read port))) ((eof-object? form))
        (apply eval form options)))))

(define (jiffies-per-second)
  1000000)

(define (get-environment-variables)
  (define (split entry)
    (let ((size (string-length entry)))
      (do ((i 0 (+ i 1)))
          ((or (= i size) (char=? (string-ref entry i) #\=))
           (cons (substring entry 0 i) (substring entry (min size (+ i 1)) size))))))
  (map split (%environment)))

(define (exit . status)
  (%wind-to '())
  (apply emergency-exit status))

(define (%run-program)
  (let next ((index 0))
    (let ((thunk (%compile-form index)))
      (if thunk (begin (thunk) (next (+ index 1)))))))

(define (%repl)
  (define (show result)
    (unless (eq? result (if #f #f))
      (write result)
      (newline)))
  (define (step)
    (when (%interactive?)
      (display "> ")
      (flush-output-port))
    (let ((form (read)))
      (and (not (eof-object? form))
           (%call-with (lambda results (for-each show results) #t) (eval form)))))
  (when (and (input-port-open? %input) (guard (problem (else (%report problem) #t)) (step)))
    (%repl)))

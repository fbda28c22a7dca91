;;; Strings, symbols and string ports: writes a text, splits it, and counts its words.
(import (scheme base) (scheme write) (scheme char))

(define (make-text seed)
  (let ((port (open-output-string)))
    (do ((i 0 (+ i 1))) ((= i 1000) (get-output-string port))
      (write-string (string-append "w" (number->string (modulo (* i i seed) 101))) port)
      (write-char #\space port))))

(define (words text)
  (let next ((start 0) (i 0) (found '()))
    (cond ((= i (string-length text)) found)
          ((char-whitespace? (string-ref text i))
           (next (+ i 1) (+ i 1) (cons (string-upcase (substring text start i)) found)))
          (else (next start (+ i 1) found)))))

(define counts '())
(define (count! word)
  (let* ((symbol (string->symbol word)) (entry (assq symbol counts)))
    (if entry
        (set-cdr! entry (+ (cdr entry) 1))
        (set! counts (cons (cons symbol 1) counts)))))

(do ((seed 1 (+ seed 1))) ((= seed 400)) (for-each count! (words (make-text seed))))
(write (list (length counts) (assq 'W7 counts)))
(newline)

;;; Characters and strings.

(define (char-numeric? char)
  (and (digit-value char) #t))

(define (char-ci=? . chars)
  (apply char=? (%map char-foldcase chars)))

(define (char-ci<? . chars)
  (apply char<? (%map char-foldcase chars)))

(define (char-ci>? . chars)
  (apply char>? (%map char-foldcase chars)))

(define (char-ci<=? . chars)
  (apply char<=? (%map char-foldcase chars)))

(define (char-ci>=? . chars)
  (apply char>=? (%map char-foldcase chars)))

(define (string-ci=? . strings)
  (apply string=? (%map string-foldcase strings)))

(define (string-ci<? . strings)
  (apply string<? (%map string-foldcase strings)))

(define (string-ci>? . strings)
  (apply string>? (%map string-foldcase strings)))

(define (string-ci<=? . strings)
  (apply string<=? (%map string-foldcase strings)))

(define (string-ci>=? . strings)
  (apply string>=? (%map string-foldcase strings)))

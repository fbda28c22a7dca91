;;; Lists, and mapping over sequences.

(define (boolean? object)
  (or (eq? object #t) (eq? object #f)))

(define (%all-same? who kind? first more)
  (for-each (lambda (item) (unless (kind? item) (error (string-append who ", but got") item)))
            (cons first more))
  (let check ((more more))
    (or (null? more) (and (eq? first (car more)) (check (cdr more))))))

(define (boolean=? first . more)
  (%all-same? "boolean=?: expected a boolean" boolean? first more))

(define (symbol=? first . more)
  (%all-same? "symbol=?: expected a symbol" symbol? first more))

(define (make-list count . fill)
  (let ((item (if (pair? fill) (car fill))))
    (do ((left count (- left 1)) (result '() (cons item result)))
        ((<= left 0) result))))

(define (list-tail items index)
  (if (= index 0) items (list-tail (cdr items) (- index 1))))

(define (list-ref items index)
  (car (list-tail items index)))

(define (list-set! items index item)
  (set-car! (list-tail items index) item))

(define (list-copy items)
  (if (pair? items) (cons (car items) (list-copy (cdr items))) items))

(define (member wanted items . same?)
  (if (null? same?)
      (%member wanted items)
      (let search ((items items))
        (and (pair? items) (if ((car same?) wanted (car items)) items (search (cdr items)))))))

(define (assoc wanted entries . same?)
  (if (null? same?)
      (%assoc wanted entries)
      (let ((rest (member wanted entries (lambda (key entry) ((car same?) key (car entry))))))
        (and rest (car rest)))))

(define (%map procedure items)
  (if (null? items)
      '()
      (cons (procedure (car items)) (%map procedure (cdr items)))))

(define (%all-pairs? lists)
  (or (null? lists) (and (pair? (car lists)) (%all-pairs? (cdr lists)))))

(define (map procedure items . more)
  (if (null? more)
      (%map procedure items)
      (if (null? (cdr more))
          (let next ((a items) (b (car more)))
            (if (and (pair? a) (pair? b))
                (cons (procedure (car a) (car b)) (next (cdr a) (cdr b)))
                '()))
          (let next ((lists (cons items more)))
            (if (%all-pairs? lists)
                (cons (apply procedure (%map car lists)) (next (%map cdr lists)))
                '())))))

(define (for-each procedure items . more)
  (if (null? more)
      (let next ((items items))
        (if (not (null? items))
            (begin (procedure (car items)) (next (cdr items)))))
      (let next ((lists (cons items more)))
        (if (%all-pairs? lists)
            (begin (apply procedure (%map car lists)) (next (%map cdr lists)))))))

(define (vector-map procedure items . more)
  (list->vector (apply map procedure (vector->list items) (%map vector->list more))))

(define (string-map procedure text . more)
  (list->string (apply map procedure (string->list text) (%map string->list more))))

(define (%each-index procedure size ref first more)
  (let ((count (apply min (size first) (%map size more))))
    (do ((i 0 (+ i 1))) ((= i count))
      (if (null? more)
          (procedure (ref first i))
          (apply procedure (ref first i) (%map (lambda (other) (ref other i)) more))))))

(define (vector-for-each procedure items . more)
  (%each-index procedure vector-length vector-ref items more))

(define (string-for-each procedure text . more)
  (%each-index procedure string-length string-ref text more))

/* equal?, for data of any depth, circular data too. */
#include "buffer.h"
#include "runtime.h"

#include <string.h>

/* After so many steps, pairs and vectors that are compared are put in one class, and taken to be
 * equal when they meet again. That is slower, but it ends. */
enum { QUICK_STEPS = 4000000, MAX_RECURSION = 200 };

struct comparison {
    value a, b;
};

static struct buffer postponed;
static struct table classes;
static size_t steps;

static value class_of(value v) {
    value root = v;
    for (value parent; (parent = *table_at(&classes, root));)
        root = parent;
    while (v != root) {
        value *parent = table_at(&classes, v);
        v = *parent;
        *parent = root;
    }
    return root;
}

static bool met_before(value a, value b) {
    a = class_of(a);
    b = class_of(b);
    if (a != b)
        *table_at(&classes, a) = b;
    return a == b;
}

static bool same_elements(value a, value b, size_t element_bytes) {
    const struct bytevector *x = AS(bytevector, a), *y = AS(bytevector, b);
    return x->length == y->length && !memcmp(x->bytes, y->bytes, x->length * element_bytes);
}

static bool compare(value a, value b, int depth) {
    for (; a != b; a = CDR(a), b = CDR(b)) {
        bool vectors = is(VECTOR, a) && is(VECTOR, b);
        if (!vectors && !(is_pair(a) && is_pair(b)))
            return is(STRING, a) && is(STRING, b)           ? same_elements(a, b, sizeof(uint32_t))
                   : is(BYTEVECTOR, a) && is(BYTEVECTOR, b) ? same_elements(a, b, 1)
                                                            : is_eqv(a, b);
        if (depth > MAX_RECURSION) {
            buffer_add(&postponed, &(struct comparison){a, b}, sizeof(struct comparison));
            return true;
        }
        if ((steps += vectors ? 1 + AS(vector, a)->length : 1) > QUICK_STEPS && met_before(a, b))
            return true;
        if (vectors) {
            bool same = AS(vector, a)->length == AS(vector, b)->length;
            for (size_t i = 0; same && i < AS(vector, a)->length; i++)
                same = compare(AS(vector, a)->items[i], AS(vector, b)->items[i], depth + 1);
            return same;
        }
        if (CAR(a) != CAR(b) && !compare(CAR(a), CAR(b), depth + 1))
            return false;
    }
    return true;
}

bool is_equal(value a, value b) {
    if (a == b || !is_reference(a))
        return a == b;
    if (classes.count)
        table_clear(&classes);
    postponed.length = steps = 0;
    struct comparison next = {a, b};
    while (compare(next.a, next.b, 0))
        if (!postponed.length || !buffer_pop(&postponed, &next, sizeof next))
            return true;
    return false;
}

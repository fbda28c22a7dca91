/* equal?, for data of any depth, circular data too. */
#include "buffer.h"
#include "runtime.h"

#include <string.h>

/* Quick stretches alternate with careful ones. A careful step puts two pairs or vectors in one
 * class, and takes them to be equal if they already are. A careful stretch ends only after so many
 * new unions in a row, and those run out, so the comparison ends. */
enum { QUICK_STEPS = 1000, CAREFUL_STEPS = 20, MAX_RECURSION = 200 };

struct comparison {
    value a, b;
};

static struct buffer postponed;
static struct table classes;
static int64_t quick_steps_left, careful_steps;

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
    careful_steps = a == b ? 0 : careful_steps + 1;
    if (careful_steps == CAREFUL_STEPS) {
        careful_steps = 0;
        quick_steps_left = QUICK_STEPS;
    }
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
        quick_steps_left -= vectors ? 1 + (int64_t)AS(vector, a)->length : 1;
        if (quick_steps_left < 0 && met_before(a, b))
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
    postponed.length = 0;
    careful_steps = 0;
    quick_steps_left = QUICK_STEPS;
    struct comparison next = {a, b};
    while (compare(next.a, next.b, 0))
        if (!postponed.length || !buffer_pop(&postponed, &next, sizeof next))
            return true;
    return false;
}

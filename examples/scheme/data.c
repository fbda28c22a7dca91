/* The primitives of lists, records, multiple values and error objects. */
#include "runtime.h"

#include <string.h>

bool is_eqv(value a, value b) {
    return a == b || (is(FLONUM, a) && is(FLONUM, b) &&
                      !memcmp((char *)AS(flonum, a), (char *)AS(flonum, b), sizeof(double)));
}

int64_t count_pairs(value list, value *end) {
    int64_t length = 0;
    for (value landmark = NIL; is_pair(list); list = CDR(list)) {
        if (list == landmark)
            return -1;
        if (!(length & (length - 1)))
            landmark = list;
        length++;
    }
    if (end)
        *end = list;
    return length;
}

size_t checked_length(value list) {
    value end = FALSE;
    int64_t length = count_pairs(list, &end);
    if (end != NIL)
        expected("a list", list);
    return (size_t)length;
}

PRIMITIVE(is_list) {
    value end = FALSE;
    count_pairs(args[0], &end);
    return boolean(end == NIL);
}

PRIMITIVE(length) {
    return fixnum((int64_t)checked_length(args[0]));
}

PRIMITIVE(list) {
    return list_of(args, (size_t)count);
}

/* A pair with no cdr yet. `*rooted_list`, whose car it gets, goes on to its next pair. */
static inline value copy_first(value *rooted_list) {
    struct pair *pair = vlhgc_new(rt.m, rt.types[PAIR]);
    if (!pair)
        raise_heap_full();
    pair->car = CAR(*rooted_list);
    *rooted_list = CDR(*rooted_list);
    return (value)pair + TAG_PAIR;
}

PRIMITIVE(reverse) {
    value result = NIL;
    VLHGC_ROOTS(rt.m, &result);
    for (size_t left = checked_length(args[0]); left; left--) {
        value pair = copy_first(&args[0]);
        CDR(pair) = result;
        result = pair;
    }
    return result;
}

PRIMITIVE(append) {
    value first = NIL, last = NIL;
    VLHGC_ROOTS(rt.m, &first, &last);
    for (int i = 0; i < count; i++) {
        bool shared = i == count - 1;
        for (size_t left = shared ? 1 : checked_length(args[i]); left; left--) {
            value next = shared ? args[i] : copy_first(&args[i]);
            if (last == NIL)
                first = next;
            else
                vlhgc_store(rt.m, &CDR(last), next);
            last = next;
        }
    }
    return first;
}

enum { BY_EQ, BY_EQV, BY_EQUAL, IN_ENTRIES = 4 };

PRIMITIVE(search) {
    value wanted = args[0], rest = args[1];
    bool in_entries = rt.primitive->variant & IN_ENTRIES;
    int by = rt.primitive->variant & ~IN_ENTRIES;
    if (!is_reference(wanted) || is(SYMBOL, wanted))
        by = BY_EQ;
    for (; is_pair(rest); rest = CDR(rest)) {
        value item = CAR(rest);
        if (in_entries && !is_pair(item))
            expected("a list of pairs", args[1]);
        value key = in_entries ? CAR(item) : item;
        if (key == wanted || (by != BY_EQ && (by == BY_EQV ? is_eqv : is_equal)(key, wanted)))
            return in_entries ? item : rest;
    }
    if (rest != NIL)
        expected("a list", args[1]);
    return FALSE;
}

PRIMITIVE(equal) {
    return boolean(is_equal(args[0], args[1]));
}

PRIMITIVE(is_procedure) {
    return boolean(is_closure(args[0]) || is_primitive(args[0]));
}

PRIMITIVE(record) {
    struct record *result = allocate(RECORD, (size_t)count - 1);
    result->type = args[0];
    for (int i = 1; i < count; i++)
        result->fields[i - 1] = args[i];
    return object(result);
}

PRIMITIVE(values) {
    if (count == 1)
        return args[0];
    value result = make_sequence(VALUES, (size_t)count);
    memcpy(AS(vector, result)->items, args, (size_t)count * sizeof(value));
    return result;
}

PRIMITIVE(make_error) {
    return make_condition(PLAIN_ERROR, args[0], args[1]);
}

PRIMITIVE(error_part) {
    const struct condition *condition = AS(condition, checked(CONDITION, args[0]));
    return rt.primitive->variant ? condition->irritants : condition->message;
}

PRIMITIVE(is_error_of_kind) {
    return boolean(is(CONDITION, args[0]) &&
                   (int)AS(condition, args[0])->kind == rt.primitive->variant);
}

PRIMITIVE(give_variant) {
    return (value)rt.primitive->variant;
}

const struct primitive data_primitives[] = {
    {"list?", is_list, 1, 1, 0},
    {"length", length, 1, 1, 0},
    {"list", list, 0, MANY, 0},
    {"reverse", reverse, 1, 1, 0},
    {"append", append, 0, MANY, 0},
    {"memq", search, 2, 2, BY_EQ},
    {"memv", search, 2, 2, BY_EQV},
    {"%member", search, 2, 2, BY_EQUAL},
    {"assq", search, 2, 2, BY_EQ | IN_ENTRIES},
    {"assv", search, 2, 2, BY_EQV | IN_ENTRIES},
    {"%assoc", search, 2, 2, BY_EQUAL | IN_ENTRIES},
    {"equal?", equal, 2, 2, 0},
    {"procedure?", is_procedure, 1, 1, 0},
    {"%record", record, 1, MANY, 0},
    {"values", values, 0, MANY, 0},
    {"%make-error", make_error, 2, 2, 0},
    {"error-object-message", error_part, 1, 1, false},
    {"error-object-irritants", error_part, 1, 1, true},
    {"read-error?", is_error_of_kind, 1, 1, READ_ERROR},
    {"file-error?", is_error_of_kind, 1, 1, FILE_ERROR},
    {"eof-object", give_variant, 0, 0, (int)END_OF_FILE},
    {0},
};

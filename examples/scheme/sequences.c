/* The primitives that vectors, strings and bytevectors share. Each one's variant is its type. */
#include "runtime.h"

#include <string.h>

static size_t length_of(value sequence) {
    return *(size_t *)(sequence - TAG_OBJECT);
}

static size_t element_bytes(enum type type) {
    return type == VECTOR ? sizeof(value) : type == STRING ? sizeof(uint32_t) : 1;
}

static void *address_of(value sequence, size_t index) {
    return AS(bytevector, sequence)->bytes + index * element_bytes(type_of(sequence));
}

static enum type own_type(void) {
    return (enum type)rt.primitive->variant;
}

static value element_at(value sequence, size_t index) {
    return is(VECTOR, sequence) ? AS(vector, sequence)->items[index]
                                : character(AS(string, sequence)->chars[index]);
}

static inline void set_element(enum type type, value sequence, size_t index, value element) {
    if (type == VECTOR)
        vlhgc_store(rt.m, &AS(vector, sequence)->items[index], element);
    else if (type == STRING)
        AS(string, sequence)->chars[index] = checked_char(element);
    else
        AS(bytevector, sequence)->bytes[index] = (uint8_t)checked_index(element, 0, UINT8_MAX);
}

struct range checked_range(value sequence, const value *args, int count, int first) {
    struct range range = {0, length_of(sequence)};
    if (count > first)
        range.start = checked_index(args[first], 0, range.end);
    if (count > first + 1)
        range.end = checked_index(args[first + 1], range.start, range.end);
    return range;
}

PRIMITIVE(make) {
    enum type type = own_type();
    size_t length = checked_index(args[0], 0, FIXNUM_MAX);
    value result = make_sequence(type, length);
    value element = count > 1 ? args[1] : type == STRING ? character(' ') : 0;
    if (type == VECTOR && element) /* the newest object needs no barrier */
        for (size_t i = 0; i < length; i++)
            AS(vector, result)->items[i] = element;
    else if (element || type == STRING)
        for (size_t i = 0; i < length; i++)
            set_element(type, result, i, element);
    return result;
}

PRIMITIVE(of_arguments) {
    enum type type = own_type();
    value result = make_sequence(type, (size_t)count);
    for (int i = 0; i < count; i++)
        set_element(type, result, (size_t)i, args[i]);
    return result;
}

PRIMITIVE(of_list) {
    enum type type = own_type();
    value result = make_sequence(type, checked_length(args[0]));
    size_t i = 0;
    for (value rest = args[0]; rest != NIL; rest = CDR(rest))
        set_element(type, result, i++, CAR(rest));
    return result;
}

PRIMITIVE(to_list) {
    struct range range = checked_range(checked(own_type(), args[0]), args, count, 1);
    value list = NIL;
    while (range.end > range.start)
        list = cons(element_at(args[0], --range.end), list);
    return list;
}

PRIMITIVE(convert) {
    enum type type = own_type() == VECTOR ? STRING : VECTOR;
    struct range range = checked_range(checked(own_type(), args[0]), args, count, 1);
    value result = make_sequence(type, range.end - range.start);
    for (size_t i = range.start; i < range.end; i++)
        set_element(type, result, i - range.start, element_at(args[0], i));
    return result;
}

PRIMITIVE(set) {
    size_t index = checked_index(args[1], 0, FIXNUM_MAX);
    if (index >= length_of(checked(STRING, args[0])))
        fail(args[1], "string-set!: out of range:");
    set_element(STRING, args[0], index, args[2]);
    return UNSPECIFIED;
}

PRIMITIVE(fill) {
    enum type type = own_type();
    struct range range = checked_range(checked(type, args[0]), args, count, 2);
    for (size_t i = range.start; i < range.end; i++)
        set_element(type, args[0], i, args[1]);
    return UNSPECIFIED;
}

PRIMITIVE(copy) {
    struct range range = checked_range(checked(own_type(), args[0]), args, count, 1);
    size_t length = range.end - range.start;
    value result = make_sequence(own_type(), length);
    memcpy(address_of(result, 0), address_of(args[0], range.start),
           length * element_bytes(own_type()));
    return result;
}

PRIMITIVE(copy_into) {
    struct range range = checked_range(checked(own_type(), args[2]), args, count, 3);
    size_t length = range.end - range.start, room = length_of(checked(own_type(), args[0]));
    size_t at = checked_index(args[1], 0, room);
    if (length > room - at)
        fail(args[1], "%s: no room for %zu elements at", rt.primitive->name, length);
    void *to = address_of(args[0], at), *from = address_of(args[2], range.start);
    if (own_type() == VECTOR)
        vlhgc_copy_slots(rt.m, to, from, length);
    else
        memmove(to, from, length * element_bytes(own_type()));
    return UNSPECIFIED;
}

PRIMITIVE(append) {
    size_t length = 0;
    for (int i = 0; i < count; i++)
        length += length_of(checked(own_type(), args[i]));
    value result = make_sequence(own_type(), length);
    void *end = address_of(result, 0);
    for (int i = 0; i < count; i++) {
        size_t bytes = length_of(args[i]) * element_bytes(own_type());
        end = (char *)memcpy(end, address_of(args[i], 0), bytes) + bytes;
    }
    return result;
}

const struct primitive sequence_primitives[] = {
    {"make-vector", make, 1, 2, VECTOR},
    {"make-string", make, 1, 2, STRING},
    {"make-bytevector", make, 1, 2, BYTEVECTOR},
    {"vector", of_arguments, 0, MANY, VECTOR},
    {"string", of_arguments, 0, MANY, STRING},
    {"bytevector", of_arguments, 0, MANY, BYTEVECTOR},
    {"list->vector", of_list, 1, 1, VECTOR},
    {"list->string", of_list, 1, 1, STRING},
    {"vector->list", to_list, 1, 3, VECTOR},
    {"string->list", to_list, 1, 3, STRING},
    {"vector->string", convert, 1, 3, VECTOR},
    {"string->vector", convert, 1, 3, STRING},
    {"string-set!", set, 3, 3, STRING},
    {"vector-fill!", fill, 2, 4, VECTOR},
    {"string-fill!", fill, 2, 4, STRING},
    {"vector-copy", copy, 1, 3, VECTOR},
    {"string-copy", copy, 1, 3, STRING},
    {"substring", copy, 2, 3, STRING},
    {"bytevector-copy", copy, 1, 3, BYTEVECTOR},
    {"vector-copy!", copy_into, 3, 5, VECTOR},
    {"string-copy!", copy_into, 3, 5, STRING},
    {"bytevector-copy!", copy_into, 3, 5, BYTEVECTOR},
    {"vector-append", append, 0, MANY, VECTOR},
    {"string-append", append, 0, MANY, STRING},
    {"bytevector-append", append, 0, MANY, BYTEVECTOR},
    {0},
};

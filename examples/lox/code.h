/* Compiled code. It lives outside the heap and holds no reference: it names strings by symbol.
 *
 * A call's frame is a run of slots on the value stack: the callee or `this`, the arguments, and
 * then locals and temporaries in stack order. The compiler knows the depth of that stack at every
 * point, so instructions name their slots, and nothing is pushed or popped at run time. */
#ifndef LOX_CODE_H
#define LOX_CODE_H

#include "value.h"

/* A name or a string literal, numbered from 1. */
typedef uint32_t symbol;

/* T, L and R stand for the slots `target`, `left` and `right`; K for `constant`. A name that ends
 * in _K takes K in place of R, and follows the plain form. */
#define EACH_OPCODE(X)                                                                     \
    /* These write T last, so T may be any slot. */                                        \
    X(MOVE)         /* T = L */                                                            \
    X(CONSTANT)     /* T = K */                                                            \
    X(STRING)       /* T = the text of `name` */                                           \
    X(GET_GLOBAL)   /* T = the global `name` */                                            \
    X(GET_CELL)     /* T = the captured variable number `right` */                         \
    X(GET_PROPERTY) /* T = L.name; `right` and `small` cache a class and its field */      \
    X(GET_SUPER)    /* T = the method `name` of the class R, bound to L */                 \
    X(NEGATE)       /* T = -L */                                                           \
    X(ADD)          /* T = L + R */                                                        \
    X(ADD_K)                                                                               \
    X(SUBTRACT)                                                                            \
    X(SUBTRACT_K)                                                                          \
    X(MULTIPLY)                                                                            \
    X(MULTIPLY_K)                                                                          \
    X(DIVIDE)                                                                              \
    X(DIVIDE_K)                                                                            \
    /* Tests: T = whether the outcome is `small`. */                                       \
    X(TRUTHY)                                                                              \
    X(EQUAL)                                                                               \
    X(EQUAL_K)                                                                             \
    X(LESS)                                                                                \
    X(LESS_K)                                                                              \
    X(GREATER)                                                                             \
    X(GREATER_K)                                                                           \
    /* The same tests in the same order, which jump if the outcome is `small`. */          \
    X(IF_TRUTHY)                                                                           \
    X(IF_EQUAL)                                                                            \
    X(IF_EQUAL_K)                                                                          \
    X(IF_LESS)                                                                             \
    X(IF_LESS_K)                                                                           \
    X(IF_GREATER)                                                                          \
    X(IF_GREATER_K)                                                                        \
    X(JUMP)                                                                                \
    X(DEFINE_GLOBAL) /* the global `name` = L */                                           \
    X(SET_GLOBAL)    /* the same, if it is defined */                                      \
    X(SET_CELL)      /* the captured variable number `right` = L */                        \
    X(SET_PROPERTY)  /* L.name = T, with the cache of GET_PROPERTY */                      \
    X(PRINT)         /* L */                                                               \
    X(CLOSURE)       /* T = a closure of `function` */                                     \
    X(CLOSE)         /* the variables from L up go out of scope */                         \
    X(CLASS)         /* T = a class called `name` */                                       \
    X(INHERIT)       /* the class L gets the methods of R */                               \
    X(METHOD)        /* the class L gets R as its method `name` */                         \
    /* Calls: the new frame starts at L, with `small` arguments. L gets the result. */     \
    X(CALL)                                                                                \
    X(INVOKE)       /* L.name(...) */                                                      \
    X(INVOKE_SUPER) /* the method `name` of the class R */                                 \
    X(RETURN)       /* L */                                                                \
    X(CLOSE_RETURN) /* the same, from a function whose variables may have been captured */ \
    X(HALT)

enum opcode {
#define X(name) OP_##name,
    EACH_OPCODE(X)
#undef X
};

struct instruction {
    uint8_t opcode;
    uint8_t small;
    uint16_t left;
    union {
        struct {
            uint16_t target;
            uint16_t live; /* the slots below this one are the frame's roots, if it allocates */
        };
        int32_t jump; /* in bytes, from this instruction */
    };
    union {
        struct {
            uint32_t right;
            symbol name;
        };
        value constant;
        struct function *function;
    };
};

/* Where a new closure finds one of its variables. */
struct capture {
    bool in_frame; /* `index` is a slot of the running frame, or else a cell of its closure */
    uint16_t index;
    uint32_t local; /* which variable it is, for the compiler */
};

struct function {
    struct instruction *code;
    unsigned arity;
    symbol name; /* 0 for a script */
    uint32_t *lines;
    struct capture *captures;
    size_t code_count, capture_count;
    struct function *older; /* in the VM's list of all functions */
};

#endif

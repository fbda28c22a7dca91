/* The instructions of a register machine.
 *
 * A procedure's registers are its frame: fp[0] is its closure, and its arguments follow. fp[-1]
 * holds where to return to, and then the result. Below, A, B and C are the registers that the
 * fields a, b and c number. An instruction that can allocate has in d how many are in use. */
#ifndef SCHEME_CODE_H
#define SCHEME_CODE_H

#include <stdint.h>

#define EACH_OPCODE(X)                                                                 \
    X(MOVE)         /* A = B */                                                        \
    X(IMMEDIATE)    /* A = the word b */                                               \
    X(CONSTANT)     /* A = statics[b] */                                               \
    X(GLOBAL)       /* the same, for a variable that may be unbound */                 \
    X(SET_GLOBAL)   /* statics[b] = A, if it is bound */                               \
    X(DEFINE)       /* statics[b] = A */                                               \
    X(CAPTURED)     /* A = the closure's value number b */                             \
    X(BOX)          /* A = a box that holds A */                                       \
    X(UNBOX)        /* A = what box B holds; statics[c] is its variable's name */      \
    X(SET_BOX)      /* box A holds B */                                                \
    X(CLOSURE)      /* A = code statics[b], over the c MOVE or CAPTURED that follow */ \
    X(PATCH)        /* value number c of closure A = B */                              \
    X(CALL)         /* A = the next register, called with the b after it */            \
    X(CALL_GLOBAL)  /* the same, calling statics[c] */                                 \
    X(TAIL)         /* calls C with the b registers from 1 */                          \
    X(TAIL_GLOBAL)  /* the same, calling statics[c] */                                 \
    X(PRIMITIVE)    /* A = primitive statics[c] of the registers from b up to d */     \
    X(RETURN)       /* returns A */                                                    \
    X(APPLY)        /* calls B with the list or the multiple values C, and returns */  \
    X(CONTINUATION) /* A = the frames below this one */                                \
    X(RESUME)       /* returns C to the frames B */                                    \
    X(UNDERFLOW)    /* where the lowest frame returns to */                            \
    X(JUMP)         /* skips a instructions */                                         \
    X(IF_EQ)        /* each IF jumps so when its test of B and C has the truth d */    \
    X(IF_EQ_WORD)   /* B is the word c */                                              \
    X(IF_EQ_STATIC) /* B is statics[c] */                                              \
    X(IF_EQV)                                                                          \
    X(IF_CHAR_EQ)                                                                      \
    X(IF_PAIR)                                                                         \
    X(IF_TYPE)   /* B has the type c */                                                \
    X(IF_RECORD) /* B is a record of type C */                                         \
    X(IF_SAME)   /* the comparisons of numbers; each _WORD takes the fixnum c */       \
    X(IF_SAME_WORD)                                                                    \
    X(IF_LESS)                                                                         \
    X(IF_LESS_WORD)                                                                    \
    X(IF_MORE)                                                                         \
    X(IF_MORE_WORD)                                                                    \
    X(IF_AT_MOST)                                                                      \
    X(IF_AT_MOST_WORD)                                                                 \
    X(IF_AT_LEAST)                                                                     \
    X(IF_AT_LEAST_WORD)                                                                \
    X(ADD) /* from here on, A = the procedure of that name, of B and C */              \
    X(ADD_WORD)                                                                        \
    X(SUBTRACT)                                                                        \
    X(SUBTRACT_WORD)                                                                   \
    X(MULTIPLY)                                                                        \
    X(DIVIDE)                                                                          \
    X(QUOTIENT)                                                                        \
    X(REMAINDER)                                                                       \
    X(MODULO)                                                                          \
    X(CONS)                                                                            \
    X(CAR)                                                                             \
    X(CDR)                                                                             \
    X(LENGTH) /* of B, which has the type c */                                         \
    X(VECTOR_REF)                                                                      \
    X(STRING_REF)                                                                      \
    X(BYTE_REF)                                                                        \
    X(RECORD_REF) /* field d of B, a record of type C */                               \
    X(SET_CAR)    /* from here on there is no result, and A, B and C are arguments */  \
    X(SET_CDR)                                                                         \
    X(VECTOR_SET)                                                                      \
    X(BYTE_SET)                                                                        \
    X(RECORD_SET) /* field d of A, a record of type B, = C */

#define OPCODE_NAME(name) OP_##name,
enum opcode { EACH_OPCODE(OPCODE_NAME) };

struct instruction {
    uint16_t op, d;
    int32_t a, b, c;
};

/* Code lies outside the heap, and is never freed. */
struct code {
    const char *name;
    int arity; /* the number of parameters; with a rest list, ~ the number before it */
    struct instruction start[];
};

#endif

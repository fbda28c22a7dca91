/* Calls of built-in procedures that need no frame. */
#include "tree.h"

#include <string.h>

enum { MAX_FOLDED_ARGUMENTS = 8 };

static const struct inlined instructions[] = {
    {"not", 1, OP_IF_EQ_WORD, (int)FALSE},
    {"null?", 1, OP_IF_EQ_WORD, (int)NIL},
    {"eof-object?", 1, OP_IF_EQ_WORD, (int)END_OF_FILE},
    {"eq?", 2, OP_IF_EQ, 0},
    {"eqv?", 2, OP_IF_EQV, 0},
    {"char=?", 2, OP_IF_CHAR_EQ, 0},
    {"pair?", 1, OP_IF_PAIR, 0},
    {"symbol?", 1, OP_IF_TYPE, SYMBOL},
    {"string?", 1, OP_IF_TYPE, STRING},
    {"vector?", 1, OP_IF_TYPE, VECTOR},
    {"bytevector?", 1, OP_IF_TYPE, BYTEVECTOR},
    {"port?", 1, OP_IF_TYPE, PORT},
    {"error-object?", 1, OP_IF_TYPE, CONDITION},
    {"%values?", 1, OP_IF_TYPE, VALUES},
    {"%record?", 2, OP_IF_RECORD, 0},
    {"=", 2, OP_IF_SAME, 0},
    {"<", 2, OP_IF_LESS, 0},
    {">", 2, OP_IF_MORE, 0},
    {"<=", 2, OP_IF_AT_MOST, 0},
    {">=", 2, OP_IF_AT_LEAST, 0},
    {"zero?", 1, OP_IF_SAME_WORD, 0},
    {"negative?", 1, OP_IF_LESS_WORD, 0},
    {"positive?", 1, OP_IF_MORE_WORD, 0},
    {"+", 2, OP_ADD, 0},
    {"-", 2, OP_SUBTRACT, 0},
    {"*", 2, OP_MULTIPLY, 0},
    {"/", 2, OP_DIVIDE, 0},
    {"quotient", 2, OP_QUOTIENT, 0},
    {"remainder", 2, OP_REMAINDER, 0},
    {"modulo", 2, OP_MODULO, 0},
    {"truncate-quotient", 2, OP_QUOTIENT, 0},
    {"truncate-remainder", 2, OP_REMAINDER, 0},
    {"floor-remainder", 2, OP_MODULO, 0},
    {"cons", 2, OP_CONS, 0},
    {"set-car!", 2, OP_SET_CAR, 0},
    {"set-cdr!", 2, OP_SET_CDR, 0},
    {"vector-length", 1, OP_LENGTH, VECTOR},
    {"string-length", 1, OP_LENGTH, STRING},
    {"bytevector-length", 1, OP_LENGTH, BYTEVECTOR},
    {"vector-ref", 2, OP_VECTOR_REF, 0},
    {"string-ref", 2, OP_STRING_REF, 0},
    {"bytevector-u8-ref", 2, OP_BYTE_REF, 0},
    {"vector-set!", 3, OP_VECTOR_SET, 0},
    {"bytevector-u8-set!", 3, OP_BYTE_SET, 0},
    {"%record-ref", 3, OP_RECORD_REF, 0}, /* these two end with the field's number */
    {"%record-set!", 4, OP_RECORD_SET, 0},
    {"%apply", 2, OP_APPLY, 0}, /* only as a tail call */
    {"%continuation", 0, OP_CONTINUATION, 0},
    {"%resume", 2, OP_RESUME, 0},
};

/* Stands for car, cdr and all their compositions, which are read off the name. */
static const struct inlined cxr = {"cxr", 1, OP_CAR, 0};

void bind_inlined(void) {
    for (size_t i = 0; i < COUNT(instructions); i++)
        add_binding(named(instructions[i].name), &builtin_scope, GLOBAL)->inlined =
            &instructions[i];
    for (unsigned path = 2; path < 32; path++) {
        char name[8] = "c";
        size_t length = 1;
        for (unsigned rest = path; rest > 1; rest >>= 1)
            name[length++] = rest & 1 ? 'd' : 'a';
        name[length++] = 'r';
        add_binding(name_of(name, length), &builtin_scope, GLOBAL)->inlined = &cxr;
    }
}

static struct node *instruction(enum opcode op, struct node *first, struct node *second) {
    struct node *node = node_of(N_INSTRUCTION, first, second);
    node->op = op;
    return node;
}

static struct node *without_callee(struct node *call, enum node_kind kind) {
    call->kind = kind;
    call->count--;
    memmove(call->parts, call->parts + 1, (size_t)call->count * sizeof(struct node *));
    return call;
}

static struct node *as_instructions(const struct binding *builtin, struct node *call) {
    const struct inlined *inlined = builtin->inlined;
    int count = call->count - 1;
    if (inlined->op >= OP_ADD && inlined->op <= OP_DIVIDE && count > 2 &&
        count <= MAX_FOLDED_ARGUMENTS) {
        struct node *node = call->parts[1];
        for (int i = 2; i <= count; i++)
            node = instruction(inlined->op, node, call->parts[i]);
        return node;
    }
    if (count != inlined->arguments)
        return NULL;
    if (inlined == &cxr) {
        struct node *node = call->parts[1];
        for (size_t i = builtin->name->bytes - 2; i > 0; i--)
            node = instruction(builtin->name->text[i] == 'a' ? OP_CAR : OP_CDR, node, NULL);
        return node;
    }
    struct node *node = without_callee(call, N_INSTRUCTION);
    node->op = inlined->op;
    node->operand = inlined->operand;
    if (node->op == OP_RECORD_REF || node->op == OP_RECORD_SET)
        node->operand = (int)fixnum_of(node->parts[--node->count]->constant->word);
    return node;
}

struct node *inline_call(const struct binding *global, struct node *call) {
    const struct binding *builtin = global->scope == &builtin_scope ? global
                                    : global->name->redefined       ? NULL
                                                                    : global->builtin;
    if (!builtin)
        return call;
    struct node *node = builtin->inlined ? as_instructions(builtin, call) : NULL;
    if (node)
        return node;
    value procedure = rt.statics[builtin->slot];
    if (!is_primitive(procedure) || call->count - 1 < primitive_of(procedure)->least ||
        call->count - 1 > primitive_of(procedure)->most)
        return call;
    call->slot = builtin->slot;
    return without_callee(call, N_PRIMITIVE);
}

/* Calls of built-in procedures that need no frame.
 *
 * A program may redefine such a procedure at any time. So each of its inlined calls has a plain
 * twin, out of the way at the end of the code, and a redefinition patches in a jump to the twin. */
#include "tree.h"

#include <string.h>

enum { MAX_INLINED_ARGUMENTS = 8 };

struct patch {
    struct instruction *site;
    const struct instruction *target;
    struct patch *next;
};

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

static bool fits_instructions(const struct binding *builtin, int count) {
    const struct inlined *inlined = builtin->inlined;
    return inlined && (count == inlined->arguments ||
                       (inlined->op >= OP_ADD && inlined->op <= OP_DIVIDE && count > 2));
}

static struct node *as_instructions(const struct binding *builtin, struct node *call) {
    const struct inlined *inlined = builtin->inlined;
    int count = call->count - 1;
    if (count > inlined->arguments) {
        struct node *node = call->parts[1];
        for (int i = 2; i <= count; i++)
            node = instruction(inlined->op, node, call->parts[i]);
        return node;
    }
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

static bool fits_primitive(const struct binding *builtin, int count) {
    value procedure = rt.statics[builtin->slot];
    return is_primitive(procedure) && count >= primitive_of(procedure)->least &&
           count <= primitive_of(procedure)->most;
}

static struct node *as_primitive(const struct binding *builtin, int pushed_arguments,
                                 struct node *call) {
    struct node *node = call ? without_callee(call, N_PRIMITIVE) : new_node(N_PRIMITIVE, 0);
    node->slot = builtin->slot;
    node->operand = pushed_arguments;
    return node;
}

/* Both forms of the call read variables, so that the code of its arguments exists once. Only an
 * instruction's later arguments may stay constants, which it can often hold itself. */
static struct node *with_twin(const struct binding *builtin, struct node *call) {
    struct node *node = new_node(N_INLINED, call->count - 1);
    node->in_a_row = !fits_instructions(builtin, node->count);
    node->variables = scratch((size_t)node->count * sizeof(struct variable *));
    node->plain = call;
    node->count = 0;
    struct node *copy = new_node(N_CALL, call->count);
    for (int i = 1; i < call->count; i++) {
        if (node->in_a_row || i == 1 || call->parts[i]->kind != N_CONSTANT) {
            node->parts[node->count] = call->parts[i];
            call->parts[i] = new_node(N_LOCAL, 0);
            call->parts[i]->variable = scratch(sizeof(struct variable));
            node->variables[node->count++] = call->parts[i]->variable;
        }
        copy->parts[i] = call->parts[i];
    }
    node->fast =
        node->in_a_row ? as_primitive(builtin, node->count, NULL) : as_instructions(builtin, copy);
    return node;
}

/* A `not` of an inlined call joins both its forms, so that a branch on it stays one instruction. */
static struct node *negated(const struct binding *builtin, struct node *call) {
    struct node *node = call->parts[1];
    node->fast = as_instructions(builtin, node_of(N_CALL, call->parts[0], node->fast));
    call->parts[1] = node->plain;
    node->plain = call;
    return node;
}

struct node *inline_call(struct node *call) {
    const struct binding *global = call->parts[0]->binding;
    const struct binding *builtin = global->scope == &builtin_scope ? global : global->builtin;
    int count = call->count - 1;
    if (!builtin || count > MAX_INLINED_ARGUMENTS ||
        !(fits_instructions(builtin, count) || fits_primitive(builtin, count)))
        return call;
    if (global == builtin)
        return fits_instructions(builtin, count) ? as_instructions(builtin, call)
                                                 : as_primitive(builtin, 0, call);
    if (global->redefined)
        return call;
    if (is_word(&builtin->name->identifier, "not") && call->parts[1]->kind == N_INLINED)
        return negated(builtin, call);
    return with_twin(builtin, call);
}

void patch_if_redefined(struct binding *global, struct instruction *site,
                        const struct instruction *target) {
    struct patch *patch = permanent(sizeof *patch);
    *patch = (struct patch){site, target, global->patches};
    global->patches = patch;
    if (global->redefined)
        redefine(global);
}

void redefine(struct binding *global) {
    global->redefined = true;
    for (const struct patch *patch = global->patches; patch; patch = patch->next)
        *patch->site =
            (struct instruction){.op = OP_JUMP, .a = (int)(patch->target - patch->site - 1)};
    global->patches = NULL;
}

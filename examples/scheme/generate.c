/* Turns a tree into instructions, in one pass. Registers are taken and given back like a stack. */
#include "tree.h"
#include "vm.h"

#include <string.h>

/* Where a value is wanted, if not in a register. A register is written only as the last act of an
 * expression, so it may be one that the expression reads, or the first free one. */
enum { RETURNED = -1, UNUSED = -2 };

enum { SEARCH_BUDGET = 200 };

struct label {
    int position; /* -1 until it is placed */
    int waiting;  /* the newest jump that waits for that, or -1; each links to the one before */
};

struct capture {
    struct variable *variable;
    struct capture *next;
};

/* The plain twin of an inlined call: see inline.c. */
struct twin {
    struct node *call;
    int site, start; /* where the inlined form starts, and where this one does */
    int top, to;
    struct label *label; /* unless NULL, the call is a test that jumps here on the truth `when` */
    bool when;
    struct label after;
    struct twin *next;
};

struct function {
    struct node *lambda;
    struct instruction *code;
    int length, capacity;
    int top, registers; /* in use, and the most that ever were */
    struct capture *captures;
    int capture_count;
    struct twin *twins;
};

static void compile(struct function *f, struct node *node, int to);
static void branch(struct function *f, struct node *node, bool when, struct label *label);

/* ---- Instructions, labels and registers ---- */

static struct instruction *emit(struct function *f, enum opcode op, int a, int b, int c) {
    if (f->length == f->capacity) {
        struct instruction *grown =
            scratch((size_t)(f->capacity = 2 * f->capacity + 16) * sizeof *grown);
        f->code = f->length ? memcpy(grown, f->code, (size_t)f->length * sizeof *grown) : grown;
    }
    f->code[f->length] = (struct instruction){(uint16_t)op, (uint16_t)f->top, a, b, c};
    return &f->code[f->length++];
}

static struct label *new_label(void) {
    struct label *label = scratch(sizeof *label);
    *label = (struct label){-1, -1};
    return label;
}

static struct instruction *emit_jump(struct function *f, enum opcode op, struct label *label, int b,
                                     int c) {
    if (label->position >= 0)
        return emit(f, op, label->position - f->length - 1, b, c);
    int before = label->waiting;
    label->waiting = f->length;
    return emit(f, op, before, b, c);
}

static void place(struct function *f, struct label *label) {
    label->position = f->length;
    for (int jump = label->waiting; jump >= 0;) {
        int before = f->code[jump].a;
        f->code[jump].a = f->length - jump - 1;
        jump = before;
    }
}

static int reserve(struct function *f, int count) {
    if (count > MAX_REGISTERS - f->top)
        fail(UNBOUND, "a procedure has more than %d variables and pending values", MAX_REGISTERS);
    f->top += count;
    if (f->top > f->registers)
        f->registers = f->top;
    return f->top - count;
}

static int push(struct function *f, struct node *node) {
    compile(f, node, f->top);
    return reserve(f, 1);
}

static void deliver(struct function *f, int reg, int to) {
    if (to == RETURNED)
        emit(f, OP_RETURN, reg, 0, 0);
    else if (to != UNUSED && to != reg)
        emit(f, OP_MOVE, to, reg, 0);
}

static void produce(struct function *f, enum opcode op, int b, int c, int to) {
    int reg = to >= 0 ? to : f->top;
    emit(f, op, reg, b, c);
    deliver(f, reg, to);
}

static void produce_word(struct function *f, value word, int to) {
    if (to != UNUSED)
        produce(f, OP_IMMEDIATE, (int)word, 0, to);
}

static bool is_small_constant(const struct node *node) {
    return node->kind == N_CONSTANT && !node->constant->slot &&
           node->constant->word == (value)(int32_t)node->constant->word;
}

/* ---- Variables ---- */

/* -1 for a variable of an outer procedure. */
static int register_of(const struct function *f, const struct variable *variable) {
    if (variable == f->lambda->variable && !variable->assigned)
        return 0;
    return variable->owner == f ? variable->reg : -1;
}

static int capture(struct function *f, struct variable *variable) {
    struct capture **link = &f->captures;
    int index = 0;
    for (; *link; link = &(*link)->next, index++)
        if ((*link)->variable == variable)
            return index;
    *link = scratch(sizeof **link);
    (*link)->variable = variable;
    return f->capture_count++;
}

/* A register with the variable's value, or with its box. */
static int locate(struct function *f, struct variable *variable) {
    int reg = register_of(f, variable);
    if (reg < 0)
        emit(f, OP_CAPTURED, reg = reserve(f, 1), capture(f, variable), 0);
    return reg;
}

static void settle(struct function *f, struct variable *variable, int reg) {
    variable->owner = f;
    variable->reg = reg;
    if (variable->assigned)
        emit(f, OP_BOX, reg, 0, 0);
}

static int operand(struct function *f, struct node *node) {
    return node->kind == N_LOCAL && !node->variable->assigned ? locate(f, node->variable)
                                                              : push(f, node);
}

static void compile_local(struct function *f, struct variable *variable, int to) {
    if (variable->assigned)
        produce(f, OP_UNBOX, locate(f, variable), add_static((value)variable->name), to);
    else if (register_of(f, variable) < 0)
        produce(f, OP_CAPTURED, capture(f, variable), 0, to);
    else
        deliver(f, register_of(f, variable), to);
}

/* ---- Inlined calls that a redefinition can undo ---- */

static void compile_form(struct function *f, struct node *form, const struct twin *twin) {
    if (twin->label)
        branch(f, form, twin->when, twin->label);
    else
        compile(f, form, twin->to);
}

static void compile_inlined(struct function *f, struct node *node, struct twin wanted) {
    for (int i = 0; i < node->count; i++)
        settle(f, node->variables[i], (node->in_a_row ? push : operand)(f, node->parts[i]));
    struct twin *twin = scratch(sizeof *twin);
    *twin = wanted;
    twin->call = node->plain;
    twin->site = f->length;
    twin->top = f->top;
    twin->next = f->twins;
    f->twins = twin;
    compile_form(f, node->fast, twin);
    twin->after.position = f->length;
}

static void compile_twins(struct function *f) {
    for (struct twin *twin = f->twins; twin; twin = twin->next) {
        twin->start = f->length;
        f->top = twin->top;
        compile_form(f, twin->call, twin);
        if (twin->to != RETURNED)
            emit_jump(f, OP_JUMP, &twin->after, 0, 0);
    }
}

/* A twin is one call, or calls of `not` around one. */
static void prepare_patches(const struct function *f, struct instruction *code) {
    for (const struct twin *twin = f->twins; twin; twin = twin->next)
        for (const struct node *call = twin->call; call && call->kind == N_CALL;
             call = call->count > 1 ? call->parts[1] : NULL)
            patch_if_redefined(call->parts[0]->binding, code + twin->site, code + twin->start);
}

/* ---- Procedures ---- */

static const struct code *compile_function(struct function *f) {
    struct node *lambda = f->lambda;
    reserve(f, 1 + lambda->parameters);
    for (int i = 0; i < lambda->parameters; i++)
        settle(f, lambda->variables[i], 1 + i);
    compile(f, lambda->parts[0], RETURNED);
    compile_twins(f);
    size_t bytes = (size_t)f->length * sizeof(struct instruction);
    struct code *code = permanent(sizeof *code + bytes);
    code->name = lambda->name;
    code->arity = lambda->has_rest ? ~(lambda->parameters - 1) : lambda->parameters;
    memcpy(code->start, f->code, bytes);
    prepare_patches(f, code->start);
    stack_expect_frame((size_t)f->registers + 1);
    return code;
}

static value bare_closure(const struct code *code) {
    struct closure *closure = allocate(CLOSURE, 0);
    closure->code = code;
    return (value)closure + TAG_CLOSURE;
}

/* Returns what the closure captures. */
static struct capture *compile_lambda(struct function *f, struct node *lambda, int to) {
    struct function *inner = scratch(sizeof *inner);
    inner->lambda = lambda;
    const struct code *code = compile_function(inner);
    if (!inner->captures) {
        produce(f, OP_CONSTANT, add_static(bare_closure(code)), 0, to);
        return NULL;
    }
    int result = to >= 0 ? to : f->top;
    emit(f, OP_CLOSURE, result, add_static((value)code), inner->capture_count);
    for (struct capture *c = inner->captures; c; c = c->next) {
        int reg = register_of(f, c->variable);
        emit(f, reg < 0 ? OP_CAPTURED : OP_MOVE, 0, reg < 0 ? capture(f, c->variable) : reg, 0);
    }
    deliver(f, result, to);
    return inner->captures;
}

/* A closure that captures a later one of its group is patched when all exist. */
static void compile_procedures(struct function *f, struct node *group) {
    struct capture **captures = scratch((size_t)group->count * sizeof *captures);
    int first = reserve(f, group->count);
    for (int i = 0; i < group->count; i++)
        settle(f, group->parts[i]->variable, first + i);
    for (int i = 0; i < group->count; i++)
        captures[i] = compile_lambda(f, group->parts[i], first + i);
    for (int i = 0; i < group->count; i++) {
        int index = 0;
        for (struct capture *c = captures[i]; c; c = c->next, index++)
            if (register_of(f, c->variable) > first + i)
                emit(f, OP_PATCH, first + i, c->variable->reg, index);
    }
}

/* ---- Calls ---- */

/* Also true when the search runs out of budget. */
static bool may_read(const struct function *f, const struct node *node, int reg, int *budget) {
    if (--*budget < 0 || ((node->kind == N_LOCAL || node->kind == N_SET_LOCAL) &&
                          register_of(f, node->variable) == reg))
        return true;
    for (int i = 0; i < node->count; i++)
        if (may_read(f, node->parts[i], reg, budget))
            return true;
    return false;
}

/* Puts a call's arguments into the registers from `first`: at once where no later argument reads
 * what is there, and otherwise by way of a free register. */
static void replace_arguments(struct function *f, struct node *call, int first) {
    int count = call->count - 1, *sources = scratch((size_t)count * sizeof(int));
    for (int i = 0; i < count; i++) {
        struct node *argument = call->parts[i + 1];
        bool stays = argument->kind == N_LOCAL && !argument->variable->assigned &&
                     register_of(f, argument->variable) == first + i;
        bool is_read = false;
        for (int later = i + 2, budget = SEARCH_BUDGET; later <= count && !is_read; later++)
            is_read = may_read(f, call->parts[later], first + i, &budget);
        if (is_read && !stays)
            sources[i] = push(f, argument);
        else
            compile(f, argument, sources[i] = first + i);
    }
    for (int i = 0; i < count; i++)
        deliver(f, sources[i], first + i);
}

static void compile_tail_call(struct function *f, struct node *call) {
    struct node *callee = call->parts[0];
    int count = call->count - 1;
    if (f->top <= count)
        reserve(f, count + 1 - f->top);
    if (callee->kind == N_GLOBAL) {
        replace_arguments(f, call, 1);
        emit(f, OP_TAIL_GLOBAL, 0, count, callee->slot);
        return;
    }
    int reg = operand(f, callee);
    if (reg && reg <= count) {
        deliver(f, reg, f->top);
        reg = reserve(f, 1);
    }
    replace_arguments(f, call, 1);
    if (!reg && !f->lambda->has_rest && count == f->lambda->parameters)
        emit(f, OP_JUMP, -f->length - 1, 0, 0);
    else
        emit(f, OP_TAIL, 0, count, reg);
}

static void compile_call(struct function *f, struct node *call, int to) {
    struct node *callee = call->parts[0];
    if (callee->kind == N_LOCAL && callee->variable->loop) {
        replace_arguments(f, call, callee->variable->reg);
        emit_jump(f, OP_JUMP, callee->variable->start, 0, 0);
    } else if (to == RETURNED) {
        compile_tail_call(f, call);
    } else {
        int base = reserve(f, callee->kind == N_GLOBAL ? 2 : 1);
        for (int i = callee->kind == N_GLOBAL; i < call->count; i++)
            push(f, call->parts[i]);
        emit(f, callee->kind == N_GLOBAL ? OP_CALL_GLOBAL : OP_CALL, base, call->count - 1,
             callee->slot);
        deliver(f, base, to);
    }
}

static void compile_loop(struct function *f, struct node *loop, int to) {
    struct node *lambda = loop->parts[0], *entry = loop->parts[1];
    struct variable *variable = lambda->variable;
    struct label *end = new_label();
    variable->start = new_label();
    int first = variable->reg = reserve(f, lambda->parameters), top = f->top;
    if (entry->kind == N_CALL && entry->parts[0]->kind == N_LOCAL &&
        entry->parts[0]->variable == variable) {
        f->top = first;
        for (int i = 1; i < entry->count; i++)
            push(f, entry->parts[i]);
    } else {
        compile(f, entry, to);
        if (to != RETURNED)
            emit_jump(f, OP_JUMP, end, 0, 0);
    }
    f->top = top;
    place(f, variable->start);
    for (int i = 0; i < lambda->parameters; i++)
        settle(f, lambda->variables[i], first + i);
    compile(f, lambda->parts[0], to);
    place(f, end);
}

/* ---- Tests ---- */

static bool is_test(const struct node *node) {
    return node->kind == N_INSTRUCTION && node->op >= OP_IF_EQ && node->op <= OP_IF_AT_LEAST_WORD;
}

static void branch_on_instruction(struct function *f, struct node *test, bool when,
                                  struct label *label) {
    enum opcode op = test->op;
    struct node *first = test->parts[0], *second = test->count > 1 ? test->parts[1] : NULL;
    if (op == OP_IF_EQ_WORD && test->operand == (int)FALSE) {
        branch(f, first, !when, label);
        return;
    }
    if (op == OP_IF_EQV && second && second->kind == N_CONSTANT &&
        !is(FLONUM, literal_value(second->constant)))
        op = OP_IF_EQ;
    int b = operand(f, first), c = test->operand;
    if (second && is_small_constant(second) &&
        (op == OP_IF_EQ || (op >= OP_IF_SAME && is_fixnum(second->constant->word)))) {
        op++;
        c = (int)second->constant->word;
    } else if (second && op == OP_IF_EQ && second->kind == N_CONSTANT && second->constant->slot) {
        op = OP_IF_EQ_STATIC;
        c = second->constant->slot;
    } else if (second) {
        c = operand(f, second);
    }
    emit_jump(f, op, label, b, c)->d = when;
}

/* Jumps if the node's truth is `when`, and otherwise goes on. */
static void branch(struct function *f, struct node *node, bool when, struct label *label) {
    int top = f->top;
    if (is_test(node)) {
        branch_on_instruction(f, node, when, label);
    } else if (node->kind == N_INLINED) {
        compile_inlined(f, node, (struct twin){.label = label, .when = when});
    } else if (node->kind == N_AND || node->kind == N_OR) {
        struct label *end = new_label();
        bool decisive = node->kind == N_OR;
        for (int i = 0; i < node->count - 1; i++)
            branch(f, node->parts[i], decisive, decisive == when ? label : end);
        branch(f, node->parts[node->count - 1], when, label);
        place(f, end);
    } else if (node->kind == N_CONSTANT) {
        if ((literal_value(node->constant) != FALSE) == when)
            emit_jump(f, OP_JUMP, label, 0, 0);
    } else {
        emit_jump(f, OP_IF_EQ_WORD, label, operand(f, node), (int)FALSE)->d = !when;
    }
    f->top = top;
}

/* Ends the first of two alternatives, and starts the second. */
static void otherwise(struct function *f, struct label *second, struct label *end, int to) {
    if (to != RETURNED)
        emit_jump(f, OP_JUMP, end, 0, 0);
    place(f, second);
}

static void compile_if(struct function *f, struct node *node, int to) {
    struct label *no = new_label(), *end = new_label();
    branch(f, node->parts[0], false, no);
    compile(f, node->parts[1], to);
    if (to == UNUSED && node->parts[2]->kind == N_CONSTANT) {
        place(f, no);
        return;
    }
    otherwise(f, no, end, to);
    compile(f, node->parts[2], to);
    place(f, end);
}

/* The value of an `and`, of an `or`, or of a single test. */
static void compile_logic(struct function *f, struct node *node, int to) {
    struct label *decided = new_label(), *end = new_label();
    bool is_or = node->kind == N_OR;
    if (is_test(node)) {
        branch(f, node, false, decided);
        produce_word(f, TRUE, to);
    } else {
        for (int i = 0; i < node->count - 1; i++) {
            if (!is_or || is_test(node->parts[i]) || to == UNUSED) {
                branch(f, node->parts[i], is_or, decided);
                continue;
            }
            struct label *next = new_label();
            int top = f->top, reg = operand(f, node->parts[i]);
            emit_jump(f, OP_IF_EQ_WORD, next, reg, (int)FALSE)->d = true;
            deliver(f, reg, to);
            otherwise(f, next, end, to);
            f->top = top;
        }
        compile(f, node->parts[node->count - 1], to);
    }
    if (decided->waiting >= 0 && to != UNUSED) {
        otherwise(f, decided, end, to);
        produce_word(f, boolean(is_or), to);
    } else {
        place(f, decided);
    }
    place(f, end);
}

/* ---- Everything else ---- */

static void compile_instruction(struct function *f, struct node *node, int to) {
    enum opcode op = node->op;
    int regs[3] = {0, node->operand, 0}, count = node->count;
    if ((op == OP_ADD || op == OP_SUBTRACT) && is_small_constant(node->parts[1]) &&
        is_fixnum(node->parts[1]->constant->word)) {
        op++;
        regs[--count] = (int)node->parts[1]->constant->word;
    }
    for (int i = 0; i < count; i++)
        regs[i] = operand(f, node->parts[i]);
    bool is_store = op >= OP_SET_CAR || op == OP_SET_GLOBAL || op == OP_DEFINE;
    int result = to >= 0 ? to : f->top;
    struct instruction *instruction =
        is_store ? emit(f, op, regs[0], regs[1], regs[2]) : emit(f, op, result, regs[0], regs[1]);
    if (op == OP_RECORD_REF || op == OP_RECORD_SET)
        instruction->d = (uint16_t)node->operand;
    if (is_store)
        produce_word(f, UNSPECIFIED, to);
    else
        deliver(f, result, to);
}

static void compile_constant(struct function *f, struct node *node, int to) {
    struct syntax *constant = node->constant;
    if (is_small_constant(node))
        produce_word(f, constant->word, to);
    else if (to != UNUSED)
        produce(f, OP_CONSTANT, constant->slot ? constant->slot : add_static(constant->word), 0,
                to);
}

static void compile(struct function *f, struct node *node, int to) {
    int top = f->top;
    switch (node->kind) {
    case N_CONSTANT:
        compile_constant(f, node, to);
        break;
    case N_LOCAL:
        compile_local(f, node->variable, to);
        break;
    case N_GLOBAL:
        produce(f, OP_GLOBAL, node->slot, 0, to);
        break;
    case N_SET_LOCAL: {
        int source = operand(f, node->parts[0]);
        emit(f, OP_SET_BOX, locate(f, node->variable), source, 0);
        produce_word(f, UNSPECIFIED, to);
        break;
    }
    case N_IF:
        compile_if(f, node, to);
        break;
    case N_AND:
    case N_OR:
        compile_logic(f, node, to);
        break;
    case N_LAMBDA:
        compile_lambda(f, node, to);
        break;
    case N_CALL:
        compile_call(f, node, to);
        break;
    case N_PRIMITIVE:
        for (int i = 0; i < node->count; i++)
            push(f, node->parts[i]);
        produce(f, OP_PRIMITIVE, top - node->operand, node->slot, to);
        break;
    case N_INLINED:
        compile_inlined(f, node, (struct twin){.to = to});
        break;
    case N_INSTRUCTION:
        (is_test(node) ? compile_logic : compile_instruction)(f, node, to);
        break;
    case N_BLOCK:
        for (int i = 0; i < node->count; i++)
            compile(f, node->parts[i], i == node->count - 1 ? to : UNUSED);
        break;
    case N_BIND:
        settle(f, node->variable, push(f, node->parts[0]));
        return;
    case N_PROCEDURES:
        compile_procedures(f, node);
        return;
    case N_LOOP:
        compile_loop(f, node, to);
        break;
    }
    f->top = top;
}

value generate(struct node *lambda) {
    struct function f = {.lambda = lambda};
    return bare_closure(compile_function(&f));
}

/* Writes instructions, and merges each with the one before where it can.
 *
 * The parser thinks in terms of a stack: `a = a + 1;` copies a to the top, loads 1, adds, assigns
 * and discards. An instruction takes back the copy or the constant just before it, and reads the
 * original instead, so here one ADD_K remains. Nothing runs between the two, so no side effect can
 * change its place, and every slot below an instruction's `live` has really been written. */
#include "compiler.h"

static void append(struct compiler *c, struct instruction instruction, uint32_t line) {
    struct builder *b = c->builder;
    struct function *f = b->function;
    f->code = lox_grow(c->vm, f->code, f->code_count, &b->code_capacity, sizeof *f->code);
    f->lines = lox_grow(c->vm, f->lines, f->code_count, &b->line_capacity, sizeof *f->lines);
    f->code[f->code_count] = instruction;
    f->lines[f->code_count++] = line;
}

static void keep_alive(struct instruction *instruction, unsigned slot) {
    if (slot >= instruction->live)
        instruction->live = slot + 1;
}

void emit(struct compiler *c, struct instruction instruction) {
    /* Operands that have been popped are still roots while their instruction allocates. */
    instruction.live = c->builder->depth;
    keep_alive(&instruction, instruction.left);
    if (instruction.opcode == OP_ADD || instruction.opcode == OP_METHOD)
        keep_alive(&instruction, instruction.right);
    if (instruction.opcode == OP_SET_PROPERTY)
        keep_alive(&instruction, instruction.target);
    append(c, instruction, c->last.line);
}

unsigned push_slot(struct compiler *c) {
    if (c->builder->depth == FRAME_SLOTS)
        give_up(c, "Can't have more than 65535 values in use at once.");
    return c->builder->depth++;
}

void emit_value(struct compiler *c, struct instruction instruction) {
    instruction.target = c->builder->depth;
    emit(c, instruction);
    push_slot(c);
}

/* The last instruction, if it alone makes the top value and could put it anywhere else. */
static struct instruction *producer(struct compiler *c) {
    struct builder *b = c->builder;
    if (b->function->code_count <= b->last_label)
        return NULL;
    struct instruction *last = &b->function->code[b->function->code_count - 1];
    return last->opcode < OP_IF_TRUTHY && last->target == b->depth - 1 ? last : NULL;
}

static bool is_test(const struct instruction *instruction) {
    return instruction && instruction->opcode >= OP_TRUTHY;
}

/* Pops the top value and removes its instruction, if that has the given opcode. */
static const struct instruction *take_back(struct compiler *c, enum opcode opcode) {
    const struct instruction *last = producer(c);
    if (!last || last->opcode != opcode)
        return NULL;
    c->builder->function->code_count--;
    c->builder->depth--;
    return last;
}

unsigned pop_operand(struct compiler *c) {
    const struct instruction *last = producer(c);
    bool copies_local = last && last->opcode == OP_MOVE && last->left < last->target;
    return copies_local ? take_back(c, OP_MOVE)->left : --c->builder->depth;
}

void push_operand(struct compiler *c, unsigned slot) {
    if (slot == c->builder->depth)
        push_slot(c);
    else
        EMIT_VALUE(c, OP_MOVE, .left = slot);
}

void discard(struct compiler *c) {
    if (!take_back(c, OP_MOVE))
        c->builder->depth--;
}

void emit_assignment(struct compiler *c, unsigned slot) {
    struct instruction *last = producer(c);
    if (last) {
        last->target = slot;
        c->builder->depth--;
        push_operand(c, slot);
    } else {
        EMIT(c, OP_MOVE, .target = slot, .left = c->builder->depth - 1);
    }
}

void emit_binary(struct compiler *c, enum opcode opcode, bool outcome) {
    struct instruction instruction = {.opcode = opcode, .small = outcome};
    const struct instruction *constant = take_back(c, OP_CONSTANT);
    if (constant) {
        instruction.opcode++;
        instruction.constant = constant->constant;
    } else {
        instruction.right = pop_operand(c);
    }
    instruction.left = pop_operand(c);
    emit_value(c, instruction);
}

void emit_not(struct compiler *c) {
    struct instruction *last = producer(c);
    if (is_test(last))
        last->small = !last->small;
    else
        EMIT_VALUE(c, OP_TRUTHY, .left = pop_operand(c), .small = false);
}

size_t label(struct compiler *c) {
    return c->builder->last_label = c->builder->function->code_count;
}

size_t emit_jump(struct compiler *c) {
    EMIT(c, OP_JUMP, .jump = 0);
    return label(c) - 1;
}

void aim(struct compiler *c, size_t jump, size_t destination) {
    struct instruction *code = c->builder->function->code;
    c->builder->function->code[jump].jump =
        (int32_t)((char *)&code[destination] - (char *)&code[jump]);
}

size_t emit_branch(struct compiler *c, bool truth) {
    struct instruction *last = producer(c);
    if (is_test(last)) {
        last->opcode += OP_IF_TRUTHY - OP_TRUTHY;
        last->small = last->small == truth;
        c->builder->depth--;
    } else {
        EMIT(c, OP_IF_TRUTHY, .left = pop_operand(c), .small = truth);
    }
    return label(c) - 1;
}

size_t emit_short_circuit(struct compiler *c, bool truth) {
    EMIT(c, OP_IF_TRUTHY, .left = --c->builder->depth, .small = truth);
    return label(c) - 1;
}

void emit_copy(struct compiler *c, size_t from, size_t to) {
    const struct function *function = c->builder->function;
    for (size_t i = from; i < to; i++)
        append(c, function->code[i], function->lines[i]);
}

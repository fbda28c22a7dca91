/* What the parts of the compiler share. It makes one pass, and writes code as it parses. */
#ifndef LOX_COMPILER_H
#define LOX_COMPILER_H

#include "object.h"
#include "scanner.h"

/* All but the first are there because programs and tests written for the book expect them. */
enum {
    MAX_NESTING = 2000,
    MAX_ARGUMENTS = 255,
    MAX_LOCALS = 256, /* with the frame's first slot */
    MAX_CAPTURES = 256,
    MAX_LITERALS = 256,
    MAX_LOOP_TOKENS = 65000
};

enum function_kind { SCRIPT, FUNCTION, METHOD, INITIALIZER };
enum class_kind { NO_CLASS, BASE_CLASS, SUBCLASS };

/* A function whose end has not been reached. */
struct builder {
    struct builder *outer;
    struct function *function;
    enum function_kind kind;
    size_t code_capacity, line_capacity, capture_capacity;
    size_t first_local;
    size_t last_label; /* code before it may be skipped by a jump, and must stay as it is */
    unsigned depth;    /* the slots in use */
    unsigned literals;
    bool is_captured_from;
};

struct local {
    symbol name;
    size_t shadowed; /* what the symbol's `local` was before */
    unsigned scope, slot;
    bool is_ready, is_captured;
};

struct compiler {
    struct vm *vm;
    struct scanner scanner;
    struct token last, next; /* on either side of the parser's position */
    size_t token_count;
    unsigned nesting;
    bool failed;
    bool recovering; /* from an error, so that others are not reported */

    struct builder *builder;
    enum class_kind class_kind;
    unsigned scope;       /* 0 is global */
    struct local *locals; /* of all the open scopes of all the open functions */
    size_t local_count, local_capacity;
};

/* ---- Tokens and errors: parser.c ---- */

void step(struct compiler *c);
bool skip_if(struct compiler *c, int kind);
void expect(struct compiler *c, int kind, const char *message);
symbol expect_name(struct compiler *c, const char *message);
symbol symbol_named(struct compiler *c, const char *text);

void report(struct compiler *c, const struct token *where, const char *message);

/* Reports an error and ends the compilation. */
_Noreturn void give_up(struct compiler *c, const char *message);

/* After an error, skips to what looks like the start of a statement. */
void recover(struct compiler *c);

/* Counts one more level of the parser's recursion. The caller takes it off `c->nesting` again. */
void nest(struct compiler *c);

/* ---- Code: emit.c ----
 *
 * Each expression leaves its value in a new slot on top of the frame. */

#define EMIT(c, op, ...) emit(c, (struct instruction){.opcode = (op), __VA_ARGS__})
#define EMIT_VALUE(c, op, ...) emit_value(c, (struct instruction){.opcode = (op), __VA_ARGS__})

void emit(struct compiler *c, struct instruction instruction);

/* Emits an instruction whose target is a new slot on top. */
void emit_value(struct compiler *c, struct instruction instruction);
unsigned push_slot(struct compiler *c);

/* Takes the top value off, and returns the slot in which the next instruction finds it. */
unsigned pop_operand(struct compiler *c);

/* Undoes pop_operand, once its instruction has been emitted. */
void push_operand(struct compiler *c, unsigned slot);
void discard(struct compiler *c);

/* Copies the top value into a local's slot. */
void emit_assignment(struct compiler *c, unsigned slot);

/* Replace the top values with a result. `outcome` is what makes a test true. */
void emit_binary(struct compiler *c, enum opcode opcode, bool outcome);
void emit_not(struct compiler *c);

/* Positions are indexes into the code. A jump is aimed after it has been emitted. */
size_t label(struct compiler *c);
size_t emit_jump(struct compiler *c);
void aim(struct compiler *c, size_t jump, size_t destination);

/* Jumps if the truth of the top value is `truth`. The first takes the value off. The second takes
 * it off only for the code that is jumped over. */
size_t emit_branch(struct compiler *c, bool truth);
size_t emit_short_circuit(struct compiler *c, bool truth);

/* Emits the code between two labels again. */
void emit_copy(struct compiler *c, size_t from, size_t to);

/* ---- Variables: scope.c ---- */

void function_begin(struct compiler *c, struct builder *builder, enum function_kind kind,
                    symbol name);
struct function *function_end(struct compiler *c);
void scope_end(struct compiler *c);
void forget_locals(struct compiler *c, size_t kept);

/* Declares a variable, whose value the code will put in the next slot. */
void declare(struct compiler *c, symbol name);

/* Lets the code use the newest variable, if it is a local. */
void make_ready(struct compiler *c);

/* Makes the top value that of the variable just declared. */
void define(struct compiler *c, symbol name);

/* How the code reaches a variable: `get` is MOVE, GET_CELL or GET_GLOBAL. */
struct variable {
    enum opcode get;
    unsigned index;
};
struct variable resolve(struct compiler *c, symbol name);
void emit_get(struct compiler *c, struct variable variable);
void emit_set(struct compiler *c, struct variable variable);

/* ---- expression.c ---- */

void expression(struct compiler *c);

#endif

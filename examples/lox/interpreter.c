/* Runs compiled code. The instruction, the frame and its slots are held in local variables, and the
 * collector sees none of them: SAVE writes them out before anything that allocates or fails. */
#include <math.h>
#include <time.h>

#include "object.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

static void print_function(const struct vm *vm, value closure) {
    printf("<fn %s>\n", symbol_text(vm, ((struct closure *)unbox(closure))->function->name));
}

static void print_value(const struct vm *vm, value v) {
    if (is_number(v)) {
        printf("%g\n", as_number(v));
    } else if (has_tag(v, TAG_CONSTANT)) {
        puts(v == NIL ? "nil" : v == TRUE ? "true" : v == FALSE ? "false" : "<native fn>");
    } else if (has_tag(v, TAG_STRING)) {
        const struct string *string = unbox(v);
        fwrite(string->chars, 1, string->length, stdout);
        putchar('\n');
    } else if (has_tag(v, TAG_INSTANCE)) {
        printf("%s instance\n", symbol_text(vm, class_of(v)->name));
    } else if (has_tag(v, TAG_CLOSURE)) {
        print_function(vm, v);
    } else if (is_other(v, vm->types.class)) {
        puts(symbol_text(vm, ((struct class *)unbox(v))->name));
    } else {
        print_function(vm, ((struct bound_method *)unbox(v))->closure);
    }
}

/* The slot of the field that an instruction names, or NULL if it takes more to find. The
 * instruction remembers the last class that it saw; a field's number in a class never changes. */
static inline value *field_slot(struct instruction *ip, value receiver) {
    if (UNLIKELY(!has_tag(receiver, TAG_INSTANCE)))
        return NULL;
    struct instance *instance = unbox(receiver);
    const struct class *class = unbox(instance->class);
    if (UNLIKELY(class->serial != ip->right)) {
        const struct entry *member = table_find(class->members, ip->name);
        if (!member->name || member->field == NOT_A_FIELD || !class->serial)
            return NULL;
        ip->right = class->serial;
        ip->small = (uint8_t)member->field;
    }
    return LIKELY(ip->small < (int64_t)instance->extra) ? &instance->fields[ip->small] : NULL;
}

static value get_property(struct vm *vm, const value *receiver, symbol name) {
    if (!has_tag(*receiver, TAG_INSTANCE))
        lox_fail(vm, "Only instances have properties.");
    value field = instance_field(vm, *receiver, name);
    if (field != ABSENT)
        return field;
    return method_bind(vm, receiver, class_method(vm, class_of(*receiver), name));
}

static inline struct cell *cell_of(const struct frame *frame, size_t index) {
    return unbox(((struct closure *)unbox(frame->closure))->cells[index]);
}

#define TARGET base[ip->target]
#define LEFT base[ip->left]
#define RIGHT base[ip->right]
#define GLOBAL symbols[ip->name].global

#define SAVE() (frame->ip = ip, vm->frame = frame, vm->top = base + ip->live)
#define FAIL(...) (SAVE(), lox_fail(vm, __VA_ARGS__))

/* Each instruction jumps straight to the next one's label, which predicts better than a switch. */
// NOLINTBEGIN(bugprone-macro-parentheses): statements, labels and operators take none
#define DISPATCH() goto *labels[ip->opcode]
#define NEXT() goto *labels[(++ip)->opcode]
#define JUMP_IF(condition)                                          \
    if (condition) {                                                \
        ip = (struct instruction *)(void *)((char *)ip + ip->jump); \
        DISPATCH();                                                 \
    }                                                               \
    NEXT()

#define RESULT_IS(condition)       \
    TARGET = from_bool(condition); \
    NEXT()

/* Any other value reads as a NaN, so the operands need a look only when the result is one. */
#define ARITHMETIC(operator, second, otherwise)                                 \
    {                                                                           \
        double result = as_number(LEFT) operator as_number(second);             \
        if (UNLIKELY(isnan(result)) && !(is_number(LEFT) && is_number(second))) \
            goto otherwise;                                                     \
        TARGET = from_number(result);                                           \
        NEXT();                                                                 \
    }

#define COMPARE(operator, second, THEN)                   \
    if (UNLIKELY(!is_number(LEFT) || !is_number(second))) \
        goto not_numbers;                                 \
    THEN((as_number(LEFT) operator as_number(second)) == ip->small)
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC diagnostic ignored "-Wpedantic" /* labels as values */

void lox_interpret(struct vm *vm, struct function *script) {
    static const void *const labels[] = {
#define X(name) &&name, // NOLINT(bugprone-macro-parentheses)
        EACH_OPCODE(X)
#undef X
    };
    struct symbol_entry *const symbols = vm->symbols;
    const value *const stack_limit = vm->stack + STACK_SLOTS;
    struct instruction *ip = script->code;
    struct frame *frame = vm->frames + 1;
    value *base = vm->stack;
    value callee;

    closure_push(vm, script, base);
    frame->closure = base[0];
    DISPATCH();

    /* ---- Variables ---- */
MOVE:
    TARGET = LEFT;
    NEXT();
CONSTANT:
    TARGET = ip->constant;
    NEXT();
STRING:
    TARGET = symbols[ip->name].text;
    NEXT();
GET_GLOBAL:
    if (UNLIKELY(GLOBAL == ABSENT))
        goto undefined;
    TARGET = GLOBAL;
    NEXT();
SET_GLOBAL:
    if (UNLIKELY(GLOBAL == ABSENT))
        goto undefined;
    GLOBAL = LEFT;
    NEXT();
DEFINE_GLOBAL:
    GLOBAL = LEFT;
    NEXT();
undefined:
    FAIL("Undefined variable '%s'.", symbol_text(vm, ip->name));
GET_CELL : {
    const struct cell *cell = cell_of(frame, ip->right);
    TARGET = cell->slot ? *cell->slot : cell->contents;
    NEXT();
}
SET_CELL : {
    struct cell *cell = cell_of(frame, ip->right);
    if (cell->slot)
        *cell->slot = LEFT;
    else
        vlhgc_store(vm->mutator, &cell->contents, LEFT);
    NEXT();
}
CLOSURE:
    SAVE();
    closure_push(vm, ip->function, base);
    NEXT();
CLOSE:
    cells_close(vm, &LEFT);
    NEXT();

    /* ---- Operators ---- */
NEGATE:
    if (UNLIKELY(!is_number(LEFT)))
        FAIL("Operand must be a number.");
    TARGET = from_number(-as_number(LEFT));
    NEXT();
ADD:
    ARITHMETIC(+, RIGHT, concatenate);
ADD_K:
    ARITHMETIC(+, ip->constant, not_addable);
SUBTRACT:
    ARITHMETIC(-, RIGHT, not_numbers);
SUBTRACT_K:
    ARITHMETIC(-, ip->constant, not_numbers);
MULTIPLY:
    ARITHMETIC(*, RIGHT, not_numbers);
MULTIPLY_K:
    ARITHMETIC(*, ip->constant, not_numbers);
DIVIDE:
    ARITHMETIC(/, RIGHT, not_numbers);
DIVIDE_K:
    ARITHMETIC(/, ip->constant, not_numbers);
concatenate:
    if (!has_tag(LEFT, TAG_STRING) || !has_tag(RIGHT, TAG_STRING))
        goto not_addable;
    SAVE();
    TARGET = string_concatenate(vm, &LEFT, &RIGHT);
    NEXT();
not_addable:
    FAIL("Operands must be two numbers or two strings.");
not_numbers:
    FAIL("Operands must be numbers.");

    /* ---- Tests and jumps ---- */
TRUTHY:
    RESULT_IS(is_truthy(LEFT) == ip->small);
EQUAL:
    RESULT_IS(values_equal(LEFT, RIGHT) == ip->small);
EQUAL_K:
    RESULT_IS(values_same(ip->constant, LEFT) == ip->small);
LESS:
    COMPARE(<, RIGHT, RESULT_IS);
LESS_K:
    COMPARE(<, ip->constant, RESULT_IS);
GREATER:
    COMPARE(>, RIGHT, RESULT_IS);
GREATER_K:
    COMPARE(>, ip->constant, RESULT_IS);
IF_TRUTHY:
    JUMP_IF(is_truthy(LEFT) == ip->small);
IF_EQUAL:
    JUMP_IF(values_equal(LEFT, RIGHT) == ip->small);
IF_EQUAL_K:
    JUMP_IF(values_same(ip->constant, LEFT) == ip->small);
IF_LESS:
    COMPARE(<, RIGHT, JUMP_IF);
IF_LESS_K:
    COMPARE(<, ip->constant, JUMP_IF);
IF_GREATER:
    COMPARE(>, RIGHT, JUMP_IF);
IF_GREATER_K:
    COMPARE(>, ip->constant, JUMP_IF);
JUMP:
    JUMP_IF(true);

    /* ---- Classes and properties ---- */
CLASS:
    SAVE();
    class_push(vm, ip->name);
    NEXT();
INHERIT:
    SAVE();
    class_inherit(vm, &LEFT, &RIGHT);
    NEXT();
METHOD:
    SAVE();
    class_add_method(vm, &LEFT, ip->name, &RIGHT);
    NEXT();
GET_PROPERTY : {
    const value *slot = field_slot(ip, LEFT);
    if (LIKELY(slot && *slot != ABSENT)) {
        TARGET = *slot;
        NEXT();
    }
    SAVE();
    TARGET = get_property(vm, &LEFT, ip->name);
    NEXT();
}
SET_PROPERTY : {
    value *slot = field_slot(ip, LEFT);
    if (LIKELY(slot)) {
        vlhgc_store(vm->mutator, slot, TARGET);
        NEXT();
    }
    if (!has_tag(LEFT, TAG_INSTANCE))
        FAIL("Only instances have fields.");
    SAVE();
    instance_set_field(vm, &LEFT, ip->name, &TARGET);
    NEXT();
}
GET_SUPER:
    SAVE();
    TARGET = method_bind(vm, &LEFT, class_method(vm, unbox(RIGHT), ip->name));
    NEXT();

    /* ---- Calls ---- */
#define ENTER()                                                                        \
    {                                                                                  \
        const struct function *function = ((struct closure *)unbox(callee))->function; \
        if (UNLIKELY(ip->small != function->arity))                                    \
            FAIL("Expected %u arguments but got %u.", function->arity, ip->small);     \
        if (UNLIKELY(&LEFT > stack_limit))                                             \
            FAIL("Stack overflow.");                                                   \
        base = &LEFT;                                                                  \
        frame->ip = ip;                                                                \
        (++frame)->closure = callee;                                                   \
        ip = function->code;                                                           \
        DISPATCH();                                                                    \
    }
INVOKE : {
    if (UNLIKELY(!has_tag(LEFT, TAG_INSTANCE)))
        FAIL("Only instances have methods.");
    const struct entry *member = table_find(class_of(LEFT)->members, ip->name);
    callee = member->contents;
    if (UNLIKELY(member->field != NOT_A_FIELD)) {
        /* A field comes before a method. Or the entry is free, and there is neither. */
        value field = instance_field(vm, LEFT, ip->name);
        if (field != ABSENT) {
            LEFT = field;
            goto CALL;
        }
        SAVE();
        callee = class_method(vm, class_of(LEFT), ip->name);
    }
    ENTER();
}
INVOKE_SUPER:
    SAVE();
    callee = class_method(vm, unbox(RIGHT), ip->name);
    ENTER();
CALL:
    callee = LEFT;
    if (LIKELY(has_tag(callee, TAG_CLOSURE)))
        ENTER();
    if (is_other(callee, vm->types.class)) {
        SAVE();
        instance_new(vm, &LEFT);
        callee = class_of(LEFT)->init;
        if (callee != ABSENT)
            ENTER();
        if (ip->small)
            FAIL("Expected 0 arguments but got %u.", ip->small);
        NEXT();
    }
    if (is_other(callee, vm->types.bound_method)) {
        const struct bound_method *bound = unbox(callee);
        LEFT = bound->receiver;
        callee = bound->closure;
        ENTER();
    }
    if (callee != CLOCK)
        FAIL("Can only call functions and classes.");
    LEFT = from_number((double)clock() / CLOCKS_PER_SEC);
    NEXT();
CLOSE_RETURN:
    cells_close(vm, base);
RETURN:
    base[0] = LEFT;
    ip = (--frame)->ip;
    base -= ip->left;
    NEXT();

PRINT:
    print_value(vm, LEFT);
    NEXT();
HALT:
    return;
}

/* The loop that runs instructions. */
#include "vm.h"
#include "numbers.h"
#include "syntax.h"

#include <string.h>

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

static noreturn void wrong_count(const char *name, int least, int most, int count) {
    if (least == most || most == MANY)
        fail(UNBOUND, "%s: expected %s%d argument%s, but got %d", name,
             most == MANY ? "at least " : "", least, least == 1 ? "" : "s", count);
    fail(UNBOUND, "%s: expected %d to %d arguments, but got %d", name, least, most, count);
}

static noreturn void wrong_element(const char *who, enum type type, value sequence, value index) {
    if (!is(type, sequence))
        expected_by(who, type_phrase(type), sequence);
    if (!is_fixnum(index))
        expected_by(who, "an exact integer", index);
    fail(index, "%s: out of range:", who);
}

static noreturn void wrong_record(const value *fp, value v, value type) {
    fail(v, "%s: expected a record of type %s, but got", as_closure(fp[0])->code->name,
         AS(symbol, AS(record, type)->fields[0])->text);
}

static inline bool has_element(enum type type, value sequence, value index) {
    return is(type, sequence) && is_fixnum(index) &&
           (size_t)fixnum_of(index) < *(size_t *)(sequence - TAG_OBJECT);
}

static inline bool is_record_of(value v, value type) {
    return is(RECORD, v) && AS(record, v)->type == type;
}

/* Puts the arguments that a list or multiple values hold into a frame, and counts them. */
static int spread(value *fp, value arguments) {
    size_t count = 0;
    if (is(VALUES, arguments)) {
        count = AS(vector, arguments)->length;
        memcpy(fp + 1, AS(vector, arguments)->items, count * sizeof(value));
        return (int)count;
    }
    for (value rest = arguments; rest != NIL; rest = CDR(rest)) {
        if (!is_pair(rest))
            expected_by("apply", "a list", arguments);
        if (++count > MAX_ARGUMENTS)
            fail(UNBOUND, "apply: more than %d arguments", MAX_ARGUMENTS);
    }
    stack_expect_frame(count + 2);
    for (; arguments != NIL; arguments = CDR(arguments))
        *++fp = CAR(arguments);
    return (int)count;
}

/* Makes the rest list of a call whose count of arguments is not simply right. Moves. */
static void gather_rest(value *fp, int count) {
    const struct code *code = as_closure(fp[0])->code;
    int required = ~code->arity;
    if (code->arity >= 0)
        wrong_count(code->name, code->arity, code->arity, count);
    if (count < required)
        wrong_count(code->name, required, MANY, count);
    fp[required + 1] = list_of(fp + required + 1, (size_t)(count - required));
}

static value call_primitive(value *fp, int count) {
    if (!is_primitive(fp[0]))
        fail(fp[0], "not a procedure:");
    const struct primitive *primitive = rt.primitive = primitive_of(fp[0]);
    if (count < primitive->least || count > primitive->most)
        wrong_count(primitive->name, primitive->least, primitive->most, count);
    return primitive->call(fp + 1, count);
}

#define A fp[pc->a]
#define B fp[pc->b]
#define C fp[pc->c]
#define WORD ((value)(int64_t)pc->c)
#define MAY_MOVE() (stack.top = fp + pc->d)
#define DISPATCH() __extension__({ goto *handlers[pc->op]; })
#define NEXT() __extension__({ goto *handlers[(++pc)->op]; })
#define HANDLER(name) __extension__ &&do_##name,

/* An error drops every frame, so stack.top need not be right for it. */
#define REQUIRE(condition, complaint) (LIKELY(condition) ? (void)0 : (complaint))

#define BRANCH(condition)       \
    if ((condition) == pc->d) { \
        pc += pc->a + 1;        \
        DISPATCH();             \
    }                           \
    NEXT()

#define NEW(address, type)                    \
    MAY_MOVE();                               \
    (address) = vlhgc_new(m, rt.types[type]); \
    if (UNLIKELY(!(address)))                 \
    raise_heap_full()

#define COMPARE(name, operator, outcomes, second)   \
    x = B, y = (second);                            \
    if (LIKELY(is_fixnum(x | y))) {                 \
        BRANCH((int64_t)x operator(int64_t) y);     \
    }                                               \
    if (is(FLONUM, x) && is(FLONUM, y)) {           \
        BRANCH(flonum_of(x) operator flonum_of(y)); \
    }                                               \
    BRANCH((compare_numbers(name, x, y) & (outcomes)) != 0)

/* `exact` leaves the tagged result in n, and is false if there is none. */
#define CALCULATE(operation, operator, second, exact)       \
    x = B, y = (second);                                    \
    if (LIKELY(is_fixnum(x | y) && (exact))) {              \
        A = (value)n;                                       \
        NEXT();                                             \
    }                                                       \
    if (is(FLONUM, x) && is(FLONUM, y)) {                   \
        double number = flonum_of(x) operator flonum_of(y); \
        NEW(flonum, FLONUM);                                \
        flonum->number = number;                            \
        A = object(flonum);                                 \
        NEXT();                                             \
    }                                                       \
    MAY_MOVE();                                             \
    A = arithmetic(operation, x, y);                        \
    NEXT()

#define DIVIDE_INTEGERS(operation, natural)                              \
    x = B, y = C;                                                        \
    if (LIKELY(is_fixnum(x | y) && (int64_t)x >= 0 && (int64_t)y > 0)) { \
        A = (natural);                                                   \
        NEXT();                                                          \
    }                                                                    \
    MAY_MOVE();                                                          \
    A = arithmetic(operation, x, y);                                     \
    NEXT()

#define ENTER()                                                                              \
    if (LIKELY(is_closure(x) && as_closure(x)->code->arity == count && fp <= stack.limit)) { \
        fp[0] = x;                                                                           \
        pc = as_closure(x)->code->start;                                                     \
        DISPATCH();                                                                          \
    }                                                                                        \
    goto call

#define LEAVE()                              \
    pc = (const struct instruction *)fp[-1]; \
    fp[-1] = x;                              \
    fp -= pc[-1].a + 1;                      \
    DISPATCH()

/* Calls x with the `count` arguments in the lowest frame. */
static __attribute__((noinline)) void execute(value x, int count) {
    static const void *const handlers[] = {EACH_OPCODE(HANDLER)};
    vlhgc_mutator *const m = rt.m;
    value *const statics = rt.statics;
    const struct instruction *pc = NULL;
    value *fp = stack.bottom, y;
    int64_t n;
    struct flonum *flonum;

call:
    fp[0] = x;
    stack.top = fp + count + 1;
    if (x == UNBOUND && pc) /* only the two calls of a global come with this */
        fp[0] = load_global(pc->c);
    if (!is_closure(fp[0])) {
        x = call_primitive(fp, count);
        LEAVE();
    }
    if (fp > stack.limit) {
        stack_spill(fp);
        fp = stack.bottom;
    }
    if (as_closure(fp[0])->code->arity != count)
        gather_rest(fp, count);
    pc = as_closure(fp[0])->code->start;
    DISPATCH();

do_MOVE:
    A = B;
    NEXT();
do_IMMEDIATE:
    A = (value)(int64_t)pc->b;
    NEXT();
do_CONSTANT:
    A = statics[pc->b];
    NEXT();
do_GLOBAL:
    if (UNLIKELY((x = statics[pc->b]) == UNBOUND)) {
        MAY_MOVE();
        x = load_global(pc->b);
    }
    A = x;
    NEXT();
do_SET_GLOBAL:
    if (UNLIKELY(statics[pc->b] == UNBOUND)) {
        MAY_MOVE();
        load_global(pc->b);
    }
do_DEFINE:
    statics[pc->b] = A;
    NEXT();
do_CAPTURED:
    A = as_closure(fp[0])->captured[pc->b];
    NEXT();
do_BOX : {
    struct box *box;
    NEW(box, BOX);
    box->content = A;
    A = object(box);
    NEXT();
}
do_UNBOX:
    x = AS(box, B)->content;
    REQUIRE(x != UNBOUND,
            fail(UNBOUND, "%s is used before it is defined", (const char *)statics[pc->c]));
    A = x;
    NEXT();
do_SET_BOX:
    vlhgc_store(m, &AS(box, A)->content, B);
    NEXT();
do_CLOSURE : {
    MAY_MOVE();
    struct closure *closure = vlhgc_new_array(m, rt.types[CLOSURE], (size_t)pc->c);
    if (UNLIKELY(!closure))
        raise_heap_full();
    closure->code = (const struct code *)statics[pc->b];
    for (int i = 0; i < pc->c; i++)
        closure->captured[i] =
            (pc[i + 1].op == OP_MOVE ? fp : as_closure(fp[0])->captured)[pc[i + 1].b];
    A = (value)closure + TAG_CLOSURE;
    pc += pc->c;
    NEXT();
}
do_PATCH:
    vlhgc_store(m, &as_closure(A)->captured[pc->c], B);
    NEXT();

do_CALL:
    count = pc->b;
    A = (value)(pc + 1);
    fp += pc->a + 1;
    x = fp[0];
    ENTER();
do_CALL_GLOBAL:
    count = pc->b;
    x = statics[pc->c];
    A = (value)(pc + 1);
    fp += pc->a + 1;
    ENTER();
do_TAIL:
    count = pc->b;
    x = C;
    ENTER();
do_TAIL_GLOBAL:
    count = pc->b;
    x = statics[pc->c];
    ENTER();
do_PRIMITIVE:
    MAY_MOVE();
    rt.primitive = primitive_of(statics[pc->c]);
    A = rt.primitive->call(&B, pc->d - pc->b);
    NEXT();
do_RETURN:
    x = A;
    LEAVE();
do_APPLY:
    x = B;
    count = spread(fp, C);
    ENTER();
do_CONTINUATION:
    MAY_MOVE();
    stack_spill(fp);
    fp = stack.bottom;
    A = cons(stack.segment, fixnum((int64_t)stack.length));
    NEXT();
do_RESUME:
    stack.segment = CAR(B);
    stack.length = (size_t)fixnum_of(CDR(B));
    stack.bottom[-1] = C;
do_UNDERFLOW:
    x = stack.bottom[-1];
    if (!(fp = stack_refill()))
        return;
    LEAVE();

do_JUMP:
    pc += pc->a;
    NEXT();
do_IF_EQ:
    BRANCH(B == C);
do_IF_EQ_WORD:
    BRANCH(B == WORD);
do_IF_EQ_STATIC:
    BRANCH(B == statics[pc->c]);
do_IF_EQV:
    BRANCH(B == C || (is(FLONUM, B) && is_eqv(B, C)));
do_IF_CHAR_EQ:
    REQUIRE(is_char(B) && is_char(C), expected_by("char=?", "a character", is_char(B) ? C : B));
    BRANCH(B == C);
do_IF_PAIR:
    BRANCH(is_pair(B));
do_IF_TYPE:
    BRANCH(is((enum type)pc->c, B));
do_IF_RECORD:
    BRANCH(is_record_of(B, C));
do_IF_SAME:
    COMPARE("=", ==, SAME, C);
do_IF_SAME_WORD:
    COMPARE("=", ==, SAME, WORD);
do_IF_LESS:
    COMPARE("<", <, LESS, C);
do_IF_LESS_WORD:
    COMPARE("<", <, LESS, WORD);
do_IF_MORE:
    COMPARE(">", >, MORE, C);
do_IF_MORE_WORD:
    COMPARE(">", >, MORE, WORD);
do_IF_AT_MOST:
    COMPARE("<=", <=, LESS | SAME, C);
do_IF_AT_MOST_WORD:
    COMPARE("<=", <=, LESS | SAME, WORD);
do_IF_AT_LEAST:
    COMPARE(">=", >=, MORE | SAME, C);
do_IF_AT_LEAST_WORD:
    COMPARE(">=", >=, MORE | SAME, WORD);

do_ADD:
    CALCULATE(ADD, +, C, !__builtin_add_overflow((int64_t)x, (int64_t)y, &n));
do_ADD_WORD:
    CALCULATE(ADD, +, WORD, !__builtin_add_overflow((int64_t)x, (int64_t)y, &n));
do_SUBTRACT:
    CALCULATE(SUBTRACT, -, C, !__builtin_sub_overflow((int64_t)x, (int64_t)y, &n));
do_SUBTRACT_WORD:
    CALCULATE(SUBTRACT, -, WORD, !__builtin_sub_overflow((int64_t)x, (int64_t)y, &n));
do_MULTIPLY:
    CALCULATE(MULTIPLY, *, C, !__builtin_mul_overflow(fixnum_of(x), (int64_t)y, &n));
do_DIVIDE:
    CALCULATE(DIVIDE, /, C, (n = 0, !x && y));
do_QUOTIENT:
    DIVIDE_INTEGERS(QUOTIENT, fixnum((int64_t)(x / y)));
do_REMAINDER:
    DIVIDE_INTEGERS(REMAINDER, x % y);
do_MODULO:
    DIVIDE_INTEGERS(MODULO, x % y);

do_CONS : {
    struct pair *pair;
    NEW(pair, PAIR);
    *pair = (struct pair){B, C};
    A = (value)pair + TAG_PAIR;
    NEXT();
}
do_CAR:
    REQUIRE(is_pair(B), expected_by("car", "a pair", B));
    A = CAR(B);
    NEXT();
do_CDR:
    REQUIRE(is_pair(B), expected_by("cdr", "a pair", B));
    A = CDR(B);
    NEXT();
do_LENGTH:
    REQUIRE(is((enum type)pc->c, B), expected_by("length", type_phrase((enum type)pc->c), B));
    A = fixnum(*(int64_t *)(B - TAG_OBJECT));
    NEXT();
do_VECTOR_REF:
    REQUIRE(has_element(VECTOR, B, C), wrong_element("vector-ref", VECTOR, B, C));
    A = AS(vector, B)->items[fixnum_of(C)];
    NEXT();
do_STRING_REF:
    REQUIRE(has_element(STRING, B, C), wrong_element("string-ref", STRING, B, C));
    A = character(AS(string, B)->chars[fixnum_of(C)]);
    NEXT();
do_BYTE_REF:
    REQUIRE(has_element(BYTEVECTOR, B, C), wrong_element("bytevector-u8-ref", BYTEVECTOR, B, C));
    A = fixnum(AS(bytevector, B)->bytes[fixnum_of(C)]);
    NEXT();
do_RECORD_REF:
    REQUIRE(is_record_of(B, C), wrong_record(fp, B, C));
    A = AS(record, B)->fields[pc->d];
    NEXT();
do_SET_CAR:
    REQUIRE(is_pair(A), expected_by("set-car!", "a pair", A));
    vlhgc_store(m, &CAR(A), B);
    NEXT();
do_SET_CDR:
    REQUIRE(is_pair(A), expected_by("set-cdr!", "a pair", A));
    vlhgc_store(m, &CDR(A), B);
    NEXT();
do_VECTOR_SET:
    REQUIRE(has_element(VECTOR, A, B), wrong_element("vector-set!", VECTOR, A, B));
    vlhgc_store(m, &AS(vector, A)->items[fixnum_of(B)], C);
    NEXT();
do_BYTE_SET:
    REQUIRE(has_element(BYTEVECTOR, A, B), wrong_element("bytevector-u8-set!", BYTEVECTOR, A, B));
    REQUIRE(!(C & ~fixnum(255)), expected_by("bytevector-u8-set!", "a byte", C));
    AS(bytevector, A)->bytes[fixnum_of(B)] = (uint8_t)fixnum_of(C);
    NEXT();
do_RECORD_SET:
    REQUIRE(is_record_of(A, B), wrong_record(fp, A, B));
    vlhgc_store(m, &AS(record, A)->fields[pc->d], C);
    NEXT();
}

/* A handler cannot return to an error that C found, so the frames are dropped before `raise` is
 * called. That is what leaves room to handle a full heap, or a recursion without end. */
void vm_run(const char *name) {
    value start = builtin_value(name);
    VLHGC_ROOTS(rt.m, &start);
    builtin_value("raise"); /* compiled now, while there is room */
    jmp_buf on_error, *outer = rt.on_error;
    vlhgc_root_mark roots = vlhgc_mark_roots(rt.m);
    rt.on_error = &on_error;
    if (!setjmp(on_error)) {
        execute(start, 0);
    } else {
        vlhgc_unwind_roots(rt.m, roots);
        stack_reset();
        stack.bottom[1] = rt.statics[RAISED];
        rt.statics[RAISED] = FALSE;
        execute(builtin_value("raise"), 1);
    }
    rt.on_error = outer;
}

#include "printer.h"
#include "code.h"
#include "numbers.h"
#include "port.h"

#include <string.h>

/* Data that a plain walk gets through in so many steps has no cycle. */
enum { QUICK_STEPS = 20000 };

/* What `marks` says of a pair or a vector. Label n, once it is printed, is FIRST_LABEL + n. */
enum { UNSEEN, ENTERED, LEFT, NEEDS_LABEL, FIRST_LABEL };

/* A pair or a vector whose parts from `index` on are still to do. */
struct task {
    value v;
    size_t index;
};

static struct buffer tasks;
static struct table marks;

static void push(value v, size_t index) {
    buffer_add(&tasks, &(struct task){v, index}, sizeof(struct task));
}

static bool is_compound(value v) {
    return is_pair(v) || is(VECTOR, v) || is(VALUES, v);
}

static size_t count_parts(value v) {
    return is_pair(v) ? 2 : AS(vector, v)->length;
}

static value part(value v, size_t index) {
    return is_pair(v) ? (index ? CDR(v) : CAR(v)) : AS(vector, v)->items[index];
}

static bool is_small_tree(value v) {
    struct task task = {v, 0};
    size_t steps = 0;
    buffer_clear(&tasks);
    do {
        if ((steps += count_parts(task.v)) > QUICK_STEPS)
            return false;
        for (size_t i = 0; i < count_parts(task.v); i++)
            if (is_compound(part(task.v, i)))
                push(part(task.v, i), 0);
    } while (buffer_pop(&tasks, &task, sizeof task));
    return true;
}

/* Marks what lies on a cycle, or all that is shared. False if there is none. */
static bool find_labels(value v, bool all_shared) {
    if (!is_compound(v) || (!all_shared && is_small_tree(v)))
        return false;
    bool found = false;
    table_clear(&marks);
    buffer_clear(&tasks);
    push(v, 0);
    for (struct task task; buffer_pop(&tasks, &task, sizeof task);) {
        value *mark = table_at(&marks, task.v);
        if (!task.index && *mark != UNSEEN) {
            if (*mark == ENTERED || all_shared) {
                *mark = NEEDS_LABEL;
                found = true;
            }
        } else if (task.index < count_parts(task.v)) {
            *mark = task.index ? *mark : ENTERED;
            push(task.v, task.index + 1);
            if (is_compound(part(task.v, task.index)))
                push(part(task.v, task.index), 0);
        } else if (*mark == ENTERED) {
            *mark = LEFT;
        }
    }
    return found;
}

bool is_circular(value v) {
    return find_labels(v, false);
}

static void add_formatted(struct buffer *out, const char *before, size_t number, int radix,
                          const char *after) {
    buffer_add_text(out, before);
    format_number(out, fixnum((int64_t)number), radix);
    buffer_add_text(out, after);
}

static bool is_control(uint32_t code) {
    return code < ' ' || (code >= 0x7f && code < 0xa0);
}

static void add_escaped(struct buffer *out, uint32_t code, uint32_t quote) {
    static const char controls[] = "\a\b\t\n\r", letters[] = "abtnr";
    const char *control = code && code < ' ' ? strchr(controls, (int)code) : NULL;
    if (is_control(code) && !control) {
        add_formatted(out, "\\x", code, 16, ";");
        return;
    }
    if (control || code == quote || code == '\\')
        buffer_add_char(out, '\\');
    buffer_add_char(out, control ? (uint32_t)letters[control - controls] : code);
}

static void write_symbol(struct buffer *out, const struct symbol *symbol) {
    const char *text = symbol->text;
    bool plain = !strchr("#'`,", text[0]) && strcmp(text, ".") != 0 && !is_numeral(text);
    for (size_t i = 0; plain && i < symbol->bytes; i++)
        plain = (uint8_t)text[i] > ' ' && !is_delimiter((uint8_t)text[i]) && text[i] != '\\';
    if (plain) {
        buffer_add_text(out, text);
        return;
    }
    buffer_add_char(out, '|');
    for (size_t at = 0; at < symbol->bytes;)
        add_escaped(out, decode_utf8(text, symbol->bytes, &at), '|');
    buffer_add_char(out, '|');
}

static void print_string(struct buffer *out, const struct string *string, enum style style) {
    buffer_add_text(out, style == DISPLAY ? "" : "\"");
    for (size_t i = 0; i < string->length; i++)
        if (style == DISPLAY)
            buffer_add_char(out, string->chars[i]);
        else
            add_escaped(out, string->chars[i], '"');
    buffer_add_text(out, style == DISPLAY ? "" : "\"");
}

static void print_char(struct buffer *out, uint32_t code, enum style style) {
    buffer_add_text(out, style == DISPLAY ? "" : "#\\");
    if (style != DISPLAY && char_name(code))
        buffer_add_text(out, char_name(code));
    else if (style != DISPLAY && is_control(code))
        add_formatted(out, "x", code, 16, "");
    else
        buffer_add_char(out, code);
}

static void print_opaque(struct buffer *out, const char *kind, const char *name) {
    const char *pieces[] = {"#<", kind, *name ? " " : "", name, ">"};
    for (size_t i = 0; i < COUNT(pieces); i++)
        buffer_add_text(out, pieces[i]);
}

static void print_atom(struct buffer *out, value v, enum style style) {
    static const char *const constants[] = {"#f", "#t", "()", "#<unspecified>", "#<eof>"};
    if (is_fixnum(v) || is(FLONUM, v)) {
        format_number(out, v, 10);
    } else if (is_char(v)) {
        print_char(out, char_of(v), style);
    } else if (is_closure(v) || is_primitive(v)) {
        print_opaque(out, "procedure",
                     is_closure(v) ? as_closure(v)->code->name : primitive_of(v)->name);
    } else if (!is_object(v)) {
        buffer_add_text(out, constants[v >> 8]);
    } else if (is(STRING, v)) {
        print_string(out, AS(string, v), style);
    } else if (is(SYMBOL, v) && style == DISPLAY) {
        buffer_add(out, AS(symbol, v)->text, AS(symbol, v)->bytes);
    } else if (is(SYMBOL, v)) {
        write_symbol(out, AS(symbol, v));
    } else if (is(BYTEVECTOR, v)) {
        buffer_add_text(out, "#u8(");
        for (size_t i = 0; i < AS(bytevector, v)->length; i++)
            add_formatted(out, i ? " " : "", AS(bytevector, v)->bytes[i], 10, "");
        buffer_add_char(out, ')');
    } else if (is(RECORD, v)) {
        value type = AS(record, v)->type;
        print_opaque(out, type == FALSE ? "record-type" : "record",
                     AS(symbol, AS(record, type == FALSE ? v : type)->fields[0])->text);
    } else if (is(CONDITION, v) && is(STRING, AS(condition, v)->message)) {
        buffer_add_text(out, "#<error ");
        print_string(out, AS(string, AS(condition, v)->message), WRITE);
        buffer_add_char(out, '>');
    } else {
        print_opaque(out, is(PORT, v) ? "port" : "error", "");
    }
}

/* What comes before the next part of a task. Returns that part, or UNBOUND at the task's end. */
static value advance(struct buffer *out, struct task task, bool has_labels) {
    value v = task.v;
    if (task.index == count_parts(v) || (is_pair(v) && task.index && CDR(v) == NIL)) {
        buffer_add_char(out, is(VALUES, v) ? '>' : ')');
        return UNBOUND;
    }
    if (task.index || is(VALUES, v))
        buffer_add_char(out, ' ');
    if (is_pair(v) && task.index) {
        if (is_pair(CDR(v)) && !(has_labels && *table_at(&marks, CDR(v)) >= NEEDS_LABEL))
            task = (struct task){CDR(v), 0};
        else
            buffer_add_text(out, ". ");
    }
    push(task.v, task.index + 1);
    return part(task.v, task.index);
}

void print(struct buffer *out, value v, enum style style, size_t limit) {
    bool has_labels = find_labels(v, style == WRITE_SHARED);
    buffer_clear(&tasks);
    for (size_t labels = 0; out->length <= limit;) {
        value *mark = has_labels && is_compound(v) ? table_at(&marks, v) : NULL;
        if (mark && *mark >= FIRST_LABEL) {
            add_formatted(out, "#", *mark - FIRST_LABEL, 10, "#");
        } else if (is_compound(v)) {
            if (mark && *mark == NEEDS_LABEL) {
                add_formatted(out, "#", labels, 10, "=");
                *mark = FIRST_LABEL + labels++;
            }
            buffer_add_text(out, is_pair(v) ? "(" : is(VECTOR, v) ? "#(" : "#<values");
            push(v, 0);
        } else if (v != UNBOUND) {
            print_atom(out, v, style);
        }
        struct task task;
        if (!buffer_pop(&tasks, &task, sizeof task))
            return;
        v = advance(out, task, has_labels);
    }
    buffer_add_text(out, "...");
}

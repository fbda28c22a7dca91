/* A block is a row of counts of right guesses, with a correction between each two: the number of
 * a phrase, or a number's distance from the last one in its context. */
#include "pack.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "../common/memory_file.h"
#include "../common/program.h"
#include "json.h"

enum { CONTEXTS = 1 << 14, MAX_DIGITS = 15 /* JavaScript computes exactly with these */ };

struct phrase {
    const char *text;
    size_t bytes, number;
};

struct guess {
    const struct phrase *phrase; /* that followed this context last time */
    int64_t last, step;
    bool steady; /* the last two steps were equal */
};

void *or_out_of_memory(void *pointer) {
    if (!pointer) {
        fputs("vlhgc-view: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return pointer;
}

void text_open(struct text *text) {
    text->file = or_out_of_memory(memory_file_open(&text->data, &text->bytes));
}

void text_flush(struct text *text) {
    or_out_of_memory(memory_file_flush(text->file, &text->data, &text->bytes) ? text : NULL);
}

void text_free(struct text *text) {
    fclose(text->file);
    free(text->data);
}

void phrases_open(struct phrases *phrases) {
    *phrases = (struct phrases){0};
    text_open(&phrases->list);
}

static int compare_phrases(const void *left, const void *right) {
    const struct phrase *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? -1 : 1;
    return memcmp(a->text, b->text, a->bytes);
}

void phrases_free(struct phrases *phrases) {
    while (phrases->tree) {
        struct phrase *at_root = *(struct phrase **)phrases->tree;
        tdelete(at_root, &phrases->tree, compare_phrases);
        free(at_root);
    }
    text_free(&phrases->list);
}

static const struct phrase *intern(struct phrases *phrases, const struct phrase *wanted) {
    struct phrase **node = or_out_of_memory(tsearch(wanted, &phrases->tree, compare_phrases));
    if (*node == wanted) {
        struct phrase *copy = or_out_of_memory(malloc(sizeof *copy + wanted->bytes));
        *copy = (struct phrase){memcpy(copy + 1, wanted->text, wanted->bytes), wanted->bytes,
                                phrases->count++};
        *node = copy;
        fputs(copy->number ? "," : "", phrases->list.file);
        json_write_string(phrases->list.file, copy->text, copy->bytes);
    }
    return *node;
}

void packer_open(struct packer *packer, struct phrases *phrases) {
    *packer = (struct packer){.phrases = phrases};
    packer->guesses = or_out_of_memory(calloc(CONTEXTS, sizeof *packer->guesses));
    text_open(&packer->packed);
}

void packer_free(struct packer *packer) {
    free(packer->guesses);
    text_free(&packer->packed);
}

/* Five bits to a character, lowest first: "0" to "O" end a number, and "]" to "|" go on. */
static void put_number(struct packer *packer, uint64_t number) {
    for (; number >= 32; number /= 32)
        putc_unlocked(']' + (int)(number % 32), packer->packed.file);
    int last = '0' + (int)number;
    putc_unlocked(last == '<' ? '!' : last, packer->packed.file); /* no tag may start in a script */
}

static void judge(struct packer *packer, bool right, uint64_t correction) {
    if (right) {
        packer->right_guesses++;
        return;
    }
    put_number(packer, packer->right_guesses);
    put_number(packer, correction);
    packer->right_guesses = 0;
}

/* Returns the next context. A mere comma or point says too little to start one afresh. */
static size_t pack_phrase(struct packer *packer, size_t context, const struct phrase *phrase) {
    struct guess *guess = &packer->guesses[context];
    bool right = guess->phrase && compare_phrases(guess->phrase, phrase) == 0;
    if (!right)
        guess->phrase = intern(packer->phrases, phrase);
    judge(packer, right, guess->phrase->number);
    bool brief = phrase->bytes == 0 || (phrase->bytes == 1 && strchr(",.", *phrase->text));
    return ((brief ? context * 1021 : 0) + guess->phrase->number + 1) % CONTEXTS;
}

static void pack_number(struct packer *packer, struct guess *guess, int64_t number) {
    int64_t step = number - guess->last;
    judge(packer, step == (guess->steady ? guess->step : 0),
          (uint64_t)(step < 0 ? -2 * step - 1 : 2 * step));
    guess->steady = step == guess->step;
    guess->step = step;
    guess->last = number;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

void packer_add(struct packer *packer, const char *line, size_t bytes) {
    if (!packer->block_bytes)
        fputs(ftell(packer->packed.file) ? ",\n\"" : "\"", packer->packed.file);
    packer->block_bytes += bytes;
    const char *at = line, *end = line + bytes;
    for (size_t context = 0;;) {
        const char *first = at;
        while (at < end && !is_digit(*at))
            at++;
        context = pack_phrase(packer, context, &(struct phrase){first, (size_t)(at - first), 0});
        if (at == end)
            return;
        int64_t number = *at++ - '0'; /* a leading zero is a number of its own */
        for (int digits = 1; number && digits < MAX_DIGITS && is_digit(*at); digits++)
            number = number * 10 + (*at++ - '0');
        pack_number(packer, &packer->guesses[context], number);
    }
}

void packer_end_block(struct packer *packer) {
    if (!packer->block_bytes)
        return;
    put_number(packer, packer->right_guesses);
    putc('"', packer->packed.file);
    memset(packer->guesses, 0, CONTEXTS * sizeof *packer->guesses);
    packer->right_guesses = 0;
    packer->block_bytes = 0;
}

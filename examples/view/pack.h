/* Packs lines of a log into a small part of their size. page/unpack.js is the inverse.
 *
 * A line is cut into phrases and whole numbers, in turn. A log repeats its phrases in the same
 * order, and most of its numbers stay or grow steadily, so both sides guess each from what came
 * before, and only the wrong guesses are written. */
#ifndef VIEW_PACK_H
#define VIEW_PACK_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Text that grows in memory. `data` and `bytes` are right after text_flush. */
struct text {
    FILE *file;
    char *data;
    size_t bytes;
};

void text_open(struct text *text);
void text_flush(struct text *text);
void text_free(struct text *text);

/* Ends the program if `pointer` is NULL. */
void *or_out_of_memory(void *pointer);

/* The phrases of one log, numbered in the order of `list`, which holds them as JSON strings. */
struct phrases {
    void *tree;
    size_t count;
    struct text list;
};

void phrases_open(struct phrases *phrases);
void phrases_free(struct phrases *phrases);

struct packer {
    struct phrases *phrases;
    struct text packed; /* JSON strings, one for each block */
    struct guess *guesses;
    uint64_t right_guesses; /* since the last wrong one */
    size_t block_bytes;     /* of the lines in this block, before packing */
};

void packer_open(struct packer *packer, struct phrases *phrases);
void packer_free(struct packer *packer);

/* The line ends with its only newline. */
void packer_add(struct packer *packer, const char *line, size_t bytes);

/* Ends a block, if one is begun. Each can be unpacked without the others. */
void packer_end_block(struct packer *packer);

#endif

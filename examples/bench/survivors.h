/* Two workloads in which nearly every object survives eden, and dies later at a random time. They
 * differ from `payloads` in the sizes of their objects, and in how old data refers to new. The work
 * that they do must not change. */
#ifndef BENCH_SURVIVORS_H
#define BENCH_SURVIVORS_H

#include "harness.h"

/* ---- documents: arrays of paragraphs without references, of 16 bytes to 2 KiB ---- */

/* Each power of two is as likely as another. The first word has the length. */
static object *new_paragraph(uint64_t text) {
    uint64_t least = (uint64_t)2 << next_random() % 7, words = least + next_random() % least;
    object *paragraph = make(0, words);
    uint64_t *content = words_of(paragraph, 0);
    content[0] = words;
    for (uint64_t i = 1; i < words; i++)
        content[i] = text + i;
    return paragraph;
}

static uint64_t last_word(object *paragraph) {
    uint64_t *content = words_of(paragraph, 0);
    return content[content[0] - 1];
}

/* An edit makes a new version of a document, which shares about half of its paragraphs with the
 * old one. */
static uint64_t documents(long scale) {
    enum { PARAGRAPHS = 24 };
    uint64_t sum = 0, slots = scale * 5000;
    object **shelf = push(make(slots, 0)), **version = push(NULL);
    for (uint64_t i = 0; i < 80 * slots; i++) {
        if (i % 16 == 0)
            tick();
        uint64_t slot = i < slots ? i : next_random() % slots, kept = i < slots ? 0 : next_random();
        *version = make(PARAGRAPHS, 0);
        for (int p = 0; p < PARAGRAPHS; p++) {
            object *paragraph = kept >> p & 1 ? ref(ref(*shelf, slot), p) : new_paragraph(i);
            store(*version, p, paragraph);
        }
        sum += last_word(ref(*version, i % PARAGRAPHS));
        store(*shelf, slot, *version);
    }
    return sum;
}

/* ---- accounts: a hash map with chains, in which small records are replaced one at a time ---- */

enum { ACCOUNT_NEXT, ACCOUNT_NAME, ACCOUNT_HISTORY, ACCOUNT_REFS };

static object *new_account(uint64_t key, uint64_t balance) {
    object **name = push(make(0, 2 + key % 4));
    object **history = push(make(0, 8 + next_random() % 24));
    words_of(*history, 0)[0] = balance;
    object *account = make(ACCOUNT_REFS, 1);
    init(account, ACCOUNT_NAME, *name);
    init(account, ACCOUNT_HISTORY, *history);
    words_of(account, ACCOUNT_REFS)[0] = key;
    pop(2);
    return account;
}

/* Puts an account in the place of the one with its key, and returns that one's balance. */
static uint64_t put_account(object *map, uint64_t buckets, object *account) {
    uint64_t key = words_of(account, ACCOUNT_REFS)[0], slot = key % buckets;
    object *holder = map, *old;
    while ((old = ref(holder, slot)) && words_of(old, ACCOUNT_REFS)[0] != key) {
        holder = old;
        slot = ACCOUNT_NEXT;
    }
    store(account, ACCOUNT_NEXT, old ? ref(old, ACCOUNT_NEXT) : NULL);
    store(holder, slot, account);
    return old ? words_of(ref(old, ACCOUNT_HISTORY), 0)[0] : 0;
}

static uint64_t accounts(long scale) {
    uint64_t sum = 0, keys = scale * 200000, buckets = keys / 2;
    object **map = push(make(buckets, 0));
    for (uint64_t i = 0; i < 30 * keys; i++) {
        if (i % 128 == 0)
            tick();
        object *account = new_account(i < keys ? i : next_random() % keys, i);
        sum += put_account(*map, buckets, account);
    }
    return sum;
}

#endif

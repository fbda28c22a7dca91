#include "gc/api/attachment.h"

#include <stdlib.h>

#include "gc/api/api.h"

struct attachment {
    struct attachment *next;
    uint64_t heap; /* its address; 0 once the attachment has ended */
    struct mutator *mutator;
};

static _Thread_local struct attachment *attachments;
static uint64_t exit_key; /* plus 1, so that 0 is none */

/* The key has the list too. Some systems free a thread's variables before the hook is called. */
static bool show_to_hook(struct attachment *first) {
    uint64_t key = load_acquire(&exit_key);
    return key && pthread_setspecific((pthread_key_t)(key - 1), first) == 0;
}

/* Freeing a mutator ends its attachment, and so drops it from the list. */
static void thread_exits(void *first) {
    attachments = first;
    for (vlhgc_attachment_find(NULL); attachments;)
        vlhgc_mutator_exits(attachments->mutator);
}

bool vlhgc_attachments_init(void) {
    pthread_key_t key;
    if (load_acquire(&exit_key))
        return true;
    if (pthread_key_create(&key, thread_exits) != 0)
        return false;
    if (compare_and_swap(&exit_key, 0, (uint64_t)key + 1) != 0) /* another thread was first */
        pthread_key_delete(key);
    return true;
}

/* The hook must not outlast its code, when the library is unloaded. 101 runs last. */
__attribute__((destructor(101))) static void delete_key(void) {
    uint64_t key = load_acquire(&exit_key);
    if (key && compare_and_swap(&exit_key, key, 0) == key)
        pthread_key_delete((pthread_key_t)(key - 1));
}

/* It drops the ended attachments that it passes. */
struct mutator *vlhgc_attachment_find(const vlhgc_heap *heap) {
    for (struct attachment **link = &attachments, *each; (each = *link);) {
        uint64_t its_heap = load_acquire(&each->heap);
        if (!its_heap) {
            *link = each->next;
            free(each);
            show_to_hook(attachments); /* it has had a value, so this needs no memory */
        } else if (its_heap == (uintptr_t)heap) {
            return each->mutator;
        } else {
            link = &each->next;
        }
    }
    return NULL;
}

bool vlhgc_attachment_add(struct mutator *mutator) {
    struct attachment *attachment = malloc(sizeof *attachment);
    if (!attachment || !vlhgc_attachments_init() || !show_to_hook(attachment)) {
        free(attachment);
        return false;
    }
    *attachment = (struct attachment){attachments, (uintptr_t)mutator->heap, mutator};
    mutator->attachment = attachments = attachment;
    return true;
}

void vlhgc_attachment_end(struct mutator *mutator) {
    store_release(&mutator->attachment->heap, 0);
    vlhgc_attachment_find(NULL); /* in case it is this thread's own */
}

/* Which heaps the calling thread is attached to, and the hook that detaches it when it exits.
 *
 * That hook needs a thread-specific key, and a process has only about a thousand. So all heaps
 * share one. Each thread alone changes its own list. When another frees a heap, it only empties the
 * entry, and the owner drops that at its next look. */
#ifndef VLHGC_API_ATTACHMENT_H
#define VLHGC_API_ATTACHMENT_H

#include "gc/threads/world.h"

/* Makes the key, unless that has been done. False if the process has none left. */
bool vlhgc_attachments_init(void);

/* The calling thread's mutator of a heap; or NULL. */
struct mutator *vlhgc_attachment_find(const vlhgc_heap *heap);

/* Adds a mutator, which knows its heap, to the calling thread's list. False without memory. */
bool vlhgc_attachment_add(struct mutator *mutator);

/* Takes a mutator off its thread's list. Any thread may call it. */
void vlhgc_attachment_end(struct mutator *mutator);

#endif

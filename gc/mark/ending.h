/* The mark's dealings with notes: what they hold, and what becomes of them at its end.
 * weak/verdict.h tells the story. */
#ifndef VLHGC_MARK_ENDING_H
#define VLHGC_MARK_ENDING_H

#include "gc/mark/mark.h"

/* In a pause: goes through as many notes as take about the time of marking so many bytes. */
void vlhgc_mark_work_on_notes(struct mark *mark, uint64_t bytes);

/* When it is closing, and a step has left nothing to do: looks once more at the entries that it has
 * passed (weak/holders.h). Tells whether that has made anything grey. */
bool vlhgc_mark_review_entries(struct mark *mark);

/* If not: begins the next stage. False if there is
 * none. Then each region's `bytes` is final, and the mark can finish. */
bool vlhgc_mark_next_stage(struct mark *mark);

/* Before a mark is cancelled. Objects that it has declared dead must stay so. */
void vlhgc_mark_honour_verdict(struct mark *mark);

/* When it finishes, or is cancelled. */
void vlhgc_mark_leave_notes(struct mark *mark);

/* For a running mutator with the heap's lock, after the verdict: makes a revived object black ahead
 * of its time. No helper is at work then. */
void vlhgc_mark_acquit(struct mark *mark, word *object);

#endif

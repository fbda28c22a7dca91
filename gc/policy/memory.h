/* When memory goes back to the system.
 *
 * A page that is given back costs twice: the call, and the fault when it is next used. So a busy
 * heap keeps what its capacity will soon need, and an idle one keeps nothing. */
#ifndef VLHGC_POLICY_MEMORY_H
#define VLHGC_POLICY_MEMORY_H

#include "gc/policy/outlook.h"

/* The bytes that the system takes back in so much time; and those that a pause has time for. */
uint64_t vlhgc_returned_in(uint64_t ns);
uint64_t vlhgc_returned_in_a_pause(const struct outlook *outlook);

/* What may stay resident after a partial collection. */
uint64_t vlhgc_bytes_to_keep(const struct outlook *outlook);

/* Room is stranded behind large objects, and in the ends of regions that medium ones do not fit. It
 * is all returned once there is much of it. Until then, only large objects that have lasted through
 * so much allocation return theirs. */
bool vlhgc_much_is_stranded(const struct outlook *outlook);
bool vlhgc_has_lasted(const struct outlook *outlook, uint64_t age_bytes);

/* Whether idle time is to empty eden and give it back, so long and so many bytes after the last
 * time. */
bool vlhgc_eden_is_worth_giving_back(const struct outlook *outlook, uint64_t allocated_bytes,
                                     uint64_t elapsed_ns);

#endif

#include "gc/region/object_set.h"

#include "gc/region/space.h"

void vlhgc_object_set_lay_out(struct object_set *set, struct layout *layout, struct space *space) {
    set->regions = place(layout, divide_up(reserved_regions(space), 64), sizeof(uint64_t));
    set->memory = vlhgc_layout_place(layout, space->geometry.bytes / BITMAP_DIVISOR, 0);
}

bool vlhgc_object_set_enable(struct object_set *set, struct space *space) {
    if (!set->bits && vlhgc_space_add_late_table(space, set->memory, BITMAP_DIVISOR))
        set->bits = (uint64_t *)set->memory.start;
    return set->bits != NULL;
}

void vlhgc_object_set_clear(struct object_set *set, const struct space *space, region_id r) {
    if (!object_set_may_have(set, r))
        return;
    vlhgc_bitmap_clear(space, set->bits, r);
    bit_clear(set->regions, r);
}

void vlhgc_object_set_empty(struct object_set *set, const struct space *space) {
    EACH_SET_REGION (set, r)
        vlhgc_object_set_clear(set, space, r);
}

void vlhgc_object_set_slide(struct object_set *set, const struct space *space, region_id r,
                            new_address_fn *new_address, const void *data) {
    if (!object_set_may_have(set, r))
        return;
    bit_clear(set->regions, r);
    EACH_OBJECT_IN (space, set->bits, r, object) {
        object_set_remove(set, &space->geometry, object);
        object_set_add(set, &space->geometry, new_address(data, object));
    }
}

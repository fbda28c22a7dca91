/* Doubly linked rings. The link is the first member of whatever is listed. */
#ifndef VLHGC_LIB_LIST_H
#define VLHGC_LIB_LIST_H

struct link {
    struct link *previous, *next;
};

/* The body may remove the present item. */
#define EACH_LINKED(T, item, list)                                                          \
    for (T *item = (T *)(list)->next, *item##_next;                                         \
         (struct link *)item != (list) && (item##_next = (T *)((struct link *)item)->next); \
         item = item##_next)

static inline void list_init(struct link *list) {
    list->previous = list->next = list;
}

static inline void list_append(struct link *list, struct link *item) {
    *item = (struct link){list->previous, list};
    list->previous->next = item;
    list->previous = item;
}

static inline void list_remove(struct link *item) {
    item->previous->next = item->next;
    item->next->previous = item->previous;
}

#endif

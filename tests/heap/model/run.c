/* One run of the model: it sets up a heap, lets the threads take their steps, drops everything,
 * and sees that everything goes. */
#include "tests/heap/model/mirror.h"

#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

enum { MAX_DEPTH = 4, STEPS_IN_A_FRAME = 400 };

static const struct {
    step_fn *step;
    unsigned weight;
} steps[] = {
    {step_allocate, 5000},     {step_store, 700},      {step_move, 900},
    {step_cut, 900},           {step_copy, 150},       {step_fill, 30},
    {step_stack, 60},          {step_pin, 30},         {step_new_reference, 180},
    {step_new_ephemeron, 120}, {step_new_map, 25},     {step_read_entry, 350},
    {step_change_entry, 50},   {step_use_map, 100},    {step_drain_queue, 10},
    {step_hash, 200},          {step_intern, 80},      {step_note, 150},
    {step_track, 50},          {step_list_tracked, 2}, {step_set_finalizer, 40},
    {step_run_finalizers, 25}, {step_collect, 16},     {step_wait, 100},
    {step_context, 8},         {step_reconfigure, 6},  {step_outside_bytes, 8},
    {step_replace_root, 4},    {step_walk, 1},         {step_fan, 10},
    {step_use_weak_row, 700},  {step_section, 8},
};

static void take_a_step(struct actor *actor) {
    unsigned total = 0;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        total += steps[i].weight;
    size_t dice = below(actor, total), index = 0;
    while (dice >= steps[index].weight)
        dice -= steps[index++].weight;
    steps[index].step(actor);
}

static void work_in_a_frame(struct actor *actor, unsigned depth);

static void work(struct actor *actor, unsigned depth) {
    while (actor->steps_left && !one_in(actor, STEPS_IN_A_FRAME)) {
        actor->steps_left--;
        if (depth < MAX_DEPTH && one_in(actor, STEPS_IN_A_FRAME))
            work_in_a_frame(actor, depth + 1);
        else
            take_a_step(actor);
    }
}

static void work_in_a_frame(struct actor *actor, unsigned depth) {
    struct roots frame = {.outer = actor->frame};
    frame.top = frame.words + FRAME_SLOTS;
    actor->frame = &frame;
    if (actor->model->plan->conservative) {
        work(actor, depth);
    } else {
        VLHGC_ROOTS(actor->m, &frame.words[0], &frame.words[1], &frame.words[2]);
        VLHGC_ROOTS(actor->m, &frame.words[2], &frame.words[3]);
        work(actor, depth);
    }
    actor->frame = frame.outer;
}

/* A thread comes and goes, and may leave without detaching. */
static void *act(void *data) {
    struct actor *actor = this_actor = data;
    struct model *model = actor->model;
    while (actor->steps_left) {
        actor->m = vlhgc_attach(model->heap);
        if (!succeeded(model, actor->m)) {
            actor->steps_left--;
            continue;
        }
        acquire_model(actor);
        do
            work_in_a_frame(actor, 0);
        while (actor->steps_left && !one_in(actor, 8));
        release_model(actor);
        if (actor->steps_left || actor == model->actors || one_in(actor, 2))
            vlhgc_detach(actor->m);
    }
    return NULL;
}

static void run_actors(struct model *model) {
    const struct plan *plan = model->plan;
    pthread_t threads[MODEL_MAX_THREADS] = {0};
    for (size_t i = 0; i < plan->threads; i++)
        model->actors[i] = (struct actor){.model = model,
                                          .random = scramble(plan->seed + i + model->next_id),
                                          .steps_left = plan->steps / plan->threads};
    for (size_t i = 1; i < plan->threads; i++)
        EXPECT(model, NULL, pthread_create(&threads[i], NULL, act, &model->actors[i]) == 0,
               "cannot start a thread");
    act(&model->actors[0]);
    for (size_t i = 1; i < plan->threads; i++)
        pthread_join(threads[i], NULL);
}

/* The child takes steps of its own, and hands its tally back. */
static void go_on_in_a_child(struct model *model, vlhgc_mutator *m) {
#ifdef _WIN32
    EXPECT(model, NULL, !m, "this system has no fork");
#else
    struct tally *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    EXPECT(model, NULL, shared != MAP_FAILED, "cannot share memory with a child");
    vlhgc_fork_prepare(m);
    pid_t child = fork();
    if (child == 0) {
        vlhgc_fork_child(m);
        vlhgc_detach(m);
        run_actors(model);
        *shared = model->tally;
        _exit(EXIT_SUCCESS);
    }
    vlhgc_fork_parent(m);
    int status = 0;
    EXPECT(model, NULL, child > 0 && waitpid(child, &status, 0) == child && status == 0,
           "the child of a fork failed");
    model->tally = *shared;
    munmap(shared, sizeof *shared);
#endif
}

static bool set_up(struct model *model) {
    vlhgc_heap *heap = model->heap;
    model->paths = (struct paths){heap, zeroed(most_regions(heap), sizeof(struct region_history)),
                                  model->tally.paths};
    EXPECT(model, NULL, use_encoding(heap, model->plan->encoding), "the encoding was refused");
    EXPECT(model, NULL, !model->plan->interior || vlhgc_use_interior_pointers(heap),
           "interior pointers were refused");
    for (size_t kind = 0; kind < SHARED_ROOT_KINDS; kind++)
        model->roots[kind].top = model->roots[kind].words + ROOT_SLOTS;
    for (size_t kind = 0; kind < SHARED_ROOT_KINDS; kind++)
        if (!add_shared_root(model, kind))
            return false;
    if (model->plan->is_runtime)
        vlhgc_before_pause(heap, touch_untold_roots, model);
    if (model->plan->chooser != CHOOSE_BY_OPTIONS)
        vlhgc_set_policy(heap,
                         model->plan->chooser == CHOOSE_WRONGLY ? choose_wrongly : choose_at_random,
                         model);
    vlhgc_on_cycle(heap, check_cycle, model);
    model->queue = vlhgc_queue_new(heap);
    model->intern_table = vlhgc_intern_table_new(heap, has_id);
    model->side_table = vlhgc_side_table_new(heap, release_note);
    return succeeded(model, define_types(model) && model->queue && model->intern_table &&
                                model->side_table);
}

static void drop_everything(struct actor *actor) {
    struct model *model = actor->model;
    for (size_t kind = 0; kind < SHARED_ROOT_KINDS; kind++) {
        memset(model->roots[kind].words, 0, sizeof model->roots[kind].words);
        memset(model->roots[kind].cells, 0, sizeof model->roots[kind].cells);
        if (model->plan->is_runtime) /* a root that sleeps has an object in the heap */
            add_shared_root(model, kind);
    }
    while (model->pinned.count) {
        struct node *node = model->pinned.items[--model->pinned.count];
        for (; node->pins; node->pins--)
            EXPECT(model, node, vlhgc_unpin(actor->m, node->address), "a pin was lost");
    }
}

static bool count_object(void *address, void *count) {
    (void)address;
    ++*(size_t *)count;
    return true;
}

/* Objects that await their finalizers may keep others from becoming due, so it takes rounds. */
static void see_everything_go(struct actor *actor) {
    enum { ROUNDS = 3 };
    struct model *model = actor->model;
    acquire_model(actor);
    drop_everything(actor);
    for (int round = 0; round < ROUNDS; round++) {
        step_drain_queue(actor);
        release_model(actor);
        vlhgc_collect(actor->m, VLHGC_GLOBAL);
        acquire_model(actor);
        step_run_finalizers(actor);
    }
    release_model(actor);
    if (model->plan->conservative || model->plan->memory_fails)
        return;
    size_t objects = 0;
    vlhgc_walk(actor->m, count_object, &objects);
    vlhgc_global_stats stats;
    vlhgc_get_stats(model->heap, &stats, sizeof stats);
    EXPECT(model, NULL, !model->nodes.count, "a finalizer never ran");
    EXPECT(model, NULL, !model->note_count, "side data was never released");
    EXPECT(model, NULL, !objects && !stats.used_bytes, "an object outlived all roots");
    EXPECT(model, NULL, !stats.outside_bytes, "outside memory outlived its object");
}

static void tear_down(struct model *model) {
    model->ending = true;
    vlhgc_heap_free(model->heap);
    EXPECT(model, NULL, !model->note_count, "side data outlived the heap");
    EXPECT(model, NULL, !model->undestroyed_count, "a destructor never ran");
    for (size_t i = 0; i < model->nodes.count; i++)
        free_node(model->nodes.items[i]);
    for (size_t i = 0; i < model->outside_slots.count; i++)
        free(model->outside_slots.items[i]);
    free(model->paths.histories);
    free(model->nodes.items);
    free(model->visible.items);
    free(model->pinned.items);
    free(model->outside_slots.items);
}

struct tally model_run(const struct plan *plan) {
    struct model model = {
        .plan = plan, .lock = PTHREAD_MUTEX_INITIALIZER, .policy_random = plan->seed};
    char options[sizeof plan->options + 100];
    snprintf(options, sizeof options, "region_size=%zu,heap_limit=%zu,conservative=%s,%s",
             plan->region_bytes, plan->region_bytes * plan->regions,
             plan->conservative ? "on" : "off", plan->options);
    model.heap = vlhgc_heap_new(options, &model.tally.error);
    if (!model.heap) {
        EXPECT(&model, NULL, plan->memory_fails, model.tally.error.message);
        EXPECT(&model, NULL, model.tally.error.message[0], "no reason was given for a refusal");
        return model.tally;
    }
    if (set_up(&model)) {
        if (plan->prepare)
            plan->prepare(model.heap);
        run_actors(&model);
        struct actor *last = &model.actors[0];
        last->m = vlhgc_attach(model.heap);
        if (last->m && plan->forks)
            go_on_in_a_child(&model, last->m);
        /* Every other run frees a heap that is in full use, perhaps in the middle of a mark. */
        if (succeeded(&model, last->m) && plan->seed % 2)
            see_everything_go(last);
    }
    tear_down(&model);
    this_actor = NULL;
    return model.tally;
}

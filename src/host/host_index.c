/* Gathers the calls and ranges of each source. index_links.c and index_orders.c do the rest. */
#include "host/host_index.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/attribution.h"
#include "host/autograd.h"
#include "host/call_order.h"
#include "host/fill.h"
#include "host/host.h"
#include "host/label_forms.h"
#include "host/range_families.h"
#include "host/range_labels.h"
#include "os/parallel.h"

struct open_range {
    int64_t end;
    uint32_t node, instance;
    uint32_t levels; /* that it and the ranges around it take up */
};

/* What a text of the source comes to in the index. Each is 0 until it is known. */
struct known_text {
    uint32_t call_name, label;       /* ids plus one */
    uint32_t last_parent, last_node; /* where among the nodes the label was met last */
};

struct indexer {
    struct host_index *index;
    struct progress *progress;
    struct interner node_keys; /* a node's place is its id plus FIRST_REAL_RANGE */
    uint32_t next_thread, next_frame;
    struct open_range *open;
    size_t open_count, open_capacity;
    struct text name, shapes;

    /* Of the source in hand. */
    const struct host_source *source;
    uint32_t *threads;
    struct known_text *known; /* by its text */
    uint32_t *frames;         /* by range, plus one */
    struct call_order calls;
};

uint32_t *index_map_threads(const struct launch_contexts *contexts, const struct host_events *events, uint32_t source,
                            uint32_t *next)
{
    uint32_t *threads = array_new(events->threads.count, sizeof *threads);
    for (uint32_t id = 0; threads && id < events->threads.count; id++)
        threads[id] = NO_THREAD;
    /* A file that is read again may number its threads differently. */
    for (uint32_t id = 0; threads && *next < contexts->thread_count && contexts->threads[*next].source == source;
         ++*next) {
        const struct host_thread *key = &contexts->threads[*next].id;
        if (key->thread != INVENTED_THREAD && interner_find(&events->threads, key, sizeof *key, &id))
            threads[id] = *next;
    }
    return threads;
}

uint32_t index_thread_of_call(const struct host_index *index, uint32_t call)
{
    uint32_t thread = 0;
    while (call < index->threads[thread].calls.first || call >= index->threads[thread].calls.end)
        thread++;
    return thread;
}

bool index_move_times(int64_t shift, int64_t *start, int64_t *end)
{
    return !__builtin_add_overflow(*start, shift, start) && !__builtin_add_overflow(*end, shift, end) &&
           time_is_plausible(*start) && time_is_plausible(*end) && *start <= *end;
}

static bool find_call_name(struct indexer *indexer, uint32_t text, uint32_t *name)
{
    uint32_t *known = &indexer->known[text].call_name;
    if (*known == 0) {
        const char *whole = interner_key(&indexer->source->events.texts, text);
        text_truncate(&indexer->name, 0);
        text_append(&indexer->name, whole, call_name_length(whole));
        if (indexer->name.failed ||
            !interner_add_valid(&indexer->index->texts, indexer->name.length > 0 ? indexer->name.data : "[unnamed]",
                                known))
            return false;
        ++*known;
    }
    *name = *known - 1;
    return true;
}

static bool find_node(struct indexer *indexer, uint32_t parent, uint32_t label, uint32_t *node)
{
    struct host_index *index = indexer->index;
    struct known_text *text = &indexer->known[label];
    uint32_t *known = &text->label;
    *node = text->last_node;
    if (text->last_node != 0 && text->last_parent == parent)
        return true;
    if (*known == 0) {
        label_fold(interner_key(&indexer->source->events.texts, label), &indexer->name, &indexer->shapes);
        if (indexer->name.failed ||
            !interner_add_valid(&index->texts, indexer->name.length > 0 ? indexer->name.data : "[unnamed]", known))
            return false;
        ++*known;
    }
    const uint32_t key[] = {parent, *known - 1};
    if (!array_reserve(&index->nodes, &index->node_capacity, index->node_count + 1, sizeof *index->nodes) ||
        !interner_add(&indexer->node_keys, key, sizeof key, node))
        return false;
    text->last_node = *node += FIRST_REAL_RANGE;
    text->last_parent = parent;
    if (*node == index->node_count)
        index->nodes[index->node_count++] = (struct range_node){parent, key[1], key[1]};
    return true;
}

/* The innermost open range that lasts until then, or one that stands for none. */
static struct open_range close_until(struct indexer *indexer, int64_t time)
{
    while (indexer->open_count > 0 && indexer->open[indexer->open_count - 1].end < time)
        indexer->open_count--;
    return indexer->open_count > 0 ? indexer->open[indexer->open_count - 1]
                                   : (struct open_range){0, NO_PARENT, NO_INSTANCE, 0};
}

static bool add_call(struct indexer *indexer, uint32_t place)
{
    struct host_index *index = indexer->index;
    const struct host_call *call = &indexer->source->events.calls[place];
    struct indexed_call fresh = {call->start,
                                 call->end,
                                 {close_until(indexer, call->start + (call->start < call->end)).instance, NO_DISPATCH},
                                 .launches = place < indexer->source->events.launch_count};
    if (!index_move_times(indexer->source->shift, &fresh.start, &fresh.end))
        return true;
    index->calls[index->call_count] = fresh;
    return find_call_name(indexer, call->name, &index->calls[index->call_count++].name);
}

/* A range that holds a launch has its node already. Any other lies in the innermost one that contains it. */
static bool add_range(struct indexer *indexer, uint32_t thread, uint32_t place)
{
    struct host_index *index = indexer->index;
    const struct host_events *events = &indexer->source->events;
    const struct host_range *range = &events->ranges[place];
    const struct range_frame *frame =
        indexer->frames[place] > 0 ? &index->contexts->frames[indexer->frames[place] - 1] : NULL;
    struct open_range open = close_until(indexer, range->end);
    open = (struct open_range){range->end, frame ? frame->node : open.node, frame ? frame->instance : open.instance,
                               open.levels};
    if ((!frame && !find_node(indexer, open.node, form_of(events, range->label), &open.node)) ||
        !array_reserve(&indexer->open, &indexer->open_capacity, indexer->open_count + 1, sizeof open))
        return false;
    struct indexed_range fresh = {range->start,
                                  range->end,
                                  {open.instance, NO_DISPATCH},
                                  open.node,
                                  index->contexts->threads[indexer->threads[thread]].process & 0xffffff,
                                  MIN(open.levels, RANGE_LEVELS) & 0x7f,
                                  frame != NULL};
    /* The schedule gives a range of the process only to the threads that launch work. */
    const bool is_own =
        range->thread == thread || (range->kind == RANGE_OF_PROCESS &&
                                    !host_has_launch(events, range->thread, INT64_MIN, INT64_MAX, &(size_t){0}));
    open.levels += is_own;
    indexer->open[indexer->open_count++] = open;
    if (!is_own || !index_move_times(indexer->source->shift, &fresh.start, &fresh.end))
        return true;
    index->ranges[index->range_count++] = fresh;
    return true;
}

/* Walks one thread's calls and ranges together, in the order of time. Both places are moved past them. */
static bool add_thread(struct indexer *indexer, uint32_t id, size_t *call, size_t *range)
{
    struct host_index *index = indexer->index;
    const struct host_events *events = &indexer->source->events;
    const struct range_schedule *schedule = &events->schedule;
    const bool is_real = indexer->threads[id] != NO_THREAD;
    struct indexed_thread thread = {{(uint32_t)index->call_count, 0}, .ranges = {(uint32_t)index->range_count, 0}};
    bool ok = !progress_cancelled(indexer->progress);
    indexer->open_count = 0;
    while (ok) {
        const bool has_call = *call < indexer->calls.firsts[id + 1];
        const bool has_range = *range < schedule->firsts[id + 1];
        if (!has_call && !has_range)
            break;
        const bool takes_range = has_range && (!has_call || events->ranges[schedule->ranges[*range]].start <=
                                                                events->calls[indexer->calls.places[*call]].start);
        ok = !is_real || (takes_range ? add_range(indexer, id, schedule->ranges[*range])
                                      : add_call(indexer, indexer->calls.places[*call]));
        ++*(takes_range ? range : call);
    }
    thread.calls.end = (uint32_t)index->call_count;
    thread.ranges.end = (uint32_t)index->range_count;
    if (is_real)
        index->threads[indexer->threads[id]] = thread;
    return ok;
}

/* A range has a frame on each thread that launches work in it. That of its own thread is best. */
static void find_frames_of_ranges(struct indexer *indexer, uint32_t number)
{
    const struct launch_contexts *contexts = indexer->index->contexts;
    const struct host_events *events = &indexer->source->events;
    for (; indexer->next_frame < contexts->frame_count; indexer->next_frame++) {
        const struct range_frame *frame = &contexts->frames[indexer->next_frame];
        if (contexts->threads[frame->thread].source != number)
            return;
        if (frame->range < events->range_count &&
            (indexer->frames[frame->range] == 0 ||
             indexer->threads[events->ranges[frame->range].thread] == frame->thread))
            indexer->frames[frame->range] = indexer->next_frame + 1;
    }
}

static bool add_interruptions(struct indexer *indexer)
{
    struct host_index *index = indexer->index;
    const struct host_events *events = &indexer->source->events;
    bool ok = array_reserve(&index->interruptions, &index->interruption_capacity,
                            index->interruption_count + events->interruption_count, sizeof *index->interruptions);
    for (size_t i = 0; ok && i < events->interruption_count; i++) {
        struct host_interruption fresh = events->interruptions[i];
        fresh.thread = indexer->threads[fresh.thread];
        ok = find_call_name(indexer, fresh.name, &fresh.name);
        if (fresh.thread != NO_THREAD && index_move_times(indexer->source->shift, &fresh.start, &fresh.end))
            index->interruptions[index->interruption_count++] = fresh;
    }
    return ok;
}

/* The walk over the threads is on one core, so the pages that it will fill are touched beforehand on all. */
static bool make_room(struct host_index *index, const struct host_events *events)
{
    const size_t calls = index->call_count + events->call_count;
    const size_t scheduled = events->schedule.firsts[events->threads.count];
    if (calls >= UINT32_MAX || index->range_count + scheduled >= UINT32_MAX ||
        !array_reserve(&index->calls, &index->call_capacity, calls, sizeof *index->calls) ||
        !array_reserve(&index->ranges, &index->range_capacity, index->range_count + scheduled, sizeof *index->ranges))
        return false;
    fill_items(index->calls, index->call_count, calls, &(struct indexed_call){0}, sizeof *index->calls);
    fill_items(index->ranges, index->range_count, index->range_count + MIN(scheduled, events->range_count),
               &(struct indexed_range){0}, sizeof *index->ranges);
    return true;
}

static bool add_source(void *context, const struct host_source *source, uint32_t number, struct error *err)
{
    struct indexer *indexer = context;
    struct host_index *index = indexer->index;
    const struct host_events *events = &source->events;
    progress_begin(indexer->progress, "Sorting calls", 0);
    index->has_python_frames |= source->frames.path || events->python_frame_count > 0;
    if (events->pruned_from && index->pruning.length == 0)
        host_source_explain_pruning(source, &index->pruning);
    indexer->source = source;
    indexer->threads = index_map_threads(index->contexts, events, number, &indexer->next_thread);
    indexer->known = array_new(events->texts.count, sizeof *indexer->known);
    indexer->frames = array_new(events->range_count, sizeof *indexer->frames);
    bool ok = call_order_make(events, NULL, indexer->progress, &indexer->calls) && indexer->threads && indexer->known &&
              indexer->frames && make_room(index, events) && add_interruptions(indexer);
    if (ok)
        find_frames_of_ranges(indexer, number);
    for (size_t id = 0, call = 0, range = 0; ok && id < events->threads.count; id++)
        ok = add_thread(indexer, (uint32_t)id, &call, &range);
    free(indexer->threads);
    free(indexer->known);
    free(indexer->frames);
    call_order_free(&indexer->calls);
    return ok || (progress_cancelled(indexer->progress) ? error_cancelled(err) : error_no_memory(err));
}

static bool copy_texts_and_nodes(struct indexer *indexer)
{
    struct host_index *index = indexer->index;
    const struct launch_contexts *contexts = index->contexts;
    bool ok = array_reserve(&index->nodes, &index->node_capacity, contexts->node_count, sizeof *index->nodes);
    for (uint32_t id = 0, copy = 0; ok && id < contexts->texts.count; id++)
        ok = interner_add(&index->texts, contexts_text(contexts, id), strlen(contexts_text(contexts, id)), &copy);
    for (uint32_t id = 0; ok && index->node_count < contexts->node_count; index->node_count++) {
        const struct range_node *node = &contexts->nodes[index->node_count];
        index->nodes[index->node_count] = *node;
        ok = index->node_count < FIRST_REAL_RANGE ||
             interner_add(&indexer->node_keys, (const uint32_t[]){node->parent, node->name}, 2 * sizeof id, &id);
    }
    return ok;
}

struct half_built {
    struct host_index *index;
    const struct profile *profile;
};

/* Neither reads a field that the other writes. */
static bool link_or_order(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct half_built *built = context;
    return (task == 0 ? index_order_ranges(built->index) : index_link_launches(built->index, built->profile)) ||
           error_no_memory(err);
}

static bool build(const struct profile *profile, struct progress *progress, void *out, struct error *err)
{
    struct host_index *index = out;
    struct indexer indexer = {index, progress, .next_frame = FIRST_REAL_RANGE};
    const struct launch_contexts *contexts = index->contexts = profile_known_contexts(profile);
    index->threads = array_new(contexts->thread_count, sizeof *index->threads);
    for (size_t thread = 0; thread < contexts->thread_count; thread++)
        index->process_count = MAX(index->process_count, contexts->threads[thread].process + 1);
    const bool ok = (index->process_count <= 0xffffff || error_set(err, "it has more than 16 million processes")) &&
                    ((index->threads && copy_texts_and_nodes(&indexer)) || error_no_memory(err)) &&
                    profile_each_host_source(profile, progress, add_source, &indexer, err) &&
                    ((!index->pruning.failed &&
                      find_families(&index->texts, index->nodes, contexts->node_count, index->node_count) &&
                      parallel_run(2, link_or_order, &(struct half_built){index, profile}, NULL, err)) ||
                     error_no_memory(err));
    interner_free(&indexer.node_keys);
    free(indexer.open);
    text_free(&indexer.name);
    text_free(&indexer.shapes);
    return ok;
}

void host_index_release(void *built)
{
    struct host_index *index = built;
    interner_free(&index->texts);
    free(index->nodes);
    free(index->threads);
    free(index->calls);
    free(index->ranges);
    free(index->interruptions);
    free(index->call_of_dispatch);
    free(index->ranges_by_time);
    free(index->ranges_by_level);
    free(index->levels);
    free(index->process_gpus);
    free(index->gpus);
    text_free(&index->pruning);
}

static void move(struct stash *stash, const struct profile *profile, void *result)
{
    struct host_index *index = result;
    index->contexts = profile_known_contexts(profile);
    stash_move_interner(stash, &index->texts);
    STASH_ARRAY(stash, index->nodes, index->node_count);
    STASH_ARRAY(stash, index->threads, index->contexts->thread_count);
    STASH_ARRAY(stash, index->calls, index->call_count);
    STASH_ARRAY(stash, index->ranges, index->range_count);
    STASH_ARRAY(stash, index->interruptions, index->interruption_count);
    STASH_ARRAY(stash, index->call_of_dispatch, profile->dispatch_count);
    STASH_ARRAY(stash, index->ranges_by_time, index->range_count);
    STASH_ARRAY(stash, index->ranges_by_level, index->range_count);
    size_t level_count = 0;
    for (size_t i = 0; index->threads && i < index->contexts->thread_count; i++)
        level_count = MAX(level_count, (size_t)index->threads[i].first_level + index->threads[i].level_count);
    STASH_ARRAY(stash, index->levels, level_count);
    STASH_ARRAY(stash, index->process_gpus, index->process_count);
    size_t gpu_count = 0;
    for (size_t i = 0; index->process_gpus && i < index->process_count; i++)
        gpu_count = MAX(gpu_count, index->process_gpus[i].end);
    STASH_ARRAY(stash, index->gpus, gpu_count);
    STASH_ARRAY(stash, index->pruning.data, index->pruning.length + 1);
}

static const struct keepsake keepsake = {"calls", sizeof(struct host_index), move, NULL};

const struct derivation host_index_derivation = {sizeof(struct host_index), build, host_index_release, NULL, &keepsake};

#include "host/module_index.h"

#include <stdlib.h>

#include "base/array.h"
#include "host/frame_names.h"

#define NOT_A_MODULE UINT32_MAX

/* The node of each of the events' Python names. NULL when memory runs out. */
static uint32_t *name_nodes(struct host_index *modules, const struct host_events *events)
{
    uint32_t *nodes = array_new(events->python_names.count, sizeof *nodes);
    struct text layer = {0};
    struct text class_name = {0};
    bool ok = nodes != NULL;
    for (uint32_t i = 0; ok && i < events->python_names.count; i++) {
        uint32_t name = 0;
        nodes[i] = NOT_A_MODULE;
        if (!frame_is_module(interner_key(&events->python_names, i)))
            continue;
        frame_name_module(interner_key(&events->python_names, i), &layer, &class_name);
        ok = interner_add_valid(&modules->texts, text_string(&layer), &name) &&
             array_reserve(&modules->nodes, &modules->node_capacity, modules->node_count + 1, sizeof *modules->nodes);
        if (ok) {
            nodes[i] = (uint32_t)modules->node_count;
            modules->nodes[modules->node_count++] = (struct range_node){NO_PARENT, name, name};
        }
    }
    text_free(&layer);
    text_free(&class_name);
    if (!ok)
        free(nodes);
    return ok ? nodes : NULL;
}

/* Until they are in order, ranges keep their thread where an instance would be. */
static bool add_source(struct host_index *modules, const struct host_source *source, const uint32_t *threads)
{
    const struct host_events *events = &source->events;
    uint32_t *nodes = name_nodes(modules, events);
    bool ok = nodes != NULL;
    for (size_t i = 0; ok && i < events->python_frame_count; i++) {
        const struct python_frame *frame = &events->python_frames[i];
        struct indexed_range range = {
            frame->start, frame->end, {threads[frame->thread], NO_DISPATCH}, .node = nodes[frame->name]};
        if (range.node == NOT_A_MODULE || threads[frame->thread] == NO_THREAD ||
            !index_move_times(source->shift, &range.start, &range.end))
            continue;
        ok = modules->range_count + 1 < UINT32_MAX &&
             array_reserve(&modules->ranges, &modules->range_capacity, modules->range_count + 1, sizeof range);
        if (ok)
            modules->ranges[modules->range_count++] = range;
    }
    free(nodes);
    return ok;
}

static int compare_ranges(const void *first, const void *second)
{
    const struct indexed_range *a = first;
    const struct indexed_range *b = second;
    if (a->around.instance != b->around.instance)
        return COMPARE(a->around.instance, b->around.instance);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->node, b->node);
}

static bool build(const struct profile *profile, struct progress *progress, void *out, struct error *err)
{
    struct host_index *modules = out;
    const struct host_sources *host = NULL;
    const struct host_index *index = profile_derive(profile, &host_index_derivation, progress, err);
    if (!index || (index->has_python_frames && !profile_host(profile, progress, &host, err)))
        return false;
    modules->contexts = index->contexts;
    modules->threads = array_new(index->contexts->thread_count, sizeof *modules->threads);
    bool ok = modules->threads != NULL;
    for (uint32_t number = 0, next = 0; ok && host && number < host->count; number++) {
        uint32_t *threads = index_map_threads(index->contexts, &host->list[number].events, number, &next);
        ok = threads && add_source(modules, &host->list[number], threads);
        free(threads);
    }
    if (ok && modules->range_count > 0)
        qsort(modules->ranges, modules->range_count, sizeof *modules->ranges, compare_ranges);
    for (uint32_t place = 0; ok && place < modules->range_count; place++) {
        struct extent_in *own = &modules->threads[modules->ranges[place].around.instance].ranges;
        *own = (struct extent_in){own->end > 0 ? own->first : place, place + 1};
        modules->ranges[place].around.instance = NO_INSTANCE;
    }
    return (ok && index_order_ranges(modules)) || error_no_memory(err);
}

const struct derivation module_index_derivation = {sizeof(struct host_index), build, host_index_release, NULL, NULL};

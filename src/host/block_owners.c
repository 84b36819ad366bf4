#include "host/block_owners.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/radix.h"
#include "host/range_labels.h"
#include "host/stack_sweep.h"

enum { DEEPEST_LOOK = 64 }; /* for an operator, among the ranges around an allocation */

struct finder {
    struct block_owners *out;
    const struct host_events *events;
    const uint32_t *points; /* of one source, by thread and time */
    struct moment *moments; /* like those */
    size_t count;
    struct text name, shapes;
};

static bool only_allocates(const char *name)
{
    return string_starts_with(name, "aten::empty") || string_starts_with(name, "aten::new_empty") ||
           string_starts_with(name, "aten::resize");
}

/* `open` has the places of the ranges that began before that time, the innermost last. */
static bool name_range(struct finder *finder, const uint32_t *open, size_t depth, int64_t time, uint32_t *name)
{
    struct interner *texts = &finder->out->stacks.texts;
    *name = NO_TEXT;
    for (size_t place = depth; place-- > depth - MIN(depth, DEEPEST_LOOK);) {
        const struct host_range *range = &finder->events->ranges[open[place]];
        if (range->end < time || range->kind == RANGE_OF_PROCESS)
            continue;
        const bool is_operator =
            label_fold(interner_key(&finder->events->texts, range->label), &finder->name, &finder->shapes) ||
            range->kind == RANGE_OPERATOR;
        const bool is_final = is_operator && !only_allocates(text_string(&finder->name));
        if ((is_final || *name == NO_TEXT) && !interner_add_valid(texts, text_string(&finder->name), name))
            return false;
        if (is_final)
            break;
    }
    return true;
}

static uint64_t range_order(const void *ranges, uint32_t place, int pass)
{
    const struct host_range *range = (const struct host_range *)ranges + place;
    return pass == 0 ? ~radix_key_of(range->end) : pass == 1 ? radix_key_of(range->start) : range->thread;
}

static bool find_ranges(struct finder *finder)
{
    const struct host_range *ranges = finder->events->ranges;
    uint32_t *order = radix_order(ranges, finder->events->range_count, range_order, 3);
    uint32_t *open = array_new_bulk(finder->events->range_count, sizeof *open);
    bool ok = order && open;
    for (size_t i = 0, next = 0, depth = 0; ok && i < finder->count; i++) {
        const struct moment *moment = &finder->moments[i];
        depth = i > 0 && moment[-1].thread == moment->thread ? depth : 0;
        for (; next < finder->events->range_count; next++) {
            const struct host_range *range = &ranges[order[next]];
            if (range->thread > moment->thread || (range->thread == moment->thread && range->start > moment->time))
                break;
            if (range->thread == moment->thread && range->end >= moment->time)
                open[depth++] = order[next];
        }
        size_t kept = depth - MIN(depth, DEEPEST_LOOK);
        for (size_t place = kept; place < depth; place++) {
            if (ranges[open[place]].end >= moment->time)
                open[kept++] = open[place];
        }
        depth = kept;
        ok = name_range(finder, open, depth, moment->time, &finder->out->of_point[finder->points[i]].range);
    }
    free(order);
    free(open);
    return ok;
}

static bool add_source(struct finder *finder, const struct host_source *source)
{
    struct python_stacks *stacks = &finder->out->stacks;
    finder->events = &source->events;
    finder->moments = array_new(finder->count, sizeof *finder->moments);
    for (size_t i = 0; finder->moments && i < finder->count; i++) {
        const struct memory_point *point = &finder->out->use->points[finder->points[i]];
        finder->moments[i] = (struct moment){point->time - source->shift, point->thread, false, OUTSIDE_STACKS};
    }
    const bool ok =
        finder->moments && find_ranges(finder) &&
        (!stack_sweep_has_input(finder->events) || stack_sweep(stacks, finder->events, finder->moments, finder->count));
    for (size_t i = 0; ok && i < finder->count; i++)
        finder->out->of_point[finder->points[i]].module =
            stacks->module_calls[finder->moments[i].place.module_call].node;
    free(finder->moments);
    return ok;
}

static bool has_owner(const struct memory_point *point)
{
    return point->bytes > 0 && point->thread != NO_THREAD;
}

/* Those without an owner go last. */
static uint64_t point_order(const void *points, uint32_t place, int pass)
{
    const struct memory_point *point = (const struct memory_point *)points + place;
    if (pass == 0)
        return radix_key_of(point->time);
    return has_owner(point) ? (uint64_t)point->source << 32 | point->thread : UINT64_MAX;
}

static bool find_owners(const struct host_sources *host, struct block_owners *out)
{
    const struct memory_point *points = out->use->points;
    const uint32_t count = out->use->point_count;
    uint32_t *order = radix_order(points, count, point_order, 2);
    struct finder finder = {.out = out};
    out->of_point = array_new_bulk(count, sizeof *out->of_point);
    bool ok = order && out->of_point;
    for (uint32_t point = 0; ok && point < count; point++)
        out->of_point[point] = (struct block_owner){IN_NO_MODULE, NO_TEXT};
    for (uint32_t first = 0, end = 0; ok && first < count && has_owner(&points[order[first]]); first = end) {
        const uint32_t source = points[order[first]].source;
        while (end < count && has_owner(&points[order[end]]) && points[order[end]].source == source)
            end++;
        finder.points = order + first;
        finder.count = end - first;
        ok = add_source(&finder, &host->list[source]);
    }
    text_free(&finder.name);
    text_free(&finder.shapes);
    free(order);
    return ok;
}

static bool build(const struct profile *profile, struct progress *progress, void *result, struct error *err)
{
    struct block_owners *out = result;
    const struct host_sources *host = NULL;
    out->use = profile_derive(profile, &memory_use_derivation, progress, err);
    return out->use && (stack_sweep_begin(&out->stacks) || error_no_memory(err)) &&
           (out->use->point_count == 0 ||
            (profile_host(profile, progress, &host, err) && (find_owners(host, out) || error_no_memory(err))));
}

static void release(void *built)
{
    struct block_owners *owners = built;
    python_stacks_derivation.release(&owners->stacks);
    free(owners->of_point);
}

const struct derivation block_owners_derivation = {sizeof(struct block_owners), build, release, NULL, NULL};

#include "host/thread_ranges.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/heap.h"

/* An earlier range has a launch in common with this one, or with any later one, only if it lasts until then. */
static int64_t earliest_end_in(const struct thread_ranges *thread, const struct thread_range *range)
{
    return thread->launches[range->first_launch].earliest_end;
}

static void drop_empty_ranges(struct thread_ranges *thread)
{
    int64_t earliest_end = INT64_MAX;
    for (size_t i = thread->launch_count; i-- > 0;)
        thread->launches[i].earliest_end = earliest_end = MIN(earliest_end, thread->launches[i].end);
    size_t kept = 0;
    uint32_t launch = 0;
    for (size_t i = 0; i < thread->range_count; i++) {
        struct thread_range range = thread->ranges[i];
        while (launch < thread->launch_count && thread->launches[launch].start < range.start)
            launch++;
        range.first_launch = launch;
        if (launch < thread->launch_count && earliest_end_in(thread, &range) <= range.end)
            thread->ranges[kept++] = range;
    }
    thread->range_count = kept;
}

/* If any later range overlaps a range, the first one that outlasts it does. */
static void mark_overlapped(struct thread_ranges *thread, uint32_t *stack)
{
    struct thread_range *ranges = thread->ranges;
    size_t depth = 0;
    for (uint32_t i = 0; i < thread->range_count; i++) {
        while (depth > 0 && ranges[stack[depth - 1]].end < ranges[i].end) {
            struct thread_range *earlier = &ranges[stack[--depth]];
            earlier->overlaps = earlier->end >= earliest_end_in(thread, &ranges[i]);
            thread->has_overlaps |= earlier->overlaps;
        }
        stack[depth++] = i;
    }
}

/* Marks the later range of each pair too. */
static bool mark_overlapping(struct thread_ranges *thread)
{
    struct heap ends = {0};
    bool ok = true;
    for (struct thread_range *range = thread->ranges; ok && range < thread->ranges + thread->range_count; range++) {
        while (ends.count > 0 && ends.list->key < earliest_end_in(thread, range))
            heap_pop(&ends);
        ok = !range->overlaps || heap_push(&ends, (struct heap_item){range->end, 0});
        range->overlaps |= ends.count > 0 && ends.list->key < range->end;
    }
    free(ends.list);
    return ok;
}

/* The open ranges that may still be a parent. Each ends sooner and is shorter than the one before it, so where ranges
 * nest this is a plain stack. */
struct candidates {
    const struct thread_range *ranges;
    uint32_t *list; /* with room for every range on either side */
    size_t count;
};

static uint64_t length_of(const struct thread_range *range)
{
    return (uint64_t)range->end - (uint64_t)range->start;
}

static size_t count_lasting_until(const struct candidates *open, int64_t time)
{
    if (open->count == 0 || open->ranges[open->list[open->count - 1]].end >= time)
        return open->count;
    size_t place = 0;
    BISECT(place, open->count - 1, open->ranges[open->list[place]].end >= time);
    return place;
}

/* Returns the shortest range that contains the new one. Those that are no shorter than the new one and end no later
 * will never be a parent again. */
static uint32_t open_range(struct candidates *open, uint32_t place)
{
    const struct thread_range *range = &open->ranges[place];
    size_t first = count_lasting_until(open, range->end);
    size_t end = first;
    const uint32_t container = first > 0 ? open->list[first - 1] : NO_PARENT;
    first -= container != NO_PARENT && open->ranges[container].end == range->end;
    while (end < open->count && length_of(&open->ranges[open->list[end]]) >= length_of(range))
        end++;
    /* The shorter side moves: requests that start in turn and take ever longer all go to the front. */
    if (first < open->count - end)
        open->list = memmove(open->list + end - first - 1, open->list, first * sizeof *open->list);
    else if (end < open->count)
        memmove(open->list + first + 1, open->list + end, (open->count - end) * sizeof *open->list);
    open->list[first] = place;
    open->count = first + 1 + (open->count - end);
    return container;
}

static void find_parents(struct thread_ranges *thread, struct candidates open)
{
    struct thread_range *ranges = thread->ranges;
    uint32_t next = 0;
    for (uint32_t i = 0; i < thread->launch_count; i++) {
        struct thread_launch *launch = &thread->launches[i];
        while (open.count > 0 && ranges[open.list[open.count - 1]].end < launch->earliest_end)
            open.count--;
        for (; next < thread->range_count && ranges[next].first_launch == i; next++) {
            const uint32_t container = open_range(&open, next);
            const bool is_sibling = container != NO_PARENT && ranges[container].overlaps && ranges[next].overlaps;
            ranges[next].parent = is_sibling ? ranges[container].parent : container;
        }
        const size_t holding = count_lasting_until(&open, launch->end);
        launch->parent = holding > 0 ? open.list[holding - 1] : NO_PARENT;
    }
}

bool thread_ranges_nest(struct thread_ranges *thread)
{
    drop_empty_ranges(thread);
    uint32_t *stack = array_new(2 * thread->range_count, sizeof *stack);
    if (!stack)
        return false;
    thread->has_overlaps = false;
    mark_overlapped(thread, stack);
    const bool ok = !thread->has_overlaps || mark_overlapping(thread);
    if (ok)
        find_parents(thread, (struct candidates){thread->ranges, stack + thread->range_count, 0});
    free(stack);
    return ok;
}

/* Launches that end in the order in which they start, so that any range holds consecutive ones. A thread has one such
 * series, and one more for each level at which its launch calls lie inside one another. */
struct series {
    int64_t last_end;
    uint32_t first, count; /* among the thread's launches, once those are listed by series */
};

/* `launches` are the places of the series' own. */
static bool add_spans(const struct thread_ranges *thread, const uint32_t *launches, uint32_t count,
                      uint32_t first_frame, struct launch_contexts *contexts)
{
    const uint32_t first_number = contexts->numbered_launches;
    uint32_t first = 0;
    for (uint32_t i = 0; i < thread->range_count; i++) {
        const struct thread_range *range = &thread->ranges[i];
        while (first < count && launches[first] < range->first_launch)
            first++;
        /* Most ranges hold few launches, so the search widens from the first. */
        size_t reach = 1;
        while (first + reach < count && thread->launches[launches[first + reach]].end <= range->end)
            reach *= 2;
        uint32_t end = first;
        BISECT(end, (uint32_t)MIN(first + reach, count), thread->launches[launches[end]].end <= range->end);
        if (end == first)
            continue;
        if (!array_reserve(&contexts->spans, &contexts->span_capacity, contexts->span_count + 1,
                           sizeof *contexts->spans))
            return false;
        contexts->spans[contexts->span_count++] =
            (struct range_span){first_frame + i, first_number + first, first_number + end};
    }
    contexts->numbered_launches += count;
    return true;
}

bool thread_ranges_number(struct thread_ranges *thread, uint32_t first_frame, struct launch_contexts *contexts)
{
    struct series *series = NULL;
    size_t count = 0;
    size_t capacity = 0;
    uint32_t *by_series = array_new(thread->launch_count, sizeof *by_series);
    bool ok = by_series && thread->launch_count < NO_LAUNCH_NUMBER - contexts->numbered_launches;
    /* Each launch joins the first series that it can, which keeps their last ends in falling order. */
    for (size_t i = 0; ok && i < thread->launch_count; i++) {
        struct thread_launch *launch = &thread->launches[i];
        size_t place = 0;
        BISECT(place, count, series[place].last_end > launch->end);
        ok = place < count || array_reserve(&series, &capacity, count + 1, sizeof *series);
        if (!ok)
            break;
        series[place] = (struct series){launch->end, 0, place < count ? series[place].count + 1 : 1};
        count += place == count;
        launch->number = (uint32_t)place;
    }
    for (uint32_t i = 0, total = 0; ok && i < count; i++)
        series[i].first = total += series[i].count;
    for (size_t i = thread->launch_count; ok && series && i-- > 0;) {
        const uint32_t place = --series[thread->launches[i].number].first;
        by_series[place] = (uint32_t)i;
        thread->launches[i].number = contexts->numbered_launches + place;
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = add_spans(thread, by_series + series[i].first, series[i].count, first_frame, contexts);
    free(series);
    free(by_series);
    return ok;
}

/* The two further orders of a host index's ranges: by time for sums, and by level for the timeline. */
#include <stdlib.h>

#include "base/array.h"
#include "base/radix.h"
#include "host/host_index.h"
#include "host/near_sort.h"

static bool is_in_order(const struct host_index *index)
{
    for (size_t i = 1; i < index->range_count; i++) {
        const struct indexed_range *range = &index->ranges[i];
        if (range[-1].process > range->process ||
            (range[-1].process == range->process && range[-1].start > range->start))
            return false;
    }
    return true;
}

static bool order_by_time(struct host_index *index)
{
    uint32_t *order = index->ranges_by_time = array_new_bulk(index->range_count, sizeof *order);
    for (uint32_t i = 0; order && i < index->range_count; i++)
        order[i] = i;
    if (!order || is_in_order(index))
        return order != NULL;
    uint64_t *keys = array_new_bulk(index->range_count, sizeof *keys);
    bool has_one_process = true;
    for (size_t i = 0; keys && i < index->range_count; i++) {
        keys[i] = radix_key_of(index->ranges[i].start);
        has_one_process &= index->ranges[i].process == index->ranges->process;
    }
    bool ok = keys && near_sort(keys, order, index->range_count, NULL);
    for (size_t i = 0; ok && !has_one_process && i < index->range_count; i++)
        keys[i] = index->ranges[order[i]].process;
    ok = ok && (has_one_process || near_sort(keys, order, index->range_count, NULL));
    free(keys);
    return ok;
}

/* A range starts at its depth, and moves down past any that it would overlap. Returns how many levels there are. */
static uint32_t settle_levels(struct host_index *index, struct extent_in ranges, uint32_t counts[RANGE_LEVELS + 1])
{
    int64_t ends[RANGE_LEVELS];
    uint32_t level_count = 0;
    for (struct indexed_range *range = index->ranges + ranges.first; range < index->ranges + ranges.end; range++) {
        uint32_t level = MIN((uint32_t)range->level, level_count);
        while (level < level_count && ends[level] > range->start)
            level++;
        if (level < RANGE_LEVELS) {
            ends[level] = range->end;
            level_count = MAX(level_count, level + 1);
        }
        range->level = level & 0x7f;
        counts[level]++;
    }
    return level_count;
}

static bool order_by_level(struct host_index *index)
{
    index->ranges_by_level = array_new_bulk(index->range_count, sizeof *index->ranges_by_level);
    if (!index->ranges_by_level)
        return false;
    size_t capacity = 0;
    uint32_t level_count = 0;
    for (struct indexed_thread *thread = index->threads; thread < index->threads + index->contexts->thread_count;
         thread++) {
        uint32_t counts[RANGE_LEVELS + 1] = {0};
        thread->first_level = level_count;
        thread->level_count = settle_levels(index, thread->ranges, counts);
        if (!array_reserve(&index->levels, &capacity, (size_t)level_count + RANGE_LEVELS, sizeof *index->levels))
            return false;
        struct extent_in *levels = index->levels + level_count;
        for (uint32_t level = 0, first = thread->ranges.first; level < thread->level_count; first += counts[level++])
            levels[level] = (struct extent_in){first, first};
        for (uint32_t place = thread->ranges.first; place < thread->ranges.end; place++) {
            if (index->ranges[place].level < RANGE_LEVELS)
                index->ranges_by_level[levels[index->ranges[place].level].end++] = place;
        }
        level_count += thread->level_count;
    }
    return true;
}

bool index_order_ranges(struct host_index *index)
{
    return order_by_time(index) && order_by_level(index);
}

#include "profile/batch.h"

#include <stdlib.h>
#include <string.h>

static bool comes_before(const struct dispatch *a, const struct dispatch *b)
{
    if (a->start != b->start)
        return a->start < b->start;
    if (a->duration != b->duration)
        return a->duration > b->duration;
    return a->group != b->group ? a->group < b->group : a->tag < b->tag;
}

static size_t end_of_run(const struct dispatch *dispatches, size_t from, size_t count)
{
    if (from == count)
        return count;
    while (++from < count && !comes_before(&dispatches[from], &dispatches[from - 1]))
        continue;
    return from;
}

static void merge(const struct dispatch *left, const struct dispatch *middle, const struct dispatch *end,
                  struct dispatch *out)
{
    const struct dispatch *right = middle;
    while (left < middle && right < end)
        *out++ = comes_before(right, left) ? *right++ : *left++;
    memcpy(out, left, (size_t)(middle - left) * sizeof *out);
    memcpy(out + (middle - left), right, (size_t)(end - right) * sizeof *out);
}

struct dispatch *dispatches_sort(struct dispatch *dispatches, size_t count, struct dispatch *spare)
{
    struct dispatch *from = dispatches;
    struct dispatch *to = spare;
    for (size_t runs = 0; runs != 1;) {
        size_t middle = end_of_run(from, 0, count);
        if (middle == count)
            break;
        runs = 0;
        for (size_t first = 0; first < count; runs++) {
            const size_t end = end_of_run(from, middle, count);
            merge(from + first, from + middle, from + end, to + first);
            first = end;
            middle = end_of_run(from, first, count);
        }
        struct dispatch *merged = to;
        to = from;
        from = merged;
    }
    return from;
}

/* What the columns must hold, as the bits of all their values. */
struct survey {
    uint64_t durations;
    uint32_t tags;
    bool ascends;
};

static struct survey survey_of(const struct dispatch *dispatches, size_t count)
{
    struct survey survey = {.ascends = true};
    for (size_t i = 0; i < count; i++) {
        survey.durations |= (uint64_t)dispatches[i].duration;
        survey.tags |= dispatches[i].tag;
        survey.ascends &= dispatches[i].start >= dispatches[i - (i > 0)].start;
    }
    return survey;
}

static bool narrow(const struct dispatch *sorted, size_t count, struct survey survey, struct arena *memory,
                   struct batch *out)
{
    const uint64_t origin = (uint64_t)sorted->start;
    const bool is_far = (uint64_t)sorted[count - 1].start - origin > UINT32_MAX;
    const bool is_long = survey.durations > UINT32_MAX;
    const size_t columns = 3U + is_far + is_long + (survey.tags != 0);
    size_t slab = 0;
    uint32_t *words = arena_take(memory, columns * count * sizeof *words, &slab);
    if (!words)
        return false;
    const struct batch batch = {
        .count = count,
        .slab = slab,
        .origin = sorted->start,
        .last_start = sorted[count - 1].start,
        .starts = {words, is_far ? words + 3 * count : NULL},
        .durations = {words + count, is_long ? words + (3U + is_far) * count : NULL},
        .groups = words + 2 * count,
        .tags = survey.tags != 0 ? words + (columns - 1) * count : NULL,
    };
    for (size_t i = 0; i < count; i++) {
        time_column_set(batch.starts, i, (uint64_t)sorted[i].start - origin);
        time_column_set(batch.durations, i, (uint64_t)sorted[i].duration);
        batch.groups[i] = sorted[i].group;
    }
    for (size_t i = 0; batch.tags && i < count; i++)
        batch.tags[i] = sorted[i].tag;
    *out = batch;
    return true;
}

bool batch_make(const struct dispatch *dispatches, size_t count, struct arena *memory, struct batch *out)
{
    const struct survey survey = survey_of(dispatches, count);
    if (survey.ascends)
        return narrow(dispatches, count, survey, memory, out);
    struct dispatch *copy = array_new_bulk(2 * count, sizeof *copy);
    const bool ok = copy && narrow(dispatches_sort(memcpy(copy, dispatches, count * sizeof *copy), count, copy + count),
                                   count, survey, memory, out);
    free(copy);
    return ok;
}

void batch_drop_before(struct batch *batch, size_t first)
{
    uint32_t **const columns[] = {&batch->starts.low,     &batch->starts.high, &batch->durations.low,
                                  &batch->durations.high, &batch->groups,      &batch->tags};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        *columns[i] = *columns[i] ? *columns[i] + first : NULL;
    batch->count -= first;
}

size_t batch_count_before(const struct batch *batch, int64_t time)
{
    if (batch->origin >= time)
        return 0;
    if (batch->last_start < time)
        return batch->count;
    size_t place = 0;
    BISECT(place, batch->count, batch_start_at(batch, place) < time);
    return place;
}

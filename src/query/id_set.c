#include "query/id_set.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define SEPARATORS ", \t"
#define LARGEST_ID (INT64_MAX - 1)

static bool read_id(const char **cursor, int64_t *id)
{
    const char *at = *cursor;
    for (*id = 0; *at >= '0' && *at <= '9'; at++) {
        if (*id > (LARGEST_ID - 9) / 10)
            return false;
        *id = *id * 10 + (*at - '0');
    }
    const bool found = at > *cursor;
    *cursor = at;
    return found;
}

static bool read_range(const char **cursor, struct id_range *range)
{
    const char comparison = **cursor;
    if (comparison == '<' || comparison == '>') {
        const bool or_equal = (*cursor)[1] == '=';
        int64_t bound = 0;
        *cursor += 1 + or_equal;
        *cursor += strspn(*cursor, " ");
        if (!read_id(cursor, &bound))
            return false;
        *range = comparison == '>' ? (struct id_range){bound + !or_equal, LARGEST_ID}
                                   : (struct id_range){0, bound - !or_equal};
        return true;
    }
    if (!read_id(cursor, &range->first))
        return false;
    range->last = range->first;
    if (**cursor != '-')
        return true;
    ++*cursor;
    range->last = LARGEST_ID;
    return strchr(SEPARATORS, **cursor) || read_id(cursor, &range->last);
}

static int compare_ranges(const void *first, const void *second)
{
    const struct id_range *a = first;
    const struct id_range *b = second;
    return COMPARE(a->first, b->first);
}

static void join_ranges(struct id_set *set)
{
    if (set->count < 2)
        return;
    qsort(set->ranges, set->count, sizeof *set->ranges, compare_ranges);
    size_t kept = 1;
    for (size_t i = 1; i < set->count; i++) {
        struct id_range *previous = &set->ranges[kept - 1];
        if (set->ranges[i].first <= previous->last + 1)
            previous->last = MAX(previous->last, set->ranges[i].last);
        else
            set->ranges[kept++] = set->ranges[i];
    }
    set->count = kept;
}

static bool add_range(struct id_set *set, struct id_range range, struct error *err)
{
    if (!array_reserve(&set->ranges, &set->capacity, set->count + 1, sizeof *set->ranges))
        return error_no_memory(err);
    if (range.first <= range.last)
        set->ranges[set->count++] = range;
    return true;
}

bool id_set_parse(const char *text, struct id_set *set, struct error *err)
{
    const char *at = text ? text + strspn(text, SEPARATORS) : "";
    *set = (struct id_set){.is_everything = *at == '\0'};
    if (set->is_everything)
        return add_range(set, (struct id_range){0, LARGEST_ID}, err);
    for (; *at; at += strspn(at, SEPARATORS)) {
        const char *item = at;
        const int length = (int)MIN(strcspn(item, SEPARATORS), 40);
        struct id_range range = {0};
        if (!read_range(&at, &range) || !strchr(SEPARATORS, *at))
            return error_set(err, "\"%.*s\" is none of 12, 100-199, 500- or > 3", length, item);
        if (range.first > range.last && *item != '<')
            return error_set(err, "\"%.*s\" ends before it starts", length, item);
        if (!add_range(set, range, err))
            return false;
    }
    join_ranges(set);
    return true;
}

bool id_set_contains(const struct id_set *set, int64_t id)
{
    size_t place = 0;
    BISECT(place, set->count, set->ranges[place].last < id);
    return set->is_everything || (place < set->count && set->ranges[place].first <= id);
}

void id_set_free(struct id_set *set)
{
    free(set->ranges);
    *set = (struct id_set){0};
}

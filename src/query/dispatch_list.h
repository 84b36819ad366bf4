/* The selected dispatches of a kernel, a category or everything, in order. Making one only counts them: a dispatch is
 * found, and its elapsed time worked out, when it is asked for. For one thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "query/selection.h"

/* A drill-down. It chooses which rows are listed and changes none of their values. */
struct scope {
    enum scope_kind { SCOPE_ALL, SCOPE_CATEGORY, SCOPE_KERNEL, SCOPE_DISPATCH, SCOPE_NOTHING } kind;
    uint32_t index;     /* a category, kernel or dispatch; only counter views take a dispatch */
    uint32_t run_index; /* in a comparison, the run that the index is of */
};

bool scope_has_kernel(struct scope scope, const struct categories *categories, uint32_t kernel);

struct dispatch_list {
    const struct selection *selection; /* borrowed */
    size_t count;
    uint8_t *group_listed; /* by group: 1 or 0 */
    size_t *block_starts;  /* by block, and one more: how many listed dispatches come before it */

    /* The part of the list that has been worked out. */
    size_t window_first, window_count, window_capacity;
    uint32_t *window_rows;
    int64_t *window_elapsed;
    int64_t *latest_ends; /* scratch, by worker and clock */
};

struct listed_dispatch {
    uint32_t row;
    int64_t elapsed;
};

bool dispatch_list_new(const struct selection *selection, struct scope scope, struct dispatch_list **out,
                       struct error *err);
void dispatch_list_free(struct dispatch_list *list);

/* Cheap for positions near the last one; up to a block's walk otherwise. */
struct listed_dispatch dispatch_list_get(struct dispatch_list *list, size_t position);

/* Calls `visit` for each selected dispatch in the scope, in order, on this thread. `visit` returns false when memory
 * runs out. */
bool each_listed_dispatch(const struct selection *selection, struct scope scope, const struct progress *progress,
                          bool (*visit)(void *context, struct listed_dispatch dispatch), void *context,
                          struct error *err);
/* Works out every dispatch, on all cores, after which any order of access is cheap. After a failure the list can
 * only be freed. */
bool dispatch_list_complete(struct dispatch_list *list, const struct progress *progress, struct error *err);

/* The position of the dispatch `row`, or `count` if it is not listed. */
size_t dispatch_list_find(struct dispatch_list *list, uint32_t row);

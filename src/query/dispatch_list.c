#include "query/dispatch_list.h"

#include <stdlib.h>

#include "base/array.h"
#include "os/parallel.h"

/* A screenful that straddles blocks must fit, or every frame would work them out again. */
enum { WINDOW_DISPATCHES = 3 * BLOCK_MAX_DISPATCHES };

bool scope_has_kernel(struct scope scope, const struct categories *categories, uint32_t kernel)
{
    return scope.kind == SCOPE_ALL || (scope.kind == SCOPE_KERNEL && scope.index == kernel) ||
           (scope.kind == SCOPE_CATEGORY && scope.index == categories->verdicts[kernel].category);
}

/* The stride between the workers' latest_ends: an entry for each clock, plus a cache line to avoid false sharing. */
static size_t clock_stride(const struct profile *profile)
{
    enum { PADDING_BYTES = 128 };
    return (size_t)profile->gpu_count + 1 + PADDING_BYTES / sizeof(int64_t);
}

static size_t count_listed(const struct dispatch_list *list, const struct index_block *block)
{
    size_t count = 0;
    if (block->count > 0 && selection_covers_tallies(list->selection, block)) {
        for (uint32_t i = 0; i < block->group_count; i++) {
            if (list->group_listed[block->groups[i]])
                count += (size_t)block->tallies[i].calls;
        }
        return count;
    }
    for (struct stretch stretch = {0}; selection_next_stretch(list->selection, block, &stretch);) {
        for (uint32_t row = stretch.first; row < stretch.end; row++)
            count += list->group_listed[selection_row(list->selection, block, row).group];
    }
    return count;
}

static bool set_window_capacity(struct dispatch_list *list, size_t capacity)
{
    free(list->window_rows);
    free(list->window_elapsed);
    list->window_rows = array_new_bulk(capacity, sizeof *list->window_rows);
    list->window_elapsed = array_new_bulk(capacity, sizeof *list->window_elapsed);
    list->window_first = list->window_count = 0;
    list->window_capacity = capacity;
    return list->window_rows && list->window_elapsed;
}

bool dispatch_list_new(const struct selection *selection, struct scope scope, struct dispatch_list **out,
                       struct error *err)
{
    const struct profile *profile = selection->profile;
    struct dispatch_list *list = malloc(sizeof *list);
    if (!list)
        return error_no_memory(err);
    *list = (struct dispatch_list){
        .selection = selection,
        .group_listed = array_new(profile->group_count, 1),
        .block_starts = array_new((size_t)profile->block_count + 1, sizeof *list->block_starts),
    };
    bool ok = list->group_listed && list->block_starts;
    for (uint32_t group = 0; ok && group < profile->group_count; group++)
        list->group_listed[group] = selection->group_selected[group] &&
                                    scope_has_kernel(scope, selection->categories, profile->groups[group].kernel);
    for (uint32_t block = 0; ok && block < profile->block_count; block++)
        list->block_starts[block + 1] = list->count += count_listed(list, &profile->blocks[block]);
    list->latest_ends =
        array_new(parallel_workers(profile->block_count) * clock_stride(profile), sizeof *list->latest_ends);
    if (!ok || !list->latest_ends || !set_window_capacity(list, MIN(list->count, WINDOW_DISPATCHES))) {
        dispatch_list_free(list);
        return error_no_memory(err);
    }
    *out = list;
    return true;
}

void dispatch_list_free(struct dispatch_list *list)
{
    if (!list)
        return;
    free(list->group_listed);
    free(list->block_starts);
    free(list->window_rows);
    free(list->window_elapsed);
    free(list->latest_ends);
    free(list);
}

/* Walks a block from its frontiers, and writes its listed dispatches to their places in the window. */
static void work_out_block(const struct dispatch_list *list, size_t block, size_t worker)
{
    const struct selection *selection = list->selection;
    const struct profile *profile = selection->profile;
    const bool merged = selection->overlap == OVERLAP_MERGED;
    int64_t *latest_ends = list->latest_ends + worker * clock_stride(profile);
    for (uint32_t clock = 0; clock <= profile->gpu_count; clock++)
        latest_ends[clock] = selection_frontiers(selection, block)[clock].end;

    size_t place = list->block_starts[block] - list->window_first;
    const size_t end_place = list->block_starts[block + 1] - list->window_first;
    for (struct stretch stretch = {0};
         place < end_place && selection_next_stretch(selection, &profile->blocks[block], &stretch);) {
        for (uint32_t row = stretch.first; row < stretch.end && place < end_place; row++) {
            const struct selected_row own = selection_row(selection, &profile->blocks[block], row);
            const uint32_t group = own.group;
            const int64_t end = own.end;
            int64_t *latest_end = &latest_ends[merged ? profile->gpu_count : profile->groups[group].gpu];
            /* Stored for every row and kept for the listed ones, which spares a branch that cannot be predicted. */
            list->window_rows[place] = row;
            list->window_elapsed[place] = end - MAX(own.start, MIN(end, *latest_end));
            place += list->group_listed[group];
            const int64_t selected = -(int64_t)selection->group_selected[group];
            *latest_end ^= (*latest_end ^ MAX(*latest_end, end)) & selected;
        }
    }
}

static size_t block_of_position(const struct dispatch_list *list, size_t position)
{
    size_t block = 0;
    BISECT(block, list->selection->profile->block_count - 1, list->block_starts[block + 1] <= position);
    return block;
}

struct listed_dispatch dispatch_list_get(struct dispatch_list *list, size_t position)
{
    if (position < list->window_first || position >= list->window_first + list->window_count) {
        const size_t block = block_of_position(list, position);
        const bool continues = list->block_starts[block] == list->window_first + list->window_count &&
                               list->block_starts[block + 1] - list->window_first <= list->window_capacity;
        if (!continues)
            list->window_first = list->block_starts[block];
        list->window_count = list->block_starts[block + 1] - list->window_first;
        work_out_block(list, block, 0);
    }
    const size_t place = position - list->window_first;
    return (struct listed_dispatch){list->window_rows[place], list->window_elapsed[place]};
}

bool each_listed_dispatch(const struct selection *selection, struct scope scope, const struct progress *progress,
                          bool (*visit)(void *context, struct listed_dispatch dispatch), void *context,
                          struct error *err)
{
    struct dispatch_list *list = NULL;
    bool ok = dispatch_list_new(selection, scope, &list, err);
    for (size_t position = 0; ok && position < list->count; position++)
        ok = position % BLOCK_MAX_DISPATCHES == 0 && progress_cancelled(progress)
                 ? error_cancelled(err)
                 : visit(context, dispatch_list_get(list, position)) || error_no_memory(err);
    dispatch_list_free(list);
    return ok;
}

static bool work_out_task(void *list, size_t task, size_t worker, struct error *err)
{
    (void)err;
    work_out_block(list, task, worker);
    return true;
}

bool dispatch_list_complete(struct dispatch_list *list, const struct progress *progress, struct error *err)
{
    if (!set_window_capacity(list, list->count))
        return error_no_memory(err);
    if (!parallel_run(list->selection->profile->block_count, work_out_task, list, progress, err))
        return false;
    list->window_count = list->count;
    return true;
}

size_t dispatch_list_find(struct dispatch_list *list, uint32_t row)
{
    const struct profile *profile = list->selection->profile;
    if (row >= profile->dispatch_count)
        return list->count;
    const size_t block = row / profile->blocks[0].count;
    for (size_t position = list->block_starts[block]; position < list->block_starts[block + 1]; position++) {
        if (dispatch_list_get(list, position).row == row)
            return position;
    }
    return list->count;
}

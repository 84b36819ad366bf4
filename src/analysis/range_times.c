#include "analysis/range_times.h"
#include "os/parallel.h"

#include <stdlib.h>
#include <string.h>

bool range_timer_begin(struct range_timer *timer, const struct selection *selection, struct scope scope,
                       const struct host_index *index, const struct progress *progress, struct error *err)
{
    return (host_choice_make(selection, scope, index, &timer->choice) || error_no_memory(err)) &&
           idle_curves_make(selection, index, progress, &timer->curves, err);
}

void range_timer_mark_idle_nodes(struct range_timer *timer, uint8_t *node_is_used)
{
    const struct host_index *index = timer->choice.index;
    for (size_t i = 0; !timer->choice.is_of_kernels && i < index->range_count; i++) {
        struct indexed_range range = index->ranges[i];
        if (range.holds_launch || node_is_used[range.node] ||
            !host_choice_has_other(&timer->choice, range.process, range.around) ||
            !cut_to_window(timer->choice.selection, &range.start, &range.end) ||
            idle_between(&timer->curves, range.process, range.start, range.end) <= 0)
            continue;
        for (uint32_t node = range.node; node != NO_PARENT && !node_is_used[node]; node = index->nodes[node].parent)
            node_is_used[node] = 1;
    }
}

/* How far a row has been counted. */
struct counted {
    uint32_t process; /* plus one */
    int64_t until;
};

static void add_instance(struct idle_curves *curves, struct indexed_range range, struct range_row *row,
                         struct counted *counted)
{
    if (counted->process == 0)
        row->host = 0;
    const int64_t from = counted->process == range.process + 1U ? MAX(range.start, counted->until) : range.start;
    const int64_t to = MAX(range.end, from);
    const int64_t idle = idle_between(curves, range.process, from, to);
    *counted = (struct counted){range.process + 1U, to};
    row->instances += row->sums.calls == 0;
    row->gpu_idle = row->gpu_idle == NO_VALUE && idle != NO_VALUE ? 0 : row->gpu_idle;
    number_add(&row->host, to - from);
    number_add(&row->gpu_idle, idle);
    if (idle > row->idlest || row->idlest_start == row->idlest_end) {
        row->idlest = MAX(idle, 0);
        row->idlest_start = range.start;
        row->idlest_end = range.end;
    }
}

struct sharing {
    const struct range_timer *timer;
    const uint8_t *instance_is_used;
    const uint32_t *rows;
    struct range_rows *out;
    size_t task_count;
};

static void add_rows_of(const struct sharing *sharing, const uint32_t *own_rows, struct idle_curves *curves,
                        struct range_row *list, struct counted *counted)
{
    const struct host_choice *choice = &sharing->timer->choice;
    const struct host_index *index = choice->index;
    for (size_t i = 0; i < index->range_count; i++) {
        struct indexed_range range = index->ranges[index->ranges_by_time[i]];
        const uint32_t row = own_rows[range.node];
        const bool is_chosen =
            row != UINT32_MAX && (range.holds_launch ? sharing->instance_is_used[range.around.instance]
                                                     : host_choice_has_other(choice, range.process, range.around));
        if (is_chosen && cut_to_window(choice->selection, &range.start, &range.end))
            add_instance(curves, range, &list[row], &counted[row]);
    }
}

/* A row's ranges must come in order, so the tasks share out the rows. Each works on copies, which no other core writes
 * beside. */
static bool add_share(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct sharing *sharing = context;
    const struct range_rows *out = sharing->out;
    const size_t node_count = sharing->timer->choice.index->node_count;
    struct idle_curves curves = sharing->timer->curves;
    curves.gpus = array_new_unshared(curves.gpu_count, sizeof *curves.gpus);
    uint32_t *own_rows = array_new(node_count, sizeof *own_rows);
    struct range_row *list = array_new(out->count, sizeof *list);
    struct counted *counted = array_new_unshared(out->count, sizeof *counted);
    const bool ok = curves.gpus && own_rows && list && counted;
    if (ok) {
        memcpy(curves.gpus, sharing->timer->curves.gpus, curves.gpu_count * sizeof *curves.gpus);
        for (size_t node = 0; node < node_count; node++)
            own_rows[node] = sharing->rows[node] % sharing->task_count == task ? sharing->rows[node] : UINT32_MAX;
        for (size_t row = task; row < out->count; row += sharing->task_count)
            list[row] = out->list[row];
        add_rows_of(sharing, own_rows, &curves, list, counted);
        for (size_t row = task; row < out->count; row += sharing->task_count)
            out->list[row] = list[row];
    }
    free(curves.gpus);
    free(own_rows);
    free(list);
    free(counted);
    return ok || error_no_memory(err);
}

bool range_timer_add(struct range_timer *timer, const uint8_t *frame_is_used, const uint32_t *rows,
                     struct range_rows *out)
{
    enum { MOST_TASKS = 4 }; /* each reads all ranges */
    const struct launch_contexts *contexts = timer->choice.index->contexts;
    uint8_t *instance_is_used = array_new(contexts->instance_count, 1);
    for (size_t frame = 0; instance_is_used && frame < contexts->frame_count; frame++)
        instance_is_used[contexts->frames[frame].instance] |= frame_is_used[frame];
    struct sharing sharing = {timer, instance_is_used, rows, out, parallel_workers(MIN(out->count, MOST_TASKS))};
    struct error ignored;
    const bool ok = instance_is_used && parallel_run(sharing.task_count, add_share, &sharing, NULL, &ignored);
    free(instance_is_used);
    return ok;
}

void range_timer_free(struct range_timer *timer)
{
    host_choice_free(&timer->choice);
    idle_curves_free(&timer->curves);
}

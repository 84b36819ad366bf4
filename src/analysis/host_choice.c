#include "analysis/host_choice.h"

#include <stdlib.h>

#include "base/array.h"
#include "query/filter_type.h"

enum { HOLDS_KEPT = 1, HOLDS_DROPPED = 2 };

static bool mark_instances(struct host_choice *choice)
{
    const struct launch_contexts *contexts = choice->index->contexts;
    uint8_t *frames = array_new(contexts->frame_count, 1);
    choice->instances = array_new(contexts->instance_count, 1);
    const bool ok = frames && choice->instances;
    for (uint32_t row = 0; ok && row < choice->selection->profile->dispatch_count; row++)
        frames[contexts->of_dispatch[row].frame] |= row_bit(choice->row_bits, row) ? HOLDS_KEPT : HOLDS_DROPPED;
    for (size_t place = contexts->frame_count; ok && place-- > 0;) {
        const struct range_frame *frame = &contexts->frames[place];
        choice->instances[frame->instance] |= frames[place];
        if (frame->parent != NO_PARENT)
            frames[frame->parent] |= frames[place];
    }
    free(frames);
    return ok;
}

static bool mark_bridges(struct host_choice *choice)
{
    const struct host_index *index = choice->index;
    choice->bridges = array_new(choice->selection->profile->dispatch_count, sizeof *choice->bridges);
    for (size_t thread = 0; choice->bridges && thread < index->contexts->thread_count; thread++) {
        uint32_t last = NO_DISPATCH;
        for (uint32_t place = index->threads[thread].calls.first; place < index->threads[thread].calls.end; place++) {
            const uint32_t row = index->calls[place].around.last_launch;
            if (row != last && last != NO_DISPATCH)
                choice->bridges[last] = row_bit(choice->row_bits, last) && row_bit(choice->row_bits, row);
            last = row;
        }
    }
    return choice->bridges != NULL;
}

static bool mark_processes(struct host_choice *choice)
{
    const struct host_index *index = choice->index;
    bool *gpus = selection_kept_gpus(choice->selection);
    choice->processes = array_new(index->process_count, sizeof *choice->processes);
    const bool ok = gpus && choice->processes;
    for (uint32_t process = 0; ok && process < index->process_count; process++) {
        for (uint32_t i = index->process_gpus[process].first; i < index->process_gpus[process].end; i++)
            choice->processes[process] |= gpus[index->gpus[i]];
    }
    free(gpus);
    return ok;
}

bool host_choice_make(const struct selection *selection, struct scope scope, const struct host_index *index,
                      struct host_choice *out)
{
    const struct filter *filter = &selection->filter;
    bool filters_rows = filter->keeps_to_steps;
    bool filters_groups = false;
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        filters_rows |=
            filter->values[kind] && filter_types[kind]->keep_rows && kind != FILTER_FROM && kind != FILTER_TO;
        filters_groups |= filter->values[kind] && filter_types[kind]->keep_groups;
    }
    *out = (struct host_choice){selection, index, scope,
                                .is_of_kernels = scope.kind != SCOPE_ALL || filter_drops_kernels(filter) ||
                                                 filter->values[FILTER_DISPATCHES]};
    out->row_bits = !filters_rows ? NULL : selection->uncut_bits ? selection->uncut_bits : selection->row_bits;
    /* Modules and phases need not be ranges. */
    const bool needs_bridges = (filter->values[FILTER_MODULE] || filter->values[FILTER_PHASES]) &&
                               !filter->values[FILTER_RANGE] && !filter->values[FILTER_RANGE_PATH] && out->row_bits;
    return out->is_of_kernels || ((!needs_bridges || mark_bridges(out)) && (!filters_groups || mark_processes(out)) &&
                                  (!out->row_bits || mark_instances(out)));
}

void host_choice_free(struct host_choice *choice)
{
    free(choice->processes);
    free(choice->instances);
    free(choice->bridges);
}

bool host_choice_has_dispatch(const struct host_choice *choice, uint32_t dispatch)
{
    const struct selection *selection = choice->selection;
    return selection->group_selected[dispatch_group(selection->profile, dispatch)] &&
           (!choice->row_bits || row_bit(choice->row_bits, dispatch)) &&
           (choice->scope.kind == SCOPE_ALL ||
            scope_has_kernel(choice->scope, selection->categories,
                             profile_group_of(selection->profile, dispatch)->kernel));
}

/* Steps need not be ranges, so where the range around it does not decide, it is in the step of the launch before it. */
bool host_choice_has_other(const struct host_choice *choice, uint32_t process, struct surroundings around)
{
    if (choice->is_of_kernels || (choice->processes && !choice->processes[process]))
        return false;
    if (!choice->row_bits)
        return true;
    const uint8_t holds = around.instance == NO_INSTANCE ? 0 : choice->instances[around.instance];
    if (holds == HOLDS_KEPT || holds == HOLDS_DROPPED)
        return holds == HOLDS_KEPT;
    if (choice->bridges)
        return around.last_launch != NO_DISPATCH && choice->bridges[around.last_launch];
    return !filter_splits_steps(&choice->selection->filter) && around.last_launch != NO_DISPATCH &&
           row_bit(choice->row_bits, around.last_launch);
}

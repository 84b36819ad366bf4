#include "read/amd/sorter.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

/* Processes of one pass have the same counters. */
static bool have_same_counters(const struct amd_run *a, const struct amd_run *b)
{
    bool are_same = a->counters.names.count == b->counters.names.count;
    for (uint32_t column = 0; are_same && column < a->counters.names.count; column++)
        are_same = counters_find(&b->counters, counters_name(&a->counters, column)) != NO_COUNTER;
    return are_same;
}

bool amd_sorter_add(struct amd_sorter *sorter, struct amd_run *run, const char *title, struct error *err)
{
    if (run->counters.row_count == 0) {
        amd_run_append(&sorter->traced, run);
        return !sorter->traced.counters.failed || error_no_memory(err);
    }
    size_t place = 0;
    while (place < sorter->pass_count && !have_same_counters(&sorter->passes[place].run, run))
        place++;
    if (!array_reserve(&sorter->passes, &sorter->pass_capacity, place + 1, sizeof *sorter->passes))
        return error_no_memory(err);
    if (place == sorter->pass_count)
        sorter->passes[sorter->pass_count++] = (struct amd_pass){.title = string_copy(title)};
    amd_run_append(&sorter->passes[place].run, run);
    return (sorter->passes[place].title && !sorter->passes[place].run.counters.failed) || error_no_memory(err);
}

bool amd_sorter_finish(struct amd_sorter *sorter, bool ok, enum join_type join_type, struct amd_run *traced,
                       struct amd_run *counted, struct error *err)
{
    ok =
        ok && (sorter->pass_count == 0 || amd_join_passes(sorter->passes, sorter->pass_count, join_type, counted, err));
    if (ok && sorter->traced.dispatch_count == 0 && counted->dispatch_count > 0)
        amd_run_adopt_machine_and_samples(counted, &sorter->traced);
    else if (ok)
        amd_run_append(traced, &sorter->traced);
    amd_run_free(&sorter->traced);
    for (size_t i = 0; i < sorter->pass_count; i++)
        amd_pass_free(&sorter->passes[i]);
    free(sorter->passes);
    return ok;
}

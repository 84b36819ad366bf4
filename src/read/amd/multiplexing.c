#include "read/amd/multiplexing.h"

#include <stdlib.h>

#include "base/array.h"
#include "read/amd/pass_durations.h"

static void fill_column(struct amd_run *run, uint32_t column, const uint32_t *kinds, double *latest,
                        uint32_t kind_count)
{
    for (int backwards = 0; backwards <= 1; backwards++) {
        for (uint32_t kind = 0; kind < kind_count; kind++)
            latest[kind] = NO_READING;
        for (size_t step = 0; step < run->dispatch_count; step++) {
            const size_t i = backwards ? run->dispatch_count - 1 - step : step;
            const uint32_t row = run->dispatches[i].row;
            const double value = counters_get(&run->counters, column, row);
            if (!isnan(value))
                latest[kinds[i]] = value;
            else if (row != NO_ROW)
                counters_set(&run->counters, column, row, latest[kinds[i]]);
        }
    }
}

bool amd_fill_from_neighbours(struct amd_run *run, bool heeds_shape, struct error *err)
{
    struct interner keys = {0};
    uint32_t *kinds = array_new(run->dispatch_count, sizeof *kinds);
    double *latest = array_new(run->launches.count, sizeof *latest);
    bool ok = kinds && latest;
    for (size_t i = 0; ok && i < run->dispatch_count; i++) {
        const struct amd_launch *launch = amd_launch_of(run, &run->dispatches[i]);
        const int64_t key[] = {launch->name, launch->shape.work_items, launch->shape.block.x,
                               launch->shape.static_shared};
        ok = interner_add(&keys, key, heeds_shape ? sizeof key : sizeof *key, &kinds[i]);
    }
    for (uint32_t column = 0; ok && column < run->counters.names.count; column++)
        fill_column(run, column, kinds, latest, keys.count);
    amd_run_note(run, NOTE_REMARK, "each launch measured one set of counters, and has the others from its neighbours");
    interner_free(&keys);
    free(kinds);
    free(latest);
    return (ok && !run->counters.failed) || error_no_memory(err);
}

bool amd_merge_by_name(struct amd_run *run, struct error *err)
{
    if (!amd_settle_times(run, err))
        return false;
    struct amd_run merged = {.format = run->format, .is_long = true, .is_synthetic = true};
    uint32_t *rows = array_new(run->counters.row_count, sizeof *rows);
    merged.counters.failed = !rows;
    for (size_t i = 0; !merged.counters.failed && i < run->dispatch_count; i++) {
        const struct amd_dispatch *dispatch = &run->dispatches[i];
        /* Names are numbered as they first appear, and so are the merged dispatches. */
        const struct amd_launch launch = amd_run_adopt_launch(&merged, run, dispatch->launch);
        if ((size_t)launch.name == merged.dispatch_count)
            amd_run_add(&merged, launch.name, dispatch->start, dispatch->end, &launch);
        if (!merged.counters.failed && dispatch->row != NO_ROW)
            rows[dispatch->row] = amd_run_row(&merged, (uint32_t)launch.name);
        amd_run_add_pass_duration(
            &merged, (struct pass_duration){(uint32_t)launch.name, 1, amd_duration(dispatch->start, dispatch->end)});
    }
    for (uint32_t column = 0; !merged.counters.failed && column < run->counters.names.count; column++)
        counters_copy_column(&merged.counters, counters_name(&run->counters, column), &run->counters, column, rows, 0);
    amd_run_adopt_machine_and_samples(&merged, run);
    amd_run_note(&merged, NOTE_REMARK, "spatial multiplexing: %s dispatches became one for each kernel",
                 number_count((int64_t)run->dispatch_count).text);
    amd_run_free(run);
    *run = merged;
    free(rows);
    return !run->counters.failed || error_no_memory(err);
}

void amd_report_uneven_rows(struct amd_run *run)
{
    const struct counters *counters = &run->counters;
    uint8_t *has_gap = array_new(counters->row_count, 1);
    for (uint32_t column = 0; has_gap && column < counters->names.count; column++) {
        for (uint32_t row = 0; counters->columns[column].length > 0 && row < counters->row_count; row++)
            has_gap[row] = has_gap[row] || isnan(counters_get(counters, column, row));
    }
    int64_t uneven = 0;
    for (uint32_t row = 0; has_gap && row < counters->row_count; row++)
        uneven += has_gap[row];
    if (uneven > 0)
        amd_run_note(run, NOTE_WARNING,
                     "%s of %s dispatches are missing from some pass; they are kept, without its counters",
                     number_count(uneven).text, number_count(counters->row_count).text);
    free(has_gap);
}

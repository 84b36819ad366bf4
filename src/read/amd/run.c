#include "read/amd/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "read/amd/names.h"
#include "read/amd/pass_durations.h"
#include "read/amd/samples.h"

uint32_t amd_run_name(struct amd_run *run, const char *spelling)
{
    const uint32_t known = run->spellings.count;
    uint32_t id = 0;
    bool *failed = &run->counters.failed;
    *failed = *failed ||
              !array_reserve(&run->name_of_spelling, &run->spelling_capacity, (size_t)known + 1, sizeof id) ||
              !interner_add(&run->spellings, spelling, strlen(spelling), &id);
    if (!*failed && id == known) {
        char *name = amd_plain_name(spelling);
        *failed = !name || !interner_add(&run->names, name, strlen(name), &run->name_of_spelling[id]);
        free(name);
    }
    return *failed ? 0 : run->name_of_spelling[id];
}

uint32_t amd_run_launch(struct amd_run *run, const struct amd_launch *launch)
{
    uint32_t id = 0;
    run->counters.failed |= !interner_add(&run->launches, launch, sizeof *launch, &id);
    return id;
}

void amd_run_revise_launches(struct amd_run *run, amd_launch_reviser *revise, void *context)
{
    struct interner old = run->launches;
    uint32_t *revised = array_new(old.count, sizeof *revised);
    run->launches = (struct interner){0};
    run->counters.failed |= !revised;
    for (uint32_t i = 0; revised && i < old.count; i++) {
        struct amd_launch launch = *(const struct amd_launch *)interner_key(&old, i);
        revise(context, run, &launch);
        revised[i] = amd_run_launch(run, &launch);
    }
    for (size_t i = 0; revised && i < run->dispatch_count; i++)
        run->dispatches[i].launch = revised[run->dispatches[i].launch];
    free(revised);
    interner_free(&old);
}

uint32_t amd_run_add(struct amd_run *run, int64_t id, int64_t start, int64_t end, const struct amd_launch *launch)
{
    const struct amd_dispatch dispatch = {id, start, end, amd_run_launch(run, launch), NO_ROW};
    run->counters.failed |=
        run->dispatch_count + 1 == NO_AMD_DISPATCH ||
        !array_reserve(&run->dispatches, &run->dispatch_capacity, run->dispatch_count + 1, sizeof dispatch);
    if (run->counters.failed)
        return NO_AMD_DISPATCH;
    run->dispatches[run->dispatch_count] = dispatch;
    return (uint32_t)run->dispatch_count++;
}

uint32_t amd_run_row(struct amd_run *run, uint32_t dispatch)
{
    if (dispatch == NO_AMD_DISPATCH)
        return 0;
    if (run->dispatches[dispatch].row == NO_ROW)
        run->dispatches[dispatch].row = counters_add_row(&run->counters, 1);
    return run->dispatches[dispatch].row;
}

void amd_run_add_to_counter(struct amd_run *run, uint32_t column, uint32_t row, double value)
{
    const double present = counters_get(&run->counters, column, row);
    counters_set(&run->counters, column, row, isnan(present) ? value : present + value);
}

struct amd_launch amd_run_adopt_launch(struct amd_run *run, const struct amd_run *other, uint32_t launch)
{
    struct amd_launch ours = *(const struct amd_launch *)interner_key(&other->launches, launch);
    const char *name = interner_key(&other->names, (uint32_t)ours.name);
    uint32_t id = 0;
    run->counters.failed |= !interner_add(&run->names, name, strlen(name), &id);
    ours.name = id;
    return ours;
}

void amd_run_adopt_machine_and_samples(struct amd_run *run, struct amd_run *other)
{
    amd_name_samples(other, other);
    system_supply_all(&run->system, &other->system);
    run->counters.failed |=
        other->counters.failed || run->system.failed || !pc_samples_merge(&run->pc_samples, &other->pc_samples, 0) ||
        !host_sources_move(&run->hosts, &other->hosts, 0) ||
        !array_reserve(&run->agents, &run->agent_capacity, run->agent_count + other->agent_count, sizeof *run->agents);
    for (size_t i = 0; !run->counters.failed && i < other->agent_count; i++) {
        run->agents[run->agent_count++] = other->agents[i];
        other->agents[i].facts = (struct system_info){0};
    }
    vgpr_evidence_merge(&run->loaded_vgprs, &other->loaded_vgprs);
    notes_add_all(&run->notes, &other->notes, NULL);
}

static bool is_untouched(const struct amd_run *run)
{
    return run->format == FORMAT_UNKNOWN && !run->counters.failed && run->names.count == 0 && run->agent_count == 0 &&
           run->system.count == 0 && run->pc_samples.texts.count == 0 && run->notes.count == 0;
}

void amd_run_append(struct amd_run *run, struct amd_run *other)
{
    if (is_untouched(run)) {
        amd_run_free(run);
        *run = *other;
        *other = (struct amd_run){0};
        return;
    }
    const uint32_t first = (uint32_t)run->dispatch_count;
    const uint32_t first_row = counters_append(&run->counters, &other->counters);
    for (size_t i = 0; !run->counters.failed && i < other->dispatch_count; i++) {
        const struct amd_dispatch *theirs = &other->dispatches[i];
        const struct amd_launch launch = amd_run_adopt_launch(run, other, theirs->launch);
        const uint32_t place = amd_run_add(run, theirs->id, theirs->start, theirs->end, &launch);
        if (place != NO_AMD_DISPATCH && theirs->row != NO_ROW)
            run->dispatches[place].row = first_row + theirs->row;
    }
    for (const struct pass_duration *timed = other->pass_durations;
         timed < other->pass_durations + other->pass_duration_count; timed++)
        amd_run_add_pass_duration(run, (struct pass_duration){first + timed->dispatch, timed->count, timed->duration});
    run->format = run->format != FORMAT_UNKNOWN ? run->format : other->format;
    run->is_trace |= other->is_trace;
    run->is_long |= other->is_long;
    run->is_synthetic |= other->is_synthetic;
    amd_run_adopt_machine_and_samples(run, other);
    amd_run_free(other);
}

void amd_run_note(struct amd_run *run, enum note_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    notes_add_list(&run->notes, kind, format, arguments);
    va_end(arguments);
}

void amd_run_free(struct amd_run *run)
{
    interner_free(&run->spellings);
    interner_free(&run->names);
    interner_free(&run->launches);
    interner_free(&run->sites);
    free(run->name_of_spelling);
    free(run->dispatches);
    free(run->tallies);
    free(run->pass_durations);
    free(run->site_counts);
    counters_free(&run->counters);
    for (size_t i = 0; i < run->agent_count; i++)
        system_free(&run->agents[i].facts);
    free(run->agents);
    system_free(&run->system);
    pc_samples_free(&run->pc_samples);
    host_sources_free(&run->hosts);
    notes_free(&run->notes);
    *run = (struct amd_run){0};
}

static int64_t workgroups(int64_t items, int64_t size)
{
    return items / size + (items % size != 0);
}

void amd_shape_set_sizes(struct shape *shape, struct extent grid, struct extent workgroup)
{
    shape->block = extent_is_known(&workgroup) ? workgroup : UNKNOWN_EXTENT;
    shape->work_items = extent_size(&grid) < LARGEST_WHOLE ? grid.x * grid.y * grid.z : NO_VALUE;
    if (extent_is_known(&grid) && extent_is_known(&workgroup))
        shape->grid = (struct extent){workgroups(grid.x, workgroup.x), workgroups(grid.y, workgroup.y),
                                      workgroups(grid.z, workgroup.z)};
    /* The tools give one figure for the LDS. */
    shape->dynamic_shared = shape->static_shared >= 0 ? 0 : NO_VALUE;
}

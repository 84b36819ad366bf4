/* From an amd_run to the builder. */
#include <float.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/radix.h"
#include "profile/counter_names.h"
#include "read/amd/agents.h"
#include "read/amd/formats.h"
#include "read/amd/machine.h"
#include "read/amd/pass_durations.h"
#include "read/amd/samples.h"

#define OVERLAP_REMARK \
    "a counter run executes one kernel at a time, so it cannot show overlap; --counters joins it to a trace"

struct finisher {
    struct amd_run *run;
    struct builder *out;
    uint32_t *groups; /* by launch: the group of its dispatches without counters, plus one */
    uint32_t group_count;
};

static bool declare_group(struct finisher *finisher, const struct amd_dispatch *dispatch, uint32_t *group,
                          struct error *err)
{
    const struct amd_run *run = finisher->run;
    uint32_t *known = dispatch->row == NO_ROW ? &finisher->groups[dispatch->launch] : NULL;
    *group = known && *known > 0 ? *known - 1 : finisher->group_count;
    if (*group < finisher->group_count)
        return true;
    if (known)
        *known = *group + 1;
    finisher->group_count++;

    const struct amd_launch *launch = amd_launch_of(run, dispatch);
    const struct amd_agent *agent = amd_find_agent(run, launch);
    const struct system_info *facts = agent ? &agent->facts : &run->system;
    struct gpu_limits limits = UNKNOWN_LIMITS;
    limits.gfx = amd_gfx_of_launch(run, launch);
    const struct group_description description = {
        .kernel = amd_name_of(run, dispatch),
        .gpu_number = agent                     ? agent->gpu
                      : launch->gpu != NO_VALUE ? launch->gpu
                                                : launch->agent,
        .gpu_model = system_text(facts, *system_text(facts, "gpu_model") ? "gpu_model" : "gpu_arch"),
        .stream = launch->stream,
        .shape = &launch->shape,
        .limits = &limits,
        .first_row = known ? 0 : dispatch->row,
        .row_count = !known,
    };
    return builder_add_group(finisher->out, &description, err);
}

/* A new array of the dispatches' places: by start, or by id. Both keep the file's order on a tie. */
static uint32_t *sort_places(const struct amd_run *run, bool by_start, struct error *err)
{
    uint64_t *keys = array_new_bulk(run->dispatch_count, sizeof *keys);
    uint32_t *places = array_new_bulk(run->dispatch_count, sizeof *places);
    bool ok = (keys && places) || error_no_memory(err);
    for (uint32_t i = 0; ok && i < run->dispatch_count; i++) {
        keys[i] = (uint64_t)MAX(by_start ? run->dispatches[i].start : run->dispatches[i].id, 0);
        places[i] = i;
    }
    ok = ok && radix_sort(keys, places, run->dispatch_count, NULL, err);
    free(keys);
    if (!ok)
        free(places);
    return ok ? places : NULL;
}

/* Kernels that were run one at a time cannot overlap. Where they seem to, the times are of several runs. */
static bool check_serial(struct amd_run *run, struct error *err)
{
    uint32_t *places = sort_places(run, true, err);
    if (!places)
        return false;
    struct interner gpus = {0};
    int64_t *ends = array_new(run->launches.count, sizeof *ends);
    bool ok = ends != NULL;
    for (size_t i = 0; ok && !run->is_synthetic && i < run->dispatch_count; i++) {
        const struct amd_dispatch *dispatch = &run->dispatches[places[i]];
        const int64_t key[] = {amd_launch_of(run, dispatch)->agent, amd_launch_of(run, dispatch)->gpu};
        uint32_t gpu = 0;
        ok = interner_add(&gpus, key, sizeof key, &gpu);
        run->is_synthetic = dispatch->start <= 0 || dispatch->end < dispatch->start || dispatch->start < ends[gpu];
        ends[gpu] = dispatch->end;
    }
    interner_free(&gpus);
    free(ends);
    free(places);
    return ok || error_no_memory(err);
}

/* Adds the timestamps as counters for formulas. A double has 53 bits, so larger times are made relative to the
 * first. */
static void add_time_columns(struct amd_run *run)
{
    int64_t first = INT64_MAX;
    int64_t last = 0;
    for (const struct amd_dispatch *dispatch = run->dispatches; dispatch < run->dispatches + run->dispatch_count;
         dispatch++) {
        if (amd_duration(dispatch->start, dispatch->end) != NO_VALUE) {
            first = MIN(first, dispatch->start);
            last = MAX(last, dispatch->end);
        }
    }
    const int64_t origin = last >> DBL_MANT_DIG ? first : 0;
    struct counters *counters = &run->counters;
    const uint32_t starts = counters_internal_column(counters, AMD_START);
    const uint32_t ends = counters_internal_column(counters, AMD_END);
    const uint32_t ids = counters_internal_column(counters, AMD_DISPATCH_ID);
    for (const struct amd_dispatch *dispatch = run->dispatches; dispatch < run->dispatches + run->dispatch_count;
         dispatch++) {
        if (dispatch->row != NO_ROW && dispatch->id != NO_VALUE)
            counters_set(counters, ids, dispatch->row, (double)dispatch->id);
        if (dispatch->row == NO_ROW || amd_duration(dispatch->start, dispatch->end) == NO_VALUE)
            continue;
        /* Passes from different days may still be too far apart, and then the start becomes 0. */
        const int64_t start = (dispatch->end - origin) >> DBL_MANT_DIG ? 0 : dispatch->start - origin;
        counters_set(counters, starts, dispatch->row, (double)start);
        counters_set(counters, ends, dispatch->row, (double)(start + (dispatch->end - dispatch->start)));
    }
}

/* A time that could not be taken is written as 0. A start of 0 is believed only if the end is near. */
static bool has_lost_its_times(const struct amd_dispatch *dispatch)
{
    const int64_t hundred_seconds = INT64_C(100000000000);
    return amd_duration(dispatch->start, dispatch->end) == NO_VALUE ||
           (dispatch->start == 0 && (dispatch->end == 0 || dispatch->end > hundred_seconds));
}

/* rocprof lists the barriers of a queue among its kernels, and rpd as markers. */
static bool is_barrier(const char *name)
{
    return strcmp(name, "<barrier packet>") == 0 || strcmp(name, "Marker") == 0;
}

static bool add_traced(struct finisher *finisher, struct error *err)
{
    const struct amd_run *run = finisher->run;
    bool ok = true;
    for (uint32_t i = 0; ok && i < run->dispatch_count; i++) {
        const struct amd_dispatch *ours = &run->dispatches[i];
        struct dispatch dispatch = {ours->start, amd_duration(ours->start, ours->end), 0, i};
        if ((ours->row != NO_ROW || finisher->groups[ours->launch] == 0) && is_barrier(amd_name_of(run, ours)))
            builder_count_barriers(finisher->out, run->is_summary ? run->tallies[i].calls : 1);
        else if (run->is_summary)
            ok = declare_group(finisher, ours, &dispatch.group, err) &&
                 builder_add_summary(finisher->out, dispatch.group, &run->tallies[i], err);
        else if (has_lost_its_times(ours))
            builder_count_lost(finisher->out, 1);
        else
            ok = declare_group(finisher, ours, &dispatch.group, err) &&
                 builder_add_dispatch(finisher->out, dispatch, err);
    }
    return ok;
}

/* Dispatches that are laid end to end keep their order, and each has an elapsed time equal to its duration. */
static bool add_end_to_end(struct finisher *finisher, struct error *err)
{
    struct amd_run *run = finisher->run;
    uint32_t *places = sort_places(run, false, err);
    size_t untimed = 0;
    size_t instant = 0;
    int64_t clock = 0;
    bool ok = places != NULL;
    for (size_t i = 0; ok && i < run->dispatch_count; i++) {
        const struct amd_dispatch *ours = &run->dispatches[places[i]];
        if (is_barrier(amd_name_of(run, ours))) {
            builder_count_barriers(finisher->out, 1);
            continue;
        }
        const int64_t duration = ours->end == 0 ? NO_VALUE : amd_duration(ours->start, ours->end);
        struct dispatch dispatch = {clock, MAX(duration, 0), 0, places[i]};
        untimed += duration == NO_VALUE;
        instant += duration == 0;
        ok = declare_group(finisher, ours, &dispatch.group, err) &&
             builder_add_dispatch(finisher->out, dispatch, err) &&
             ((dispatch.duration < INT64_MAX && !__builtin_add_overflow(clock, dispatch.duration + 1, &clock)) ||
              error_set(err, "its durations add up to more than 292 years, so they are damaged"));
    }
    free(places);
    builder_set_timing(finisher->out, untimed < run->dispatch_count ? TIMING_DURATIONS : TIMING_NONE);
    if (untimed == run->dispatch_count)
        amd_run_note(run, NOTE_REMARK,
                     "it holds no times; a kernel trace has them, as has rocprof with --timestamp on");
    else if (untimed > 0)
        amd_run_note(run, NOTE_LOST_WORK, "%s dispatches have no usable times, and add nothing to the sums",
                     number_count((int64_t)untimed).text);
    if (instant > 0)
        amd_run_note(run, NOTE_WARNING,
                     "%s of %s dispatches end when they start, so they have no rates; a spreadsheet may have rounded "
                     "the timestamps",
                     number_count((int64_t)instant).text, number_count((int64_t)run->dispatch_count).text);
    return ok;
}

static bool hand_over(struct amd_run *run, struct builder *out, struct error *err)
{
    int64_t *ids = array_new_bulk(run->dispatch_count, sizeof *ids);
    for (size_t i = 0; ids && i < run->dispatch_count; i++)
        ids[i] = run->dispatches[i].id;
    builder_take_ids(out, ids);
    builder_set_format(out, run->format);
    notes_add_all(builder_notes(out), &run->notes, NULL);
    const bool failed = !ids || !host_sources_move(builder_host_sources(out), &run->hosts, 0) || run->counters.failed;
    builder_take_system_and_samples(out, &run->system, &run->pc_samples);
    if (run->counters.row_count > 0)
        builder_take_measurements(out, &run->counters);
    return !failed || error_no_memory(err);
}

static bool has_any_time(const struct amd_run *run)
{
    for (size_t i = 0; i < run->dispatch_count; i++) {
        if (run->dispatches[i].start != NO_VALUE)
            return true;
    }
    return false;
}

bool amd_run_finish(struct amd_run *run, const struct load_options *options, struct builder *out, struct error *err)
{
    amd_name_samples(run, run);
    if (run->counters.failed)
        return error_no_memory(err);
    if (!amd_settle_times(run, err) || !amd_settle_machine(run, options, err))
        return false;
    const bool is_counter_run = run->counters.row_count > 0;
    if (is_counter_run && !run->is_trace && !run->is_synthetic && !check_serial(run, err))
        return false;
    if (is_counter_run && !run->system.metric_definitions)
        add_time_columns(run);
    if (is_counter_run)
        amd_run_note(run, NOTE_REMARK, OVERLAP_REMARK);

    struct finisher finisher = {run, out, array_new(run->launches.count, sizeof *finisher.groups), 0};
    const bool has_starts = run->is_summary || run->dispatch_count == 0 || (!run->is_synthetic && has_any_time(run));
    const bool ok = (finisher.groups || error_no_memory(err)) &&
                    (has_starts ? add_traced : add_end_to_end)(&finisher, err) && hand_over(run, out, err);
    free(finisher.groups);
    return ok;
}

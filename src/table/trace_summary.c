#include "table/trace_summary.h"

#include <string.h>

#include "base/array.h"
#include "host/lost_launches.h"

#define HOW_TO_RECORD                                                                                           \
    "nsys records them with -t cuda,nvtx, rocprofv3 with --hip-trace --marker-trace, and PyTorch with its CPU " \
    "activity"

static int64_t count_empty_steps(const struct origins *origins)
{
    int64_t count = 0;
    for (uint32_t step = 0; step < origins->step_count; step++)
        count += origins->steps[step].first_start > origins->steps[step].last_end;
    return count;
}

static void summarise_origins(const struct table *table, struct text *out)
{
    const struct origins *origins = table->origins;
    const int64_t count = table->selection->profile->calls;
    if (origins->launched_count == 0)
        text_add(out, "This profile has no launch calls, so no ranges or steps; " HOW_TO_RECORD ".\n");
    else if (origins->node_count == FIRST_REAL_RANGE && origins->step_count == 0)
        text_add(out, "No launch in this profile lies in a range; " HOW_TO_RECORD ".\n");
    else if (table->view.kind == VIEW_STEPS && origins->step_count == 0)
        text_add(
            out,
            "No range here is named like a step: ProfilerStep#3, \"step 3\", \"iteration_3\" or \"train_step\".\n");
    else if (origins->launched_count < count)
        text_printf(out, "%s of %s dispatches have no launch call in the profile, and so no range or step.\n",
                    number_count(count - origins->launched_count).text, number_count(count).text);
}

/* The largest first. */
static void add_causes(const struct gaps *gaps, int64_t idle, struct text *out)
{
    int64_t unlisted[GAP_CAUSE_COUNT];
    memcpy(unlisted, gaps->by_cause, sizeof unlisted);
    for (const char *mark = ":";; mark = ",") {
        enum gap_cause largest = 0;
        for (enum gap_cause cause = 1; cause < GAP_CAUSE_COUNT; cause++)
            largest = unlisted[cause] > unlisted[largest] ? cause : largest;
        if (unlisted[largest] <= 0)
            return;
        text_printf(out, "%s %s %s", mark, format_percent(unlisted[largest], idle).text, gap_cause_name(largest));
        unlisted[largest] = 0;
    }
}

static void summarise_gaps(const struct table *table, const struct format *format, struct text *out)
{
    const struct gaps *gaps = &table->gaps;
    int64_t idle = 0;
    for (enum gap_cause cause = 0; cause < GAP_CAUSE_COUNT; cause++)
        idle += gaps->by_cause[cause];
    if (idle == 0) {
        text_printf(out, "No GPU is idle between its first and its last selected work%s.\n",
                    table->selection->uncut_bits ? ", within the time window" : "");
        return;
    }
    text_printf(out, "Idle for %s in %s gap%s", format_time(cell_integer(idle), format).text,
                number_count(gaps->whole_count).text, gaps->whole_count == 1 ? "" : "s");
    add_causes(gaps, idle, out);
    text_add(out, ".");
    if ((int64_t)gaps->count < gaps->whole_count)
        text_printf(out, " Listed: the %s longest of each GPU.", number_count((int64_t)table->view.gap_limit).text);
    text_add(out,
             table->origins->launched_count == 0 ? " Causes need launch calls, which this profile lacks.\n" : "\n");
}

static bool drops_kernels(const struct filter *filter)
{
    char *const *values = filter->values;
    return values[FILTER_REGEX] || values[FILTER_EXCLUDE] || values[FILTER_CATEGORIES] || values[FILTER_KERNELS] ||
           values[FILTER_STREAMS];
}

static void summarise_ranks(const struct table *table, const struct format *format, struct text *out)
{
    const struct profile *profile = table->selection->profile;
    const struct rank_sums *sums = table->ranks.gpus;
    int64_t communication = 0;
    int64_t exposed = 0;
    uint32_t latest = 0;
    for (uint32_t gpu = 0; gpu < profile->gpu_count; gpu++) {
        communication += sums[gpu].communication;
        exposed += sums[gpu].exposed;
        if (sums[gpu].last > sums[latest].last ||
            (sums[gpu].last == sums[latest].last && sums[gpu].late > sums[latest].late))
            latest = gpu;
    }
    if (communication == 0) {
        text_add(out, filter_is_empty(&table->selection->filter) ? "This run has no communication kernels.\n"
                                                                 : "No communication is selected.\n");
        return;
    }
    const int64_t steps = MAX(table->step_count, 1);
    text_printf(out, "Communication runs for %s%s, of which %s (%s) is exposed.\n",
                format_time(cell_ratio(communication, steps), format).text, steps > 1 ? " a step" : "",
                format_time(cell_ratio(exposed, steps), format).text, format_percent(exposed, communication).text);
    if (drops_kernels(&table->selection->filter))
        text_add(out, "That is within the selection: work that the filters remove hides nothing.\n");
    const struct gpu *gpu = &profile->gpus[latest];
    const char *label = gpu->label ? gpu->label : "?";
    const bool by_rank = gpu->rank != NO_VALUE && profile->own_rank == NO_VALUE;
    if (sums[latest].last > 0)
        text_printf(out, "%s %s arrives last in %s of %s collectives, on average %s after the first (median %s).\n",
                    by_rank ? "Rank" : "GPU", by_rank ? number_scaled(gpu->rank, 0, 0).text : label,
                    number_count(sums[latest].last).text, number_count(sums[latest].collectives).text,
                    format_time(cell_ratio(sums[latest].late, sums[latest].last), format).text,
                    format_time(cell_ratio(sums[latest].middle_two_late, 2), format).text);
    else if (table->ranks.collective_count == 0 && profile->gpu_count > 1)
        text_add(out,
                 "No selected kernel could be matched with those of other GPUs, so who arrives last is unknown.\n");
    else if (table->ranks.collective_count == 0)
        text_add(out, "Telling who arrives last takes two GPUs or more: open the folder with a file for each rank.\n");
    const int64_t ranks = profile_rank_count(profile);
    if (table->ranks.collective_count > 0 && profile->recording.job_ranks > ranks)
        text_printf(out, "These are %s of the job's %s ranks, so one that is not here may arrive later still.\n",
                    number_count(ranks).text, number_count(profile->recording.job_ranks).text);
}

void trace_summarise(const struct table *table, const struct format *format, struct text *out)
{
    const enum view_kind kind = table->view.kind;
    if (!view_is_of_trace(kind) || table->comparison)
        return;
    if (kind <= VIEW_STEPS)
        summarise_origins(table, out);
    else if (!table->selection->profile->has_starts)
        text_add(out, "This profile has no start times, which this view needs.\n");
    else if (kind == VIEW_GAPS)
        summarise_gaps(table, format, out);
    else if (kind != VIEW_TIMELINE && table->ranks.has_category)
        summarise_ranks(table, format, out);
}

static void warn_of_steps(const struct table *table, struct text *out)
{
    const struct step_census *steps = &table->selection->steps;
    const char *run = table->view.is_compared ? table->selection->profile->title : "";
    const char *colon = *run ? ": " : "";
    if (steps->count == 0)
        text_printf(out, "%s%sno step is selected, so nothing is divided by their number\n", run, colon);
    if (steps->partial > 0)
        text_printf(out, "%s%sthe time window cuts %s of %s step%s, so sums per step are of partial steps\n", run,
                    colon, number_count(steps->partial).text, number_count(steps->count).text,
                    steps->count == 1 ? "" : "s");
    if (steps->outside_calls > 0)
        text_printf(out, "%s%ssums per step leave out %s dispatch%s in no step, busy for %s\n", run, colon,
                    number_count(steps->outside_calls).text, steps->outside_calls == 1 ? "" : "es",
                    format_time(cell_integer(steps->outside_busy),
                                &(struct format){.unit = TIME_AUTO, .decimals = ALL_DECIMALS})
                        .text);
}

static void warn_of_lost_work(const struct table *table, const struct origins *origins, struct text *out)
{
    const int64_t empty = count_empty_steps(origins);
    if (empty > 0 && (table->view.kind == VIEW_STEPS || table->selection->filter.keeps_to_steps))
        text_printf(out, "%s of %s steps have launches and no recorded work\n", number_count(empty).text,
                    number_count(origins->step_count).text);
    /* A reader that had the calls in hand has said so already. */
    else if (lost_launches_matter(origins->lost_weight, origins->launch_calls) &&
             notes_worst(&table->selection->profile->notes) < NOTE_LOST_WORK)
        text_printf(out, "%s launch%s no recorded work, so the GPU was busier than it seems\n",
                    number_count((int64_t)origins->lost_launches.count).text,
                    origins->lost_launches.count == 1 ? " has" : "es have");
}

void trace_warn(const struct table *table, struct text *out)
{
    const struct origins *origins = profile_known_origins(table->selection->profile);
    if (origins)
        warn_of_lost_work(table, origins, out);
    text_add(out, text_string(&table->ranks.warnings));
    if (table->origins && table->origins->broken > 0)
        text_printf(out, "left out %s rows of calls or ranges that are cut short or malformed\n",
                    number_count((int64_t)table->origins->broken).text);
    if (table->selection->filter.keeps_to_steps)
        warn_of_steps(table, out);
}

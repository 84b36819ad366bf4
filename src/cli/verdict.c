#include "cli/verdict.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "host/launch_context.h"
#include "host/lost_launches.h"

/* Why the run cannot be judged, or NULL. A run with missing work must not look faster. */
static const char *obstacle_to_verdict(const struct selection *selection, const struct launch_contexts *contexts)
{
    const struct profile *profile = selection->profile;
    if (!profile->has_durations)
        return "has no durations to compare";
    if (notes_worst(&profile->notes) == NOTE_LOST_RANK)
        return "has lost a rank, so its time is unknown";
    if (notes_worst(&profile->notes) == NOTE_LOST_WORK)
        return "is cut short or has lost work, so its time is unknown";
    if (lost_launches_matter(contexts->lost_weight, contexts->launch_calls))
        return "has launches whose work was not recorded, so its time is unknown";
    if (profile->recording.total_is_unknown)
        return "has no known total to compare";
    if (selection->filter.keeps_to_steps && selection->steps.count == 0)
        return "has no selected steps to compare";
    return selection->all.tally.calls == 0 ? "has no selected work to compare" : NULL;
}

/* Whether a process may be missing from the file: it has NCCL kernels, but its format does not record the job's
 * size. */
static bool may_lack_a_gpu(const struct profile *profile)
{
    for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++) {
        if (string_starts_with(profile->kernels[kernel].name, "nccl"))
            return profile->format == FORMAT_NSYS_EXPORT || profile->format == FORMAT_NSYS_REPORT;
    }
    return false;
}

struct attendance {
    uint32_t ranks, gpus;
};

/* Counts the ranks and GPUs. With a filter on either, only those with selected work count. */
static struct attendance attendance_of(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const bool chooses = selection->filter.values[FILTER_RANKS] || selection->filter.values[FILTER_GPUS];
    struct attendance attendance = {0};
    const struct gpu *last = NULL;
    for (uint32_t gpu = 0; gpu < profile->gpu_count; gpu++) {
        if (chooses && selection->gpus[gpu].tally.calls == 0)
            continue;
        attendance.gpus++;
        attendance.ranks += !last || last->rank != profile->gpus[gpu].rank;
        last = &profile->gpus[gpu];
    }
    return attendance;
}

/* A run with fewer ranks than another has lost some, unless its files say that the job had no more. */
static bool check_ranks(const struct selected_run *selected, size_t count)
{
    struct attendance most = {0};
    for (size_t i = 0; i < count; i++) {
        const struct attendance own = attendance_of(selected[i].selection);
        most = (struct attendance){MAX(most.ranks, own.ranks), MAX(most.gpus, own.gpus)};
    }
    for (size_t i = 0; i < count; i++) {
        const struct profile *profile = selected[i].selection->profile;
        const struct attendance own = attendance_of(selected[i].selection);
        const bool lacks_ranks = own.ranks < most.ranks && profile->recording.job_ranks != profile_rank_count(profile);
        if (!lacks_ranks && !(own.gpus < most.gpus && may_lack_a_gpu(profile)))
            continue;
        console_say(
            "--fail-over: %s has %u of another run's %u %s, so it may have lost some; %s chooses those that both have",
            profile->title, lacks_ranks ? own.ranks : own.gpus, lacks_ranks ? most.ranks : most.gpus,
            lacks_ranks ? "ranks" : "GPUs", lacks_ranks ? "--rank" : "--gpu-id");
        return false;
    }
    return true;
}

struct measure {
    int64_t time, steps;
};

static bool is_within_limit(const struct options *options, const char *what, struct measure first, struct measure later,
                            const char *title)
{
    /* Cross-multiplied, so that a run that is just at the limit passes. */
    const long double whole = 100 * (long double)power_of_ten(GROWTH_DECIMALS);
    const long double before = (long double)first.time * (long double)later.steps;
    const long double growth = (long double)later.time * (long double)first.steps - before;
    if (growth * whole <= before * (long double)options->most_growth)
        return true;
    console_say("--fail-over: %s went from %s to %s in %s (%+.2Lf%%), which is over %s%%", what,
                format_time(cell_ratio(first.time, first.steps), &options->request.format).text,
                format_time(cell_ratio(later.time, later.steps), &options->request.format).text, title,
                100 * growth / before, number_scaled(options->most_growth, GROWTH_DECIMALS, ALL_DECIMALS).text);
    return false;
}

static struct measure busy_of(const struct selection *selection)
{
    return (struct measure){selection->all.elapsed, MAX(selection->steps.count, 1)};
}

static struct measure wall_of(const struct selection *selection)
{
    return (struct measure){selection->steps.wall, selection->steps.count};
}

/* The median time between steps, or the mean wall time if that is no shorter, as when steps follow each other
 * closely. */
static struct measure pace_of(const struct selection *selection)
{
    const struct step_census *steps = &selection->steps;
    return steps->pace > steps->wall / steps->count ? (struct measure){steps->pace, 1} : wall_of(selection);
}

int verdict_on_growth(const struct options *options, const struct selected_run *selected, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct selection *selection = selected[i].selection;
        const struct launch_contexts *contexts = NULL;
        struct error err;
        if (!profile_launch_contexts(selection->profile, NULL, &contexts, &err))
            return console_fail(&err);
        const char *obstacle = obstacle_to_verdict(selection, contexts);
        if (obstacle) {
            console_say("--fail-over: %s %s", selection->profile->title, obstacle);
            return STATUS_FAILED;
        }
    }
    if (!check_ranks(selected, count))
        return STATUS_FAILED;
    const struct selection *first = selected[0].selection;
    const bool judges_wall = first->filter.keeps_to_steps && !filter_splits_steps(&first->filter);
    bool passes = true;
    for (size_t i = 1; i < count; i++) {
        const struct selection *later = selected[i].selection;
        const bool is_inferred = profile_infers_steps(first->profile) || profile_infers_steps(later->profile);
        const char *busy_per_step = is_inferred ? "busy time per inferred step" : "busy time per step";
        passes &= is_within_limit(options, first->filter.keeps_to_steps ? busy_per_step : "busy time", busy_of(first),
                                  busy_of(later), later->profile->title);
        passes &= !judges_wall ||
                  (is_within_limit(options, is_inferred ? "wall time per inferred step" : "wall time per step",
                                   wall_of(first), wall_of(later), later->profile->title) &&
                   (first->steps.pace == 0 || later->steps.pace == 0 ||
                    is_within_limit(options, "the time from one step to the next", pace_of(first), pace_of(later),
                                    later->profile->title)));
    }
    return passes ? STATUS_DONE : STATUS_OVER_LIMIT;
}

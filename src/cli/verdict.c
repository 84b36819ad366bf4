#include "cli/verdict.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "profile/lost_launches.h"
#include "profile/origins.h"

/* NULL if it can be judged. Missing work must not pass for a run that got faster. */
static const char *obstacle_to_verdict(const struct selection *selection, const struct origins *origins)
{
    const struct profile *profile = selection->profile;
    if (!profile->has_durations)
        return "has no durations to compare";
    if (notes_worst(&profile->notes) == NOTE_LOST_RANK)
        return "has lost a rank, so its time is unknown";
    if (notes_worst(&profile->notes) == NOTE_LOST_WORK)
        return "is cut short or damaged, so its time is unknown";
    if (lost_launches_matter(origins->lost_launches.count, origins->launch_calls))
        return "has launches whose work was not recorded, so its time is unknown";
    if (profile->recording.total_is_unknown)
        return "has no known total to compare";
    if (selection->filter.keeps_to_steps && selection->steps.count == 0)
        return "has no selected steps to compare";
    return selection->all.tally.calls == 0 ? "has no selected work to compare" : NULL;
}

/* A run with fewer ranks than another has lost some, unless its files say that the job had no more. */
static bool check_ranks(const struct side *sides, size_t count)
{
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = MAX(most, profile_rank_count(sides[i].selection->profile));
    for (size_t i = 0; i < count; i++) {
        const struct profile *profile = sides[i].selection->profile;
        const uint32_t ranks = profile_rank_count(profile);
        if (ranks < most && profile->recording.job_ranks != ranks && !sides[i].selection->filter.values[FILTER_RANKS]) {
            console_say("--fail-over: %s has %u rank%s where another run has %u, so it may have lost some",
                        profile->title, ranks, ranks == 1 ? "" : "s", most);
            return false;
        }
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
    console_say("--fail-over: %s time%s went from %s to %s in %s (%+.2Lf%%), which is over %s%%", what,
                options->view.per_step ? " per step" : "",
                format_time(cell_ratio(first.time, first.steps), &options->format).text,
                format_time(cell_ratio(later.time, later.steps), &options->format).text, title, 100 * growth / before,
                number_scaled(options->most_growth, GROWTH_DECIMALS, ALL_DECIMALS).text);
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

int verdict_on_growth(const struct options *options, const struct side *sides, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct selection *selection = sides[i].selection;
        const struct origins *origins = NULL;
        struct error err;
        if (!profile_origins(selection->profile, NULL, &origins, &err))
            return console_fail(&err);
        const char *obstacle = obstacle_to_verdict(selection, origins);
        if (obstacle) {
            console_say("--fail-over: %s %s", selection->profile->title, obstacle);
            return STATUS_FAILED;
        }
    }
    if (!check_ranks(sides, count))
        return STATUS_FAILED;
    const struct selection *first = sides[0].selection;
    const bool judges_wall = first->filter.keeps_to_steps && !filter_splits_steps(&first->filter);
    bool passes = true;
    for (size_t i = 1; i < count; i++) {
        const struct selection *later = sides[i].selection;
        passes &= is_within_limit(options, "busy", busy_of(first), busy_of(later), later->profile->title);
        passes &=
            !judges_wall || is_within_limit(options, "wall", wall_of(first), wall_of(later), later->profile->title);
    }
    return passes ? STATUS_DONE : STATUS_OVER_LIMIT;
}

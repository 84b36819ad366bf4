/* Tells what is paid once, at the start or the end of a run, from what is paid again and again. */
#include <stdlib.h>

#include "base/array.h"
#include "findings/survey.h"
#include "names/copy_names.h"

/* Work before or after a single step may just as well be of other steps. */
enum { FEWEST_STEPS = 2 };

static bool find_by_steps(struct survey *survey)
{
    const struct launch_contexts *contexts = survey->contexts;
    uint32_t first = 0;
    while (first < contexts->step_count && (survey->verdicts[first] == STEP_WARM_UP ||
                                            contexts->steps[first].first_start > contexts->steps[first].last_end))
        first++;
    if (contexts->step_count < FEWEST_STEPS || first == contexts->step_count)
        return false;
    survey->first_steady = first;
    survey->steady_from = INT64_MAX;
    survey->steady_to = INT64_MIN;
    for (const struct step *step = contexts->steps + first; step < contexts->steps + contexts->step_count; step++) {
        survey->steady_from = MIN(survey->steady_from, step->first_start);
        survey->steady_to = MAX(survey->steady_to, step->last_end);
    }
    if (!contexts->steps_are_inferred)
        return true;
    /* A recording may begin in the middle of a repeat, and what follows the repeats may be the program's next phase. */
    const int64_t mean_step = (survey->steady_to - survey->steady_from) / (contexts->step_count - first);
    if (first == 0 && (survey->steady_from - profile_first_start(survey->profile)) / 2 < mean_step)
        survey->steady_from = INT64_MIN;
    survey->steady_to = INT64_MAX;
    return true;
}

/* Without steps, the start lasts until the kernels have done a small part of their work. If copies take more time after
 * that than before it, they are the program's work, and it has no start. */
static bool find_by_work(struct survey *survey)
{
    enum { PARTS_OF_WORK = 100 };
    const struct profile *profile = survey->profile;
    bool *is_copy = array_new(profile->kernel_count, sizeof *is_copy);
    int64_t totals[2] = {0}; /* of kernels, and of copies */
    int64_t so_far[2] = {0};
    if (!is_copy)
        return false;
    for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++)
        is_copy[kernel] = name_is_of_copy_or_memset(profile->kernels[kernel].name);
    for (const struct launch_config *config = profile->configs; config < profile->configs + profile->config_count;
         config++)
        totals[is_copy[profile->groups[config->group].kernel]] += config->total;
    for (uint32_t row = 0; row < profile->dispatch_count && so_far[0] <= totals[0] / PARTS_OF_WORK; row++) {
        so_far[is_copy[profile_group_of(profile, row)->kernel]] += dispatch_duration(profile, row);
        survey->steady_from = dispatch_start(profile, row);
    }
    if (totals[0] == 0 || so_far[1] <= totals[1] / 2)
        survey->steady_from = INT64_MIN;
    free(is_copy);
    return true;
}

bool survey_periods(struct survey *survey, struct error *err)
{
    survey->first_steady = NO_STEP;
    survey->steady_from = INT64_MIN;
    survey->steady_to = INT64_MAX;
    if (!survey->contexts)
        return true;
    survey->verdicts = steps_judge(survey->selection, survey->contexts);
    survey->steps = array_new(survey->contexts->step_count, sizeof *survey->steps);
    return (survey->verdicts && survey->steps &&
            (find_by_steps(survey) || survey->contexts->step_count > 0 || find_by_work(survey))) ||
           error_no_memory(err);
}

enum period survey_period_of(const struct survey *survey, uint32_t dispatch, int64_t start)
{
    const uint32_t step = survey->first_steady == NO_STEP ? NO_STEP : survey->contexts->of_dispatch[dispatch].step;
    if (step != NO_STEP)
        return step < survey->first_steady ? PERIOD_START : PERIOD_STEADY;
    /* Work that was launched before the recording began is of a program in full swing. */
    if (start < survey->steady_from && survey->contexts->launched_count > 0 &&
        survey->contexts->of_dispatch[dispatch].launched == NO_VALUE)
        return PERIOD_STEADY;
    return start < survey->steady_from ? PERIOD_START : start >= survey->steady_to ? PERIOD_END : PERIOD_STEADY;
}

/* Launch configs are in the order of their kernels. */
enum period survey_period_of_kernel(const struct survey *survey, uint32_t kernel)
{
    const struct profile *profile = survey->profile;
    int64_t times[PERIOD_COUNT] = {0};
    uint32_t launch = 0;
    BISECT(launch, profile->config_count, kernel_of_launch(profile, launch) < kernel);
    for (; launch < profile->config_count && kernel_of_launch(profile, launch) == kernel; launch++) {
        for (enum period period = 0; period < PERIOD_COUNT; period++)
            times[period] += survey->launches[launch].alone[period];
    }
    return main_period(times);
}

/* Warm-up and jitter: what some steps take beyond a usual one. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/quantile.h"
#include "findings/survey.h"
#include "query/step_times.h"

/* The medians of the usual steps. */
struct usual {
    int64_t count;
    int64_t wall, compute, host_idle;
    struct interner signatures;
};

struct excess {
    int64_t count;
    int64_t compute, host_idle;
    uint32_t slowest;
};

static bool is_usual(const struct survey *survey, const struct step_time *times, uint32_t step)
{
    return survey->verdicts[step] == STEP_USUAL && times[step].wall > 0;
}

static int64_t median_of(const struct survey *survey, const struct step_time *times, double *scratch, int figure)
{
    size_t count = 0;
    for (uint32_t step = 0; step < survey->contexts->step_count; step++) {
        const int64_t figures[] = {times[step].wall, survey->steps[step].compute, survey->steps[step].host_idle};
        if (is_usual(survey, times, step) && survey->steps[step].compute > 0)
            scratch[count++] = (double)figures[figure];
    }
    return count > 0 ? llround(quantile_of(scratch, count, 0.5)) : 0;
}

static bool find_usual(const struct survey *survey, const struct step_time *times, struct usual *out)
{
    double *scratch = array_new(survey->contexts->step_count, sizeof *scratch);
    bool ok = scratch != NULL;
    for (uint32_t step = 0, id = 0; ok && step < survey->contexts->step_count; step++) {
        const uint64_t *signature = &survey->steps[step].signature;
        if (is_usual(survey, times, step) && survey->steps[step].compute > 0) {
            out->count++;
            ok = interner_add(&out->signatures, signature, sizeof *signature, &id);
        }
    }
    if (ok) {
        out->wall = median_of(survey, times, scratch, 0);
        out->compute = median_of(survey, times, scratch, 1);
        out->host_idle = median_of(survey, times, scratch, 2);
    }
    free(scratch);
    return ok;
}

/* A step that does other work, such as a prefill or a larger batch, is not slow for taking longer on the GPU. */
static struct excess find_excess(const struct survey *survey, const struct step_time *times, const struct usual *usual,
                                 enum step_verdict verdict)
{
    struct excess excess = {0};
    for (uint32_t step = 0, id = 0; usual->count > 0 && step < survey->contexts->step_count; step++) {
        const struct step_facts *facts = &survey->steps[step];
        if (survey->verdicts[step] != verdict || times[step].wall <= usual->wall || facts->compute == 0 ||
            step_phase(survey->contexts, step) != PHASE_UNATTRIBUTED)
            continue;
        const bool is_alike = verdict == STEP_WARM_UP ||
                              interner_find(&usual->signatures, &facts->signature, sizeof facts->signature, &id);
        const int64_t room = (int64_t)fmin((double)(times[step].wall - usual->wall) * times[step].gpus, LARGEST_WHOLE);
        const int64_t idle = verdict == STEP_WARM_UP ? 0 : MIN(MAX(facts->host_idle - usual->host_idle, 0), room);
        const int64_t compute = is_alike ? MIN(MAX(facts->compute - usual->compute, 0), room - idle) : 0;
        /* Where it does other work, a little more waiting comes with that. */
        if (!is_alike && idle < room / 2)
            continue;
        excess.slowest = excess.count++ == 0 || times[step].wall > times[excess.slowest].wall ? step : excess.slowest;
        excess.host_idle += idle;
        excess.compute += compute;
    }
    return excess;
}

static void compare_steps(const struct survey *survey, const struct step_time *times, const struct usual *usual,
                          uint32_t step, struct text *out)
{
    text_printf(out, "Step %lld takes %s, and a usual one %s.", (long long)survey->contexts->steps[step].number,
                spell_time(times[step].wall).text, spell_time(usual->wall).text);
}

static bool add_warm_up(struct survey *survey, const struct step_time *times, const struct usual *usual,
                        int64_t start_idle, const char *activities)
{
    const struct excess excess = find_excess(survey, times, usual, STEP_WARM_UP);
    if (!survey_is_large(survey, "warm_up", start_idle + excess.compute, PERIOD_START))
        return true;
    struct text evidence = {0};
    if (excess.count > 0)
        compare_steps(survey, times, usual, excess.slowest, &evidence);
    if (start_idle > 0)
        text_printf(
            &evidence, "%sThe GPU is idle for %s %s.%s", evidence.length > 0 ? " " : "", spell_time(start_idle).text,
            survey->first_steady != NO_STEP ? "before the steady steps begin" : "before the first uses of its kernels",
            activities);
    if (survey->steady_from > survey->selection->all.tally.first_start)
        text_printf(&evidence, " The steady part begins at %s.",
                    spell_time(survey->steady_from - profile_first_start(survey->profile)).text);
    struct finding *finding = survey_add(survey, "warm_up", start_idle + excess.compute, PERIOD_START, &evidence);
    if (finding && excess.compute > start_idle)
        finding_set(finding, FINDING_VIEW, "steps");
    else if (finding)
        survey_point_at_period(survey, finding, PERIOD_START);
    return finding != NULL;
}

static bool add_jitter(struct survey *survey, const struct step_time *times, const struct usual *usual,
                       int64_t *host_idle)
{
    const struct excess excess = find_excess(survey, times, usual, STEP_OUTLIER);
    if (!survey_is_large(survey, "jitter", excess.host_idle + excess.compute, PERIOD_STEADY))
        return true;
    struct text evidence = {0};
    text_printf(&evidence, "%s of %s %s slow. ", number_count(excess.count).text,
                spell_count(survey->contexts->step_count, "step", NULL).text, excess.count == 1 ? "is" : "are");
    compare_steps(survey, times, usual, excess.slowest, &evidence);
    text_printf(&evidence, " The time goes %s.",
                excess.host_idle >= excess.compute ? "to waiting for the host" : "to the same kernels running longer");
    struct finding *finding = survey_add(survey, "jitter", excess.host_idle + excess.compute, PERIOD_STEADY, &evidence);
    if (!finding)
        return false;
    finding->when = excess.count == 1 ? WHEN_ONCE : WHEN_RECURRING;
    finding_set(finding, FINDING_SORT, "wall");
    *host_idle -= excess.host_idle;
    return true;
}

bool find_step_faults(struct survey *survey, int64_t start_idle, const char *activities, int64_t *host_idle,
                      struct error *err)
{
    struct step_time *times = steps_times(survey->selection, survey->contexts);
    struct usual usual = {0};
    /* Inferred steps may be layers, of which some are slower by design. */
    const bool ok = times && (survey->contexts->steps_are_inferred || find_usual(survey, times, &usual)) &&
                    add_warm_up(survey, times, &usual, start_idle, activities) &&
                    add_jitter(survey, times, &usual, host_idle);
    interner_free(&usual.signatures);
    free(times);
    return ok || error_no_memory(err);
}

#include "analysis/step_verdicts.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/quantile.h"
#include "base/radix.h"
#include "query/step_times.h"

/* A step is unusual if it is further from the median than a fifth of it, and than five median deviations. */
enum { FEWEST_PEERS = 3, USUAL_FRACTION = 5, USUAL_DEVIATIONS = 5 };

enum phase step_phase(const struct launch_contexts *contexts, uint32_t step)
{
    if (contexts->steps[step].label == NO_TEXT)
        return PHASE_UNATTRIBUTED;
    const char *label = contexts_text(contexts, contexts->steps[step].label);
    const enum phase phase = phase_of_step_label(label);
    const bool prefills = strcasestr(label, "prefill") != NULL;
    if (phase != PHASE_UNATTRIBUTED || prefills == (strcasestr(label, "decode_") == label))
        return phase;
    return prefills ? PHASE_PREFILL : PHASE_DECODE;
}

/* A server's steps do different work, so only those with one label are peers. */
static uint32_t peer_group(const struct launch_contexts *contexts, uint32_t step)
{
    const uint32_t label = contexts->steps[step].label;
    return label == NO_TEXT || phase_of_step_label(contexts_text(contexts, label)) == PHASE_UNATTRIBUTED ? NO_TEXT
                                                                                                         : label;
}

/* `scratch` is as long as the peers. */
static void judge_peers(const struct step_time *times, const uint32_t *peers, size_t count, double *scratch,
                        enum step_verdict *verdicts)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] = (double)times[peers[i]].wall;
    const double median = quantile_of(scratch, count, 0.5);
    for (size_t i = 0; i < count; i++)
        scratch[i] = fabs(scratch[i] - median);
    const double usual = fmax(median / USUAL_FRACTION, USUAL_DEVIATIONS * quantile_of(scratch, count, 0.5));
    for (size_t i = 0; i < count; i++) {
        const double excess = (double)times[peers[i]].wall - median;
        if (fabs(excess) > usual)
            verdicts[peers[i]] = excess > 0 ? STEP_WARM_UP : STEP_OUTLIER;
    }
}

/* Until here every slow step counts as warm-up. Those after the first usual step are not, and neither is one whose
 * slowness keeps coming back, like that of a server's prefill. */
static void settle_warm_up(const struct step_time *times, uint32_t count, enum step_verdict *verdicts)
{
    uint32_t warm = 0;
    while (warm < count && (verdicts[warm] == STEP_WARM_UP || times[warm].wall == 0))
        warm++;
    int64_t slowest = 0;
    int64_t second_slowest = 0;
    for (uint32_t step = warm; step < count; step++) {
        if (verdicts[step] != STEP_WARM_UP)
            continue;
        verdicts[step] = STEP_OUTLIER;
        second_slowest = MAX(second_slowest, MIN(slowest, times[step].wall));
        slowest = MAX(slowest, times[step].wall);
    }
    for (uint32_t step = 0; step < warm; step++) {
        if (verdicts[step] == STEP_WARM_UP && times[step].wall - times[step].wall / USUAL_FRACTION <= second_slowest)
            verdicts[step] = STEP_OUTLIER;
    }
}

enum step_verdict *steps_judge(const struct selection *selection, const struct launch_contexts *contexts)
{
    struct error ignored;
    struct step_time *times = steps_times(selection, contexts);
    enum step_verdict *verdicts = array_new(contexts->step_count, sizeof *verdicts);
    uint64_t *groups = array_new(contexts->step_count, sizeof *groups);
    uint32_t *steps = array_new(contexts->step_count, sizeof *steps);
    double *scratch = array_new(contexts->step_count, sizeof *scratch);
    bool ok = times && verdicts && groups && steps && scratch;
    uint32_t count = 0;
    for (uint32_t step = 0; ok && step < contexts->step_count; step++) {
        if (times[step].wall == 0 || contexts->steps[step].has_open_end)
            continue;
        groups[count] = peer_group(contexts, step);
        steps[count++] = step;
    }
    ok = ok && radix_sort(groups, steps, count, NULL, &ignored);
    for (uint32_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && groups[end] == groups[first])
            end++;
        if (end - first >= FEWEST_PEERS)
            judge_peers(times, steps + first, end - first, scratch, verdicts);
    }
    if (ok)
        settle_warm_up(times, contexts->step_count, verdicts);
    free(times);
    free(groups);
    free(steps);
    free(scratch);
    if (!ok)
        free(verdicts);
    return ok ? verdicts : NULL;
}

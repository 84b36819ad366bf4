/* Puts the claims on idle time into words. */
#include <string.h>

#include "base/array.h"
#include "findings/idle_claims.h"
#include "host/call_kinds.h"
#include "host/range_labels.h"

enum { NAMED_ACTIVITIES = 2 };

static const char *const sections[] = {
    [CLAIM_HOST] = "host_bound",      [CLAIM_SYNC] = "blocking_sync",           [CLAIM_DATA] = "data_loading",
    [CLAIM_LOADING] = "code_loading", [CLAIM_ALLOCATION] = "allocation",        [CLAIM_BETWEEN_KERNELS] = "kernel_gaps",
    [CLAIM_HELD_UP] = "held_up",      [CLAIM_UNEXPLAINED] = "unexplained_idle",
};

/* A Python frame goes without its folders. */
static const char *brief_activity(const struct activities *activities, uint32_t activity)
{
    if (activity == NOTHING_RECORDED)
        return "code with no range";
    const char *name = activity_name(activities, activity);
    const char *slash = strcmp(activity_kind(activities, activity), "python") == 0 ? strrchr(name, '/') : NULL;
    return slash ? slash + 1 : label_brief(name);
}

/* " The host spends the most in cudaMalloc (1.9 s) and cudaFree (0.2 s)." Returns the whole name of the first, or NULL.
 */
static const char *name_activities(const struct survey *survey, const struct idle_claims *claims, enum claim claim,
                                   enum period period, struct text *out)
{
    const struct activity_time *list = claims->activities.items;
    struct activity_time largest[NAMED_ACTIVITIES] = {0};
    for (uint32_t i = 0; i < claims->activities.keys.count; i++) {
        struct activity_time moving = list[i];
        for (size_t place = 0; list[i].claim == claim && list[i].period == period &&
                               list[i].activity != LAUNCH_LATENCY && place < NAMED_ACTIVITIES;
             place++) {
            const struct activity_time present = largest[place];
            largest[place] = moving.idle > present.idle ? moving : present;
            moving = moving.idle > present.idle ? present : moving;
        }
    }
    size_t count = 0;
    for (; count < NAMED_ACTIVITIES && largest[count].idle > largest[0].idle / 10; count++) {
        text_add(out, count > 0             ? " and "
                      : claim == CLAIM_SYNC ? " The GPU then waits for "
                                            : " The host spends the most in ");
        add_brief_name(out, brief_activity(survey->activities, largest[count].activity));
        text_printf(out, " (%s)", spell_time(largest[count].idle).text);
    }
    text_add(out, count > 0 ? "." : "");
    return count > 0 && largest->activity != NOTHING_RECORDED ? activity_name(survey->activities, largest->activity)
                                                              : NULL;
}

/* Returns the name of the call that blocks the longest, or NULL. */
static const char *name_syncs(const struct survey *survey, const struct idle_claims *claims, struct text *out)
{
    const struct sync_count *list = claims->syncs.items;
    const struct sync_count *longest = list;
    if (claims->syncs.keys.count == 0) {
        text_add(out, " The host is in calls that wait for the GPU.");
        return NULL;
    }
    for (uint32_t i = 1; i < claims->syncs.keys.count; i++)
        longest = list[i].blocked > longest->blocked ? &list[i] : longest;
    const char *name = contexts_text(survey->contexts, longest->name);
    text_printf(out, " The queue runs empty in %s of %.*s, which block%s the host for %s.",
                spell_count(longest->calls, "call", NULL).text, (int)call_name_length(name), name,
                longest->calls == 1 ? "s" : "", spell_time(longest->blocked).text);
    return name;
}

static void describe_host(const struct survey *survey, const struct claimed *claimed, bool is_long, struct text *out)
{
    const struct tally *work = &survey->selection->all.tally;
    if (is_long && claimed->gaps > 1)
        text_printf(out, " Most of that is in %s; the longest takes %s.",
                    spell_count(claimed->long_gaps, "long one", NULL).text, spell_time(claimed->longest).text);
    else if (!is_long)
        text_printf(out, " A gap averages %s, and a dispatch %s.", spell_time(claimed->idle / claimed->gaps).text,
                    spell_time(work->total / work->calls).text);
}

static bool add_claim(struct survey *survey, const struct idle_claims *claims, enum claim claim, enum period period,
                      int64_t stake)
{
    const struct claimed *claimed = &claims->of[claim][period];
    const bool is_long = claim == CLAIM_HOST && claimed->long_idle - (claimed->idle - stake) > stake / 2;
    const bool has_graphs =
        claim == CLAIM_HOST && survey->contexts->replays.kernel_count > survey->profile->dispatch_count / 2;
    const char *section = is_long ? "host_bound long" : has_graphs ? "host_bound graphs" : sections[claim];
    if (!survey_is_large(survey, section, stake, period))
        return true;
    struct text evidence = {0};
    text_printf(&evidence, "%s idle for %s in %s.", survey->profile->gpu_count > 1 ? "The GPUs are" : "The GPU is",
                spell_time(stake).text, spell_count(claimed->gaps, "gap", NULL).text);
    if (claim == CLAIM_HOST)
        describe_host(survey, claimed, is_long, &evidence);
    const char *call = claim == CLAIM_SYNC ? name_syncs(survey, claims, &evidence) : NULL;
    const char *activity = claim == CLAIM_DATA ? NULL : name_activities(survey, claims, claim, period, &evidence);
    text_add(&evidence, claim == CLAIM_DATA ? " The launching thread is in the data loader." : "");
    if (claim == CLAIM_HOST && !is_long && survey->activities->index->has_python_frames)
        text_add(&evidence, " Recording Python stacks slows the host, so an unprofiled run waits less.");
    survey_note_share(survey, stake, period, &evidence);
    struct finding *finding = survey_add(survey, section, stake, period, &evidence);
    if (!finding)
        return false;
    if (period == PERIOD_STEADY && claimed->longest > claimed->idle - claimed->idle / 10)
        finding->when = WHEN_ONCE;
    if (claim == CLAIM_ALLOCATION || claim == CLAIM_DATA)
        finding_set(finding, FINDING_SORT, "gpu_idle");
    survey_point_at_period(survey, finding, period);
    struct text row = {0};
    text_append(&row, call ? call : "", call ? call_name_length(call) : 0);
    text_add(&row, !call && activity ? activity : "");
    finding_take(finding, FINDING_ROW, &row);
    return true;
}

static void add_totals(struct survey *survey, const struct idle_claims *claims)
{
    struct findings *out = survey->out;
    out->unclaimed = claims->idle;
    for (enum period period = 0; period < PERIOD_COUNT; period++) {
        out->edge_idle += claims->of[CLAIM_EDGE][period].idle;
        out->profiler_idle += claims->of[CLAIM_PROFILER][period].idle;
        out->unrecorded_idle += claims->of[CLAIM_UNRECORDED][period].idle;
        survey->copy_idle[period] = claims->of[CLAIM_PAGEABLE][period].idle;
        for (enum claim claim = 0; claim < CLAIM_COUNT; claim++) {
            survey->one_off += period != PERIOD_STEADY || claim == CLAIM_EDGE ? claims->of[claim][period].idle : 0;
            out->unclaimed -= claim < CLAIM_EDGE ? claims->of[claim][period].idle : 0;
        }
    }
}

bool find_idle_causes(struct survey *survey, struct error *err)
{
    struct idle_claims claims = {0};
    struct text at_start = {0};
    bool ok = idle_claims_find(survey, &claims, err);
    int64_t host_idle = claims.of[CLAIM_HOST][PERIOD_STEADY].idle;
    add_totals(survey, &claims);
    name_activities(survey, &claims, CLAIM_HOST, PERIOD_START, &at_start);
    /* At the start, what has no cause of its own is all warm-up. */
    const int64_t start_idle = claims.of[CLAIM_HOST][PERIOD_START].idle + claims.of[CLAIM_HELD_UP][PERIOD_START].idle +
                               claims.of[CLAIM_BETWEEN_KERNELS][PERIOD_START].idle +
                               claims.of[CLAIM_UNEXPLAINED][PERIOD_START].idle;
    ok = ok && find_step_faults(survey, start_idle, text_string(&at_start), &host_idle, err);
    for (enum claim claim = 0; ok && claim < COUNT_OF(sections); claim++) {
        const bool has_start_form = claim == CLAIM_DATA || claim == CLAIM_LOADING || claim == CLAIM_ALLOCATION;
        for (enum period period = has_start_form ? PERIOD_START : PERIOD_STEADY;
             ok && sections[claim] && period < PERIOD_COUNT; period++) {
            const int64_t stake =
                claim == CLAIM_HOST && period == PERIOD_STEADY ? host_idle : claims.of[claim][period].idle;
            ok = add_claim(survey, &claims, claim, period, stake) || error_no_memory(err);
        }
    }
    text_free(&at_start);
    idle_claims_free(&claims);
    return ok;
}

/* Copies and communication that nothing hides. */
#include <math.h>
#include <stdlib.h>

#include "analysis/bandwidth.h"
#include "analysis/ranks.h"
#include "base/array.h"
#include "findings/survey.h"
#include "names/collective_names.h"
#include "table/cell.h"

static struct number_text spell_measure(double value, const char *unit)
{
    return format_measure(value, unit, &(struct format){.decimals = ALL_DECIMALS});
}

/* Of the launch configs that run alone in that period, so a size that comes in several counts in each. */
static bool add_copies(struct survey *survey, enum work_kind kind, enum period period)
{
    const struct profile *profile = survey->profile;
    const char *section = kind == WORK_PAGEABLE_COPY ? "pageable_copy" : "exposed_copy";
    const int64_t idle = kind == WORK_PAGEABLE_COPY ? survey->copy_idle[period] : 0;
    int64_t alone = 0;
    double bytes = 0;
    double sized_ns = 0;
    for (uint32_t launch = 0; launch < profile->config_count; launch++) {
        const struct launch_sums *sums = &survey->launches[launch];
        if (survey->kinds[launch] != kind || sums->alone[period] == 0)
            continue;
        alone += sums->alone[period];
        if (profile->configs[launch].shape.bytes > 0) {
            bytes += (double)profile->configs[launch].shape.bytes * (double)sums->calls;
            sized_ns += (double)sums->total;
        }
    }
    if (!survey_is_large(survey, section, alone + idle, period))
        return true;
    struct text evidence = {0};
    text_printf(&evidence, "Copies between %s memory and the GPU take %s%s",
                kind == WORK_PAGEABLE_COPY ? "pageable" : "host", spell_time(alone).text,
                survey->contexts ? " with nothing beside them" : "");
    if (sized_ns > 0)
        text_printf(&evidence, ", at %s", spell_measure(bytes / sized_ns * 1e9, "byte/s").text);
    text_add(&evidence, ".");
    if (idle > 0)
        text_printf(&evidence, " The GPU is idle for a further %s in their calls.", spell_time(idle).text);
    survey_note_share(survey, alone + idle, period, &evidence);
    struct finding *finding = survey_add(survey, section, alone + idle, period, &evidence);
    if (finding && survey->contexts)
        survey_point_at_period(survey, finding, period);
    if (finding && profile->is_summary)
        finding_set(finding, FINDING_VIEW, "kernels");
    return finding != NULL;
}

/* Without a timeline, nothing says whether a copy was hidden. One from pageable memory hardly can be. */
bool find_copies(struct survey *survey, struct error *err)
{
    bool ok = true;
    for (enum period period = 0; ok && period < PERIOD_COUNT; period++)
        ok = add_copies(survey, WORK_PAGEABLE_COPY, period) &&
             (!survey->contexts || add_copies(survey, WORK_HOST_COPY, period));
    return ok || error_no_memory(err);
}

struct communication {
    int64_t calls, total;
    int64_t exposed[PERIOD_COUNT]; /* what no finding has taken yet */
    int64_t *exposed_by_gpu;
    struct ranks ranks;
};

/* Waiting that is hidden costs nothing, so a GPU's counts up to its exposed time. */
static int64_t exposed_waiting(const struct survey *survey, const struct communication *communication)
{
    int64_t waiting = 0;
    for (uint32_t gpu = 0; gpu < survey->profile->gpu_count; gpu++)
        waiting += MIN(MAX(communication->ranks.gpus[gpu].waited, 0), communication->exposed_by_gpu[gpu]);
    return waiting;
}

enum { FIRST_COLLECTIVES = 4 }; /* which may set up connections */

struct lateness {
    double all, own; /* skews, added: of the period, and of the GPU that is the latest in it */
    uint32_t gpu;
    int64_t count, own_count;
    double of_first; /* the skews of its first few collectives */
};

static bool find_lateness(const struct survey *survey, const struct ranks *ranks, enum period period,
                          struct lateness *out)
{
    const struct profile *profile = survey->profile;
    struct lateness *gpus = array_new(profile->gpu_count, sizeof *gpus);
    for (const struct collective *one = ranks->collectives; gpus && one < ranks->collectives + ranks->collective_count;
         one++) {
        if (survey_period_of(survey, one->last, dispatch_start(profile, one->last)) != period)
            continue;
        const uint32_t gpu = profile_group_of(profile, one->last)->gpu;
        out->all += (double)one->skew;
        out->of_first += out->count++ < FIRST_COLLECTIVES ? (double)one->skew : 0;
        gpus[gpu].own += (double)one->skew;
        gpus[gpu].own_count += one->skew > 0;
        out->gpu = gpus[gpu].own > gpus[out->gpu].own ? gpu : out->gpu;
    }
    if (gpus) {
        out->own = gpus[out->gpu].own;
        out->own_count = gpus[out->gpu].own_count;
    }
    free(gpus);
    return gpus != NULL;
}

static bool add_late_rank(struct survey *survey, struct communication *communication, enum period period,
                          const struct lateness *lateness, int64_t waiting)
{
    waiting = MIN(waiting, communication->exposed[period]);
    communication->exposed[period] -= waiting;
    const bool is_setting_up = survey->first_steady == NO_STEP && lateness->count >= 10 * FIRST_COLLECTIVES &&
                               lateness->of_first > lateness->all * 3 / 4;
    const bool is_of_one = lateness->own > rule_share(&survey->rules, "late_rank", "most_late_pct") * lateness->all;
    const char *section = is_of_one ? "late_rank" : "late_rank spread";
    const struct gpu *gpu = &survey->profile->gpus[lateness->gpu];
    const bool is_rank = profile_rank_count(survey->profile) == survey->profile->gpu_count;
    if (!survey_is_large(survey, section, waiting, period))
        return true;
    struct text evidence = {0};
    text_printf(&evidence,
                "The GPUs wait %s in collectives for the last to arrive. %s %s is the last in %s of %s, with %.0f%% "
                "of the lateness.",
                spell_time(waiting).text, is_rank ? "Rank" : "GPU",
                is_rank      ? number_count(gpu->rank).text
                : gpu->label ? gpu->label
                             : "?",
                number_count(lateness->own_count).text, spell_count(lateness->count, "collective", NULL).text,
                100 * lateness->own / lateness->all);
    if (is_setting_up)
        text_printf(&evidence, " The first %d collectives have %.0f%% of it.", FIRST_COLLECTIVES,
                    100 * lateness->of_first / lateness->all);
    struct finding *finding = survey_add(survey, section, waiting, is_setting_up ? PERIOD_START : period, &evidence);
    if (finding)
        survey_point_at_period(survey, finding, period);
    return finding != NULL;
}

static bool add_late_ranks(struct survey *survey, struct communication *communication)
{
    struct lateness periods[PERIOD_COUNT] = {0};
    const int64_t waiting = exposed_waiting(survey, communication);
    double all = 0;
    bool ok = true;
    for (enum period period = 0; ok && period < PERIOD_COUNT; period++) {
        ok = find_lateness(survey, &communication->ranks, period, &periods[period]);
        all += periods[period].all;
    }
    for (enum period period = 0; ok && all > 0 && period < PERIOD_COUNT; period++)
        ok = add_late_rank(survey, communication, period, &periods[period],
                           llround((double)waiting * (periods[period].all / all)));
    return ok;
}

/* Only a collective that is matched on all its ranks has a time without waiting in it. */
static bool add_slow_link(struct survey *survey, struct communication *communication, const struct bandwidth *bandwidth)
{
    const struct finding_rules *rules = &survey->rules;
    const struct bandwidth_row *rows = bandwidth->rows.items;
    const struct bandwidth_row *worst = NULL;
    double worst_rate = 0;
    double lost = 0;
    for (const struct bandwidth_row *row = rows; !bandwidth->lacks_ranks && row < rows + bandwidth->rows.keys.count;
         row++) {
        const double rate = (double)row->bytes * (double)row->instances / (double)row->total *
                            collective_bus_factor(collective_kind_of(row->collective), row->group_size);
        if (row->matched < row->instances || row->group_size < 2 ||
            (double)row->bytes < rule_number(rules, "slow_link", "least_bytes") ||
            !(rate < rule_number(rules, "slow_link", "slow_gbps")))
            continue;
        lost +=
            (double)row->total * (double)row->group_size * (1 - rate / rule_number(rules, "slow_link", "usual_gbps"));
        worst_rate = !worst || row->total > worst->total ? rate : worst_rate;
        worst = !worst || row->total > worst->total ? row : worst;
    }
    const int64_t stake = llround(fmax(fmin(lost, (double)communication->exposed[PERIOD_STEADY]), 0));
    if (!worst || !survey_is_large(survey, "slow_link", stake, PERIOD_STEADY))
        return true;
    communication->exposed[PERIOD_STEADY] -= stake;
    struct text evidence = {0};
    add_brief_name(&evidence, worst->collective);
    text_printf(&evidence, " of %s among %lld ranks has a bus bandwidth of %s, without any waiting.",
                spell_measure((double)worst->bytes, "byte").text, (long long)worst->group_size,
                spell_measure(worst_rate * 1e9, "byte/s").text);
    return survey_add(survey, "slow_link", stake, PERIOD_STEADY, &evidence) != NULL;
}

static bool judge_ranks(struct survey *survey, struct communication *communication, struct error *err)
{
    const struct progress *progress = survey->request->progress;
    struct bandwidth bandwidth = {0};
    bool ok = ranks_compute(survey->selection, progress, &communication->ranks, err) &&
              (add_late_ranks(survey, communication) || error_no_memory(err));
    if (ok && communication->ranks.collective_count > 0 &&
        survey_is_large(survey, "slow_link", communication->exposed[PERIOD_STEADY], PERIOD_STEADY)) {
        const struct estimates *estimates =
            profile_derive(survey->profile, &estimates_derivation, survey->request->reading, err);
        ok = estimates && bandwidth_compute(estimates, survey->selection, progress, &bandwidth, err) &&
             (add_slow_link(survey, communication, &bandwidth) || error_no_memory(err));
    }
    bandwidth_free(&bandwidth);
    return ok;
}

static bool add_exposed(struct survey *survey, const struct communication *communication, enum period period,
                        int64_t all_exposed)
{
    const bool is_matched = communication->ranks.collective_count > 0;
    const char *section = is_matched ? "exposed_comm" : "exposed_comm alone";
    const int64_t stake = communication->exposed[period];
    if (!survey_is_large(survey, section, stake, period))
        return true;
    struct text evidence = {0};
    static const char *const parts[PERIOD_COUNT] = {"at the start", "in the steady part", "at the end"};
    text_printf(&evidence, "%s of communication take%s %s, and for %s nothing runs beside %s.",
                spell_count(communication->calls, "kernel", NULL).text, communication->calls == 1 ? "s" : "",
                spell_time(communication->total).text, spell_time(all_exposed).text,
                communication->calls == 1 ? "it" : "them");
    if (stake < all_exposed)
        text_printf(&evidence, " Of that, %s is %s%s.", spell_time(stake).text, is_matched ? "plain transfer " : "",
                    parts[period]);
    text_add(&evidence, is_matched ? "" : " That includes any waiting for other ranks.");
    survey_note_share(survey, stake, period, &evidence);
    struct finding *finding = survey_add(survey, section, stake, period, &evidence);
    if (finding)
        survey_point_at_period(survey, finding, period);
    return finding != NULL;
}

bool find_communication(struct survey *survey, struct error *err)
{
    const struct profile *profile = survey->profile;
    struct communication communication = {.exposed_by_gpu = array_new(profile->gpu_count, sizeof(int64_t))};
    if (!communication.exposed_by_gpu)
        return error_no_memory(err);
    for (uint32_t launch = 0; launch < profile->config_count; launch++) {
        const struct launch_sums *sums = &survey->launches[launch];
        if (survey->kinds[launch] != WORK_COMMUNICATION)
            continue;
        communication.calls += sums->calls;
        communication.total += sums->total;
        communication.exposed_by_gpu[profile->groups[profile->configs[launch].group].gpu] +=
            sum_of_periods(sums->alone);
        for (enum period period = 0; period < PERIOD_COUNT; period++)
            communication.exposed[period] += sums->alone[period];
    }
    const int64_t exposed = sum_of_periods(communication.exposed);
    const bool may_matter = survey_is_large(survey, "late_rank", exposed, PERIOD_STEADY) ||
                            survey_is_large(survey, "exposed_comm", exposed, PERIOD_STEADY);
    bool ok = !may_matter || profile->gpu_count == 1 || judge_ranks(survey, &communication, err);
    for (enum period period = 0; ok && period < PERIOD_COUNT; period++)
        ok = add_exposed(survey, &communication, period, exposed) || error_no_memory(err);
    ranks_free(&communication.ranks);
    free(communication.exposed_by_gpu);
    return ok;
}

#include "findings/survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"
#include "host/host.h"
#include "table/cell.h"

enum { LONGEST_NAME = 60, MOST_NAMED_KERNELS = 40 };

struct number_text spell_time(int64_t ns)
{
    return format_time(cell_integer(ns), &(struct format){.unit = TIME_AUTO, .decimals = ALL_DECIMALS});
}

struct number_text spell_count(int64_t count, const char *noun, const char *plural)
{
    struct number_text words;
    snprintf(words.text, sizeof words.text, "%s %s%s", number_count(count).text, count != 1 && plural ? plural : noun,
             count != 1 && !plural ? "s" : "");
    return words;
}

void add_brief_name(struct text *out, const char *name)
{
    const size_t length = strlen(name);
    const size_t head = length > LONGEST_NAME ? utf8_previous(name, LONGEST_NAME / 2) : length;
    text_append(out, name, head);
    if (head < length)
        text_printf(out, "...%s", name + utf8_previous(name, length - LONGEST_NAME / 2 + strlen("...")));
}

bool survey_is_large(const struct survey *survey, const char *section, int64_t stake, enum period period)
{
    const struct findings *out = survey->out;
    const int64_t recorded = out->whole - out->edge_idle;
    const int64_t steady = out->whole - survey->one_off;
    /* Without steps the start is a guess, so it may shrink the time only so far, unless the stake is much of the rest.
     */
    const int64_t basis = survey->first_steady == NO_STEP
                              ? (period == PERIOD_STEADY && stake > steady / 4 ? steady : MAX(steady, recorded / 2))
                          : period == PERIOD_STEADY ? steady
                                                    : recorded;
    return stake > 0 && (survey->request->keeps_small ||
                         ((double)stake >= rule_share(&survey->rules, section, "least_pct") * (double)basis &&
                          (double)stake >= rule_share(&survey->rules, section, "floor_pct") * (double)out->whole));
}

struct finding *survey_add(struct survey *survey, const char *section, int64_t stake, enum period period,
                           struct text *evidence)
{
    static const struct {
        const char *key;
        enum finding_text text;
    } words[] = {{"title", FINDING_TITLE}, {"hint", FINDING_HINT},   {"advice", FINDING_ADVICE},
                 {"view", FINDING_VIEW},   {"block", FINDING_BLOCK}, {"row", FINDING_ROW}};
    static const enum finding_when whens[PERIOD_COUNT] = {WHEN_START, WHEN_RECURRING, WHEN_END};
    struct finding *finding = findings_add(survey->out, section, stake);
    if (!finding) {
        text_free(evidence);
        return NULL;
    }
    char form[160];
    snprintf(form, sizeof form, "%s %s", finding->texts[FINDING_ID], finding_when_name(whens[period]));
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *own = rule_own_text(&survey->rules, form, words[i].key);
        finding_set(finding, words[i].text, own ? own : rule_text(&survey->rules, section, words[i].key));
    }
    finding->when = survey->contexts && (period != PERIOD_STEADY || survey->contexts->step_count > 0) ? whens[period]
                                                                                                      : WHEN_UNKNOWN;
    finding_take(finding, FINDING_EVIDENCE, evidence);
    return finding;
}

void survey_note_share(const struct survey *survey, int64_t stake, enum period period, struct text *evidence)
{
    const int64_t steady = survey->out->whole - survey->one_off;
    if (period == PERIOD_STEADY && survey->one_off > steady / 4 && stake <= steady)
        text_printf(evidence, " Without what is paid once, the stake is %s of the time.",
                    number_percent(stake, steady).text);
}

static void set_bound(const struct survey *survey, struct finding *finding, enum filter_kind kind, int64_t time)
{
    const struct tally *work = &survey->selection->all.tally;
    struct text value = {0};
    if (time > work->first_start && time < work->last_end)
        text_printf(
            &value, "%ss",
            number_scaled(time - profile_first_start(survey->profile), time_unit_scale(TIME_S), ALL_DECIMALS).text);
    finding_take(finding, FINDING_FILTERS + kind, &value);
}

void survey_point_at_period(const struct survey *survey, struct finding *finding, enum period period)
{
    if (period != PERIOD_START)
        set_bound(survey, finding, FILTER_FROM, period == PERIOD_END ? survey->steady_to : survey->steady_from);
    /* Without steps, a kernel's first use counts as the start whenever it comes. With its first nanosecond of the
     * steady work, the window holds the gap before that. */
    if (period == PERIOD_START && survey->first_steady != NO_STEP &&
        survey->steady_from > profile_first_start(survey->profile))
        set_bound(survey, finding, FILTER_TO, survey->steady_from + 1);
    else if (period == PERIOD_STEADY)
        set_bound(survey, finding, FILTER_TO, survey->steady_to);
}

void survey_point_at_kernels(const struct survey *survey, struct finding *finding, const int64_t *times)
{
    const struct profile *profile = survey->profile;
    struct text ids = {0};
    for (uint32_t id = 0, named = 0; id < profile->kernel_count && named < MOST_NAMED_KERNELS; id++) {
        if (times[profile->kernels_by_id[id]] > 0)
            text_printf(&ids, named++ > 0 ? ",%u" : "%u", id);
    }
    finding_take(finding, FINDING_FILTERS + FILTER_KERNELS, &ids);
}

bool findings_need_host(const struct profile *profile)
{
    return profile->has_starts && profile->has_durations && !profile_is_of_counters(profile);
}

static void add_file_bytes(void *context, struct host_sources *sources)
{
    struct findings_cost *cost = context;
    for (const struct host_source *source = sources->list; source < sources->list + sources->count; source++)
        cost->file_bytes +=
            (source->path ? source->identity.st_size : 0) + (source->frames.path ? source->frames.identity.st_size : 0);
}

void findings_add_cost(const struct profile *profile, struct findings_cost *cost)
{
    cost->dispatches += profile->dispatch_count;
    if (findings_need_host(profile))
        profile_use_host_sources(profile->host_supply->parent ? profile->host_supply->parent : profile, add_file_bytes,
                                 cost);
}

bool findings_cost_is_small(const struct findings_cost *cost)
{
    enum { MOST_DISPATCHES = 250000, MOST_FILE_BYTES = 64 << 20 };
    return cost->dispatches <= MOST_DISPATCHES && cost->file_bytes <= MOST_FILE_BYTES;
}

/* Those without a stake keep their order, at the end. */
static void rank(struct findings *findings)
{
    for (size_t i = 1; i < findings->count; i++) {
        const struct finding moving = findings->list[i];
        size_t place = i;
        for (; place > 0 && findings->list[place - 1].stake < moving.stake; place--)
            findings->list[place] = findings->list[place - 1];
        findings->list[place] = moving;
    }
}

static int64_t whole_of(const struct selection *selection)
{
    int64_t spans = 0;
    for (uint32_t gpu = 0; findings_need_host(selection->profile) && gpu < selection->profile->gpu_count; gpu++)
        spans += selection->gpus[gpu].tally.calls > 0 ? selection_gpu_span(selection, gpu) : 0;
    return findings_need_host(selection->profile) ? spans : selection->all.tally.total;
}

static bool run_survey(struct survey *survey, struct error *err)
{
    const struct profile *profile = survey->profile;
    if (findings_need_host(profile)) {
        survey->activities = profile_derive(profile, &activity_derivation, survey->request->reading, err);
        if (!survey->activities)
            return false;
        survey->contexts = survey->activities->index->contexts;
    }
    progress_begin(survey->request->reading, "Looking for what to fix", 0);
    return survey_periods(survey, err) && survey_work(survey, err) &&
           (!survey->contexts || (find_idle_causes(survey, err) && find_communication(survey, err))) &&
           (!profile->has_durations || (find_copies(survey, err) && find_kernel_faults(survey, err))) &&
           find_counter_faults(survey, err) && check_memory(err);
}

/* Findings go by the default rules, whichever the user chose for the categories. */
bool findings_compute(const struct findings_request *request, struct findings *out, struct error *err)
{
    struct selection selection = *request->selection;
    struct survey survey = {request, &selection, selection.profile, selection.categories->rules->is_built_in_default,
                            .out = out};
    struct categories *categories = NULL;
    struct rules *rules = NULL;
    bool ok =
        finding_rules_load(&survey.rules, err) &&
        (survey.has_default_rules || (rules_load(DEFAULT_RULES, &rules, err) &&
                                      categories_new(selection.profile, rules, request->reading, &categories, err)));
    selection.categories = categories ? categories : selection.categories;
    out->whole = whole_of(&selection);
    out->least_share = rule_share(&survey.rules,
                                  request->keeps_small                        ? "changes"
                                  : profile_is_of_counters(selection.profile) ? "counters"
                                                                              : "all",
                                  "least_pct");
    ok = ok && (selection.all.tally.calls == 0 || run_survey(&survey, err));
    rank(out);
    finding_rules_free(&survey.rules);
    categories_free(categories);
    free(survey.steps);
    free(survey.verdicts);
    free(survey.kinds);
    free(survey.launches);
    return ok;
}

/* A finding for each kernel and cause, from Nsight Compute's advice or else from gpuscope's own test. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/source_lines.h"
#include "base/array.h"
#include "findings/counter_tests.h"
#include "metrics/sample.h"
#include "os/paths.h"
#include "profile/speedup.h"

/* What is known of one cause in one launch. A later kind overrules an earlier one. */
struct suspicion {
    enum { UNSUSPECTED, SUSPECTED_IN_WORDS, SUSPECTED_BY_TEST, ESTIMATED_LOCALLY, ESTIMATED_GLOBALLY } kind;
    double share;                /* of the launch's time; NaN if there is no telling */
    const struct advice *advice; /* may be NULL */
    uint32_t row;
};

/* The same over the launches of a kernel. */
struct cause_sums {
    double stake, ns, calls; /* the last two are of the launches that have it */
    double weight;
    struct suspicion heaviest;
};

struct judge {
    struct survey *survey;
    struct counter_tests tests;
    size_t *first_advice; /* by row: a place in the advice, plus one */
    struct suspicion *suspicions;
    struct cause_sums *sums; /* like those, by cause */
    struct text scratch;
    double whole;
};

static size_t cause_of_advice(struct judge *judge, const struct advice *advice)
{
    const struct counters *counters = &judge->survey->profile->counters;
    text_truncate(&judge->scratch, 0);
    text_printf(&judge->scratch, "%s: %s", counters_text(counters, advice->title),
                counters_text(counters, advice->text));
    size_t cause = 0;
    while (cause < judge->tests.count &&
           !(judge->tests.list[cause].takes_advice &&
             rule_matches(&judge->survey->rules, judge->tests.list[cause].id, "ncu", text_string(&judge->scratch))))
        cause++;
    return cause;
}

static void take_advice(struct judge *judge, const struct advice *advice)
{
    const size_t cause = cause_of_advice(judge, advice);
    const char *text = counters_text(&judge->survey->profile->counters, advice->text);
    const bool is_local = text[speedup_words_at(text)] != '\0';
    const struct suspicion own = {advice->speedup_pct > 0 ? ESTIMATED_GLOBALLY
                                  : is_local              ? ESTIMATED_LOCALLY
                                                          : SUSPECTED_IN_WORDS,
                                  advice->speedup_pct > 0 ? fmin(advice->speedup_pct / 100, 1) : NO_READING, advice,
                                  advice->row};
    if (cause == judge->tests.count || (own.kind == SUSPECTED_IN_WORDS && judge->tests.list[cause].needs_estimate))
        return;
    struct suspicion *present = &judge->suspicions[cause];
    if (own.kind > present->kind || (own.kind == present->kind && own.share > present->share))
        *present = own;
}

/* Advice without an estimate is believed only where the counters cannot be asked. A saving of more than all the time
 * comes from faulty counters. */
static void take_test(const struct counter_cause *cause, uint32_t row, struct suspicion *suspicion)
{
    const double applies = series_at(&cause->applies, row);
    const double share = series_at(&cause->saves, row);
    if (isnan(applies) || suspicion->kind > SUSPECTED_BY_TEST || (applies != 0 && cause->has_saving && isnan(share)))
        return;
    if (applies != 0 && (!cause->has_saving || (share > 0 && share <= 1)))
        *suspicion = (struct suspicion){SUSPECTED_BY_TEST, share, suspicion->advice, row};
    else
        suspicion->kind = UNSUSPECTED;
}

static void take_item(struct judge *judge, const struct sample_item *item)
{
    const struct counters *counters = &judge->survey->profile->counters;
    memset(judge->suspicions, 0, judge->tests.count * sizeof *judge->suspicions);
    for (size_t i = judge->first_advice[item->row];
         i > 0 && i <= counters->advice_count && counters->advice[i - 1].row == item->row; i++)
        take_advice(judge, &counters->advice[i - 1]);
    for (size_t cause = 0; cause < judge->tests.count; cause++) {
        struct suspicion *suspicion = &judge->suspicions[cause];
        struct cause_sums *sums = &judge->sums[cause];
        take_test(&judge->tests.list[cause], item->row, suspicion);
        if (suspicion->kind == UNSUSPECTED || !(item->ns > 0))
            continue;
        /* Any launch with a stake says more than one without. */
        const double weight = isnan(suspicion->share) ? -1 / item->ns : suspicion->share * item->ns;
        if (sums->ns == 0 || weight > sums->weight) {
            sums->heaviest = *suspicion;
            sums->weight = weight;
        }
        sums->stake += isnan(suspicion->share) ? 0 : suspicion->share * item->ns;
        sums->ns += item->ns;
        sums->calls += item->calls;
    }
}

static int64_t blame_of(const struct source_row *row, const char *measure)
{
    if (strcmp(measure, "samples") == 0)
        return source_row_samples(row);
    return strcmp(measure, "shared") == 0 ? row->sums[CODE_SHARED] - row->sums[CODE_SHARED_IDEAL]
                                          : row->sums[CODE_GLOBAL] - row->sums[CODE_GLOBAL_IDEAL];
}

/* Appends "wmma_gemm.cu:62", if the profile can tell. */
static bool find_line(const struct survey *survey, uint32_t kernel, const char *measure, struct text *out,
                      struct error *err)
{
    struct source_lines lines = {0};
    const struct source_row *worst = NULL;
    const bool ok = source_lines_compute(survey->selection, (struct scope){.kind = SCOPE_KERNEL, .index = kernel},
                                         (struct source_request){0}, survey->request->progress, &lines, err);
    for (const struct source_row *row = lines.rows; ok && row < lines.rows + lines.count; row++) {
        const int64_t lead = blame_of(row, measure) - (worst ? blame_of(worst, measure) : 0);
        if (row->kind == ROW_OF_LINE && row->file != NO_CODE &&
            (lead > 0 || (lead == 0 && worst && source_row_samples(row) > source_row_samples(worst))))
            worst = row;
    }
    if (worst) {
        const struct code *code = lines.selected.code;
        const char *path = code_text(code, code->files.list[worst->file].path);
        add_brief_name(out, path_base_name(path));
        text_printf(out, ":%u", worst->line);
    }
    source_lines_free(&lines);
    return ok;
}

/* A number that is a word of its own, as the 1 of L1 is not. The size of a warp says nothing of this launch. */
static bool has_figure(const char *sentence, size_t length)
{
    for (size_t i = 1; i < length; i++) {
        if (isdigit((unsigned char)sentence[i]) && strchr(" (", sentence[i - 1]) &&
            !string_starts_with(sentence + i, "32 threads"))
            return true;
    }
    return false;
}

/* The first sentences with figures, which are what the profiler saw; else its first. */
static void add_observation(const char *advice, struct text *out)
{
    enum { ROOM_FOR_TWO = 200 };
    const char *end = advice + speedup_words_at(advice);
    for (int pass = 0; pass < 2 && out->length == 0; pass++) {
        for (const char *sentence = advice; sentence < end;) {
            const char *stop = strstr(sentence, ". ");
            const size_t length = (size_t)((stop && stop < end ? stop + 1 : end) - sentence);
            const bool is_wanted = pass == 1 || has_figure(sentence, length);
            if (out->length > 0 && (pass == 1 || !is_wanted || out->length + length > ROOM_FOR_TWO))
                break;
            if (is_wanted)
                text_printf(out, "%s%.*s%s", out->length > 0 ? " " : "", (int)length, sentence,
                            sentence[length - 1] == '.' ? "" : ".");
            sentence += length + strspn(sentence + length, " ");
        }
    }
}

static bool describe(const struct judge *judge, size_t cause, const char *line, struct text *out, struct error *err)
{
    const struct survey *survey = judge->survey;
    const struct cause_sums *sums = &judge->sums[cause];
    const struct suspicion *heaviest = &sums->heaviest;
    bool ok = true;
    if (heaviest->kind == SUSPECTED_BY_TEST)
        ok = counter_test_explain(survey, &judge->tests, &judge->tests.list[cause], heaviest->row, out, err);
    else if (heaviest->advice)
        add_observation(counters_text(&survey->profile->counters, heaviest->advice->text), out);
    if (*line)
        text_printf(out, " The worst line is %s.", line);
    if (heaviest->kind == ESTIMATED_GLOBALLY)
        text_printf(out, " Nsight Compute estimates a saving of %.0f%%", 100 * sums->stake / sums->ns);
    else if (heaviest->kind == ESTIMATED_LOCALLY)
        text_add(out, " Nsight Compute's estimate is not of time saved. It applies to");
    else
        text_add(out, " It applies to");
    text_printf(out, "%s %s", heaviest->kind == ESTIMATED_GLOBALLY ? " in" : "",
                spell_count(llround(fmax(sums->calls, 1)), "launch", "launches").text);
    text_printf(out, survey->profile->has_durations ? " of %s in all." : ".", spell_time(llround(sums->ns)).text);
    return ok;
}

static void point_at_kernel(const struct survey *survey, struct finding *finding, uint32_t kernel, const char *line)
{
    struct text words = {0};
    text_printf(&words, "%s in ", finding->texts[FINDING_TITLE]);
    add_brief_name(&words, survey->profile->kernels[kernel].short_name);
    if (*line)
        text_printf(&words, ", line %s", strrchr(line, ':') + 1);
    finding_take(finding, FINDING_TITLE, &words);
    finding->kernel = kernel;
    finding_set(finding, FINDING_FILTERS + FILTER_KERNELS,
                number_scaled(survey->profile->kernels[kernel].id, 0, 0).text);
    const bool is_measured = profile_is_measured(survey->profile);
    finding_set(finding, FINDING_VIEW, *line ? "source" : is_measured ? "metrics" : "dispatches");
    if (*line || !is_measured)
        finding_set(finding, FINDING_BLOCK, NULL);
    if (*line) {
        text_printf(&words, "%.*s\n%s", (int)(strrchr(line, ':') - line), line, strrchr(line, ':') + 1);
        finding_take(finding, FINDING_ROW, &words);
    }
}

static bool is_listed(const struct judge *judge, size_t cause, uint32_t kernel)
{
    const struct survey *survey = judge->survey;
    const struct cause_sums *sums = &judge->sums[cause];
    const char *id = judge->tests.list[cause].id;
    if (sums->ns == 0 || sums->stake == 0)
        return sums->ns > 0 && !survey->request->keeps_small &&
               sums->ns >= rule_share(&survey->rules, "counters", "unranked_pct") * judge->whole;
    if (!profile_is_of_counters(survey->profile))
        return survey_is_large(survey, id, llround(sums->stake), survey_period_of_kernel(survey, kernel));
    const char *section = rule_own_text(&survey->rules, id, "least_pct") ? id : "counters";
    return survey->request->keeps_small ||
           sums->stake >= rule_share(&survey->rules, section, "least_pct") * judge->whole;
}

static bool add_cause(struct judge *judge, size_t cause, uint32_t kernel, struct error *err)
{
    struct survey *survey = judge->survey;
    const struct counter_cause *own = &judge->tests.list[cause];
    const struct cause_sums *sums = &judge->sums[cause];
    const char *section = sums->heaviest.kind == SUSPECTED_BY_TEST ? own->test : own->id;
    const char *measure = rule_text(&survey->rules, section, "line");
    const char *quote =
        sums->heaviest.advice ? counters_text(&survey->profile->counters, sums->heaviest.advice->text) : NULL;
    struct text line = {0};
    struct text evidence = {0};
    bool ok = (!measure || find_line(survey, kernel, measure, &line, err)) &&
              describe(judge, cause, text_string(&line), &evidence, err);
    const int64_t stake = sums->stake > 0 && survey->profile->has_durations ? llround(sums->stake) : NO_VALUE;
    struct finding *finding =
        ok ? survey_add(survey, section, stake, survey_period_of_kernel(survey, kernel), &evidence) : NULL;
    ok = ok && (finding || error_no_memory(err));
    if (ok) {
        point_at_kernel(survey, finding, kernel, text_string(&line));
        finding_set(finding, FINDING_QUOTE, quote);
        if (!finding->texts[FINDING_ADVICE])
            finding_set(finding, FINDING_ADVICE, quote);
    }
    text_free(&line);
    text_free(&evidence);
    return ok;
}

/* Its launch configs are `first` to `end` - 1. */
static bool judge_kernel(struct judge *judge, uint32_t kernel, uint32_t first, uint32_t end, struct error *err)
{
    const struct survey *survey = judge->survey;
    struct sample sample = {0};
    bool ok = true;
    for (uint32_t launch = first; ok && launch < end; launch++) {
        const struct launch_sums *sums = &survey->launches[launch];
        /* Communication and copies take few blocks on purpose. */
        ok = sums->calls == 0 || survey->kinds[launch] >= WORK_COMMUNICATION ||
             sample_add(&sample, survey->profile, launch, sums->calls, sum_of_periods(sums->solo)) ||
             error_no_memory(err);
    }
    memset(judge->sums, 0, judge->tests.count * sizeof *judge->sums);
    for (size_t i = 0; ok && i < sample.count; i++)
        take_item(judge, &sample.items[i]);
    for (size_t cause = 0; ok && cause < judge->tests.count; cause++)
        ok = !is_listed(judge, cause, kernel) || add_cause(judge, cause, kernel, err);
    sample_free(&sample);
    return ok && (!progress_cancelled(survey->request->progress) || error_cancelled(err));
}

bool find_counter_faults(struct survey *survey, struct error *err)
{
    enum { SMALLEST_PART = 1000 }; /* a kernel with less of the time than one in so many is not looked at */
    const struct profile *profile = survey->profile;
    const struct counters *counters = &profile->counters;
    survey->out->lacks_counters = profile_is_of_counters(profile);
    if (!survey->request->metrics || counters->row_count == 0)
        return true;
    const int64_t steady = survey->out->whole - survey->one_off;
    struct judge judge = {survey, .first_advice = array_new(counters->row_count, sizeof *judge.first_advice),
                          .suspicions = array_new(survey->rules.sections.count, sizeof *judge.suspicions),
                          .sums = array_new(survey->rules.sections.count, sizeof *judge.sums),
                          .whole = (double)(profile->has_durations ? steady : survey->selection->all.tally.calls)};
    bool ok = ((judge.first_advice && judge.suspicions && judge.sums) || error_no_memory(err)) &&
              counter_tests_run(survey, &judge.tests, err);
    /* The size of a grid and of its scratch memory are known without counters. */
    for (const struct counter_cause *cause = judge.tests.list; ok && cause < judge.tests.list + judge.tests.count;
         cause++)
        survey->out->lacks_counters &=
            counters->advice_count == 0 && (cause->saves.length == 0 || strcmp(cause->id, "small_grid") == 0);
    for (size_t i = counters->advice_count; ok && i > 0; i--)
        judge.first_advice[counters->advice[i - 1].row] = i;
    for (uint32_t first = 0, end = 0; ok && first < profile->config_count; first = end) {
        const uint32_t kernel = kernel_of_launch(profile, first);
        while (end < profile->config_count && kernel_of_launch(profile, end) == kernel)
            end++;
        ok = survey->selection->kernels[kernel].tally.total < steady / SMALLEST_PART ||
             judge_kernel(&judge, kernel, first, end, err);
    }
    counter_tests_free(&judge.tests);
    free(judge.first_advice);
    free(judge.suspicions);
    free(judge.sums);
    text_free(&judge.scratch);
    return ok;
}

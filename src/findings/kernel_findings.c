/* What the names, the order and the shapes of kernels tell without counters. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/efficiency.h"
#include "base/array.h"
#include "findings/survey.h"
#include "host/range_labels.h"

enum {
    FIRST_WITH_TENSOR_CORES = 7, /* a compute capability */
    FEWEST_UNORDERED_KERNELS = 4 /* where their order is unknown, so many different ones are taken for chains */
};

/* The selected dispatches of some kernels. */
struct kernel_set {
    int64_t *alone; /* by kernel */
    int64_t calls, total;
    int64_t by_period[PERIOD_COUNT];
    uint32_t count, largest;
};

static void add_launch(const struct survey *survey, struct kernel_set *set, uint32_t launch)
{
    const struct launch_sums *sums = &survey->launches[launch];
    const uint32_t kernel = kernel_of_launch(survey->profile, launch);
    const int64_t alone = sum_of_periods(sums->alone);
    set->count += set->alone[kernel] == 0 && alone > 0;
    set->alone[kernel] += alone;
    set->largest = set->alone[kernel] > set->alone[set->largest] ? kernel : set->largest;
    for (enum period period = 0; period < PERIOD_COUNT; period++)
        set->by_period[period] += sums->alone[period];
    set->calls += sums->calls;
    set->total += sums->total;
}

static void name_largest(const struct survey *survey, const struct kernel_set *set, struct text *out)
{
    text_add(out, set->count > 1 ? " The largest is " : " It is ");
    add_brief_name(out, survey->profile->kernels[set->largest].short_name);
    text_printf(out, set->count > 1 ? " (%s)." : ".", spell_time(set->alone[set->largest]).text);
}

static int64_t alone_of_kind(const struct survey *survey, enum work_kind kind)
{
    int64_t alone = 0;
    for (uint32_t launch = 0; launch < survey->profile->config_count; launch++)
        alone += survey->kinds[launch] == kind ? sum_of_periods(survey->launches[launch].alone) : 0;
    return alone;
}

static bool add_unfused(struct survey *survey, struct kernel_set *set)
{
    const struct profile *profile = survey->profile;
    const struct chains *chains = &survey->chains;
    for (uint32_t launch = 0; launch < profile->config_count; launch++) {
        if (survey->kinds[launch] == WORK_ELEMENTWISE)
            add_launch(survey, set, launch);
    }
    const bool is_chained =
        (double)set->calls < rule_number(&survey->rules, "unfused", "least_count") ? false
        : profile->is_summary
            ? set->count >= FEWEST_UNORDERED_KERNELS
            : (double)chains->chained >= rule_share(&survey->rules, "unfused", "chained_pct") * (double)set->total;
    const int64_t softmax = MIN(chains->softmax, alone_of_kind(survey, WORK_SOFTMAX));
    const int64_t attention = softmax + MIN(chains->around_softmax, sum_of_periods(set->by_period));
    const int64_t stake = is_chained ? sum_of_periods(set->by_period) + softmax : attention;
    const char *section = attention > stake / 2 ? "unfused attention" : "unfused";
    const enum period period = main_period(set->by_period);
    if (!survey_is_large(survey, section, stake, period))
        return true;
    struct text evidence = {0};
    if (is_chained && set->count > 0) {
        text_printf(&evidence, "%s and copies take %s, of a total of %s.",
                    spell_count(set->calls, "elementwise kernel", NULL).text, spell_time(set->total).text,
                    spell_time(survey->selection->all.tally.total).text);
        name_largest(survey, set, &evidence);
    }
    if (attention > stake / 20)
        text_printf(&evidence,
                    "%sA softmax runs between two matrix products %s, as in unfused attention; with the kernels around "
                    "it that takes %s.",
                    evidence.length > 0 ? " " : "", spell_count(chains->attention_count, "time", NULL).text,
                    spell_time(attention).text);
    struct finding *finding = survey_add(survey, section, stake, period, &evidence);
    for (uint32_t launch = 0; softmax > 0 && launch < profile->config_count; launch++) {
        if (survey->kinds[launch] == WORK_SOFTMAX)
            add_launch(survey, set, launch);
    }
    if (finding && survey->has_default_rules && !survey->selection->filter.values[FILTER_CATEGORIES])
        finding_set(finding, FINDING_FILTERS + FILTER_CATEGORIES,
                    softmax > 0 ? "elementwise,copy,softmax" : "elementwise,copy");
    else if (finding)
        survey_point_at_kernels(survey, finding, set->alone);
    return finding != NULL;
}

/* Where the file names no GPU, cuBLAS's names still tell the generation. */
static bool has_tensor_cores(struct survey *survey, const struct gpu *gpu, const struct peaks *peaks,
                             const char *kernel)
{
    if (profile_is_of_amd(survey->profile) ||
        (gpu->model && rule_matches(&survey->rules, "no_tensor_cores", "gpus_without", gpu->model)))
        return false;
    if (gpu->limits.major != NO_VALUE)
        return gpu->limits.major >= FIRST_WITH_TENSOR_CORES;
    return peaks->flops[MATH_FP16] > 2 * peaks->flops[MATH_FP32] || strstr(kernel, "volta_") ||
           strstr(kernel, "ampere_") || strstr(kernel, "sm80_") || strstr(kernel, "cutlass_80_");
}

/* Leaves those kernels in `set`. */
static bool add_no_tensor_cores(struct survey *survey, struct kernel_set *set, struct error *err)
{
    const struct profile *profile = survey->profile;
    struct finding_rules *rules = &survey->rules;
    struct peaks *peaks = NULL;
    double saved = 0;
    bool ok = true;
    bool is_plain = false;
    for (uint32_t launch = 0, last = NO_SUBJECT; ok && launch < profile->config_count; launch++) {
        const struct group *group = &profile->groups[profile->configs[launch].group];
        const char *name = profile->kernels[group->kernel].name;
        if (survey->kinds[launch] != WORK_PRODUCT && survey->kinds[launch] != WORK_CONVOLUTION)
            continue;
        if (group->kernel != last)
            is_plain = rule_matches(rules, "no_tensor_cores", "match", name) &&
                       !rule_matches(rules, "no_tensor_cores", "unless", name);
        last = group->kernel;
        if (is_plain && !peaks)
            ok = ((peaks = array_new(profile->gpu_count, sizeof *peaks)) || error_no_memory(err)) &&
                 peaks_find(profile, peaks, err);
        if (!ok || !is_plain || !has_tensor_cores(survey, &profile->gpus[group->gpu], &peaks[group->gpu], name))
            continue;
        const double factor = peaks[group->gpu].flops[MATH_FP16] / peaks[group->gpu].flops[MATH_FP32];
        saved += (double)sum_of_periods(survey->launches[launch].alone) *
                 fmax(1 - 1 / (factor > 1 ? factor : rule_number(rules, "no_tensor_cores", "speedup_factor")), 0);
        add_launch(survey, set, launch);
    }
    free(peaks);
    const enum period period = main_period(set->by_period);
    if (!ok || !survey_is_large(survey, "no_tensor_cores", llround(saved), period))
        return ok;
    struct text evidence = {0};
    text_printf(&evidence, "%s of FP32 kernels without tensor cores take %s.",
                spell_count(set->calls, "launch", "launches").text, spell_time(set->total).text);
    name_largest(survey, set, &evidence);
    const bool has_only_fp16 = profile->gpus->limits.major == FIRST_WITH_TENSOR_CORES ||
                               string_starts_with(profile->kernels[set->largest].name, "volta_");
    struct finding *finding = survey_add(survey, has_only_fp16 ? "no_tensor_cores fp16" : "no_tensor_cores",
                                         llround(saved), period, &evidence);
    if (finding)
        survey_point_at_kernels(survey, finding, set->alone);
    return finding || error_no_memory(err);
}

/* The share of each kernel's time in which it runs alone. A product that shares the GPU is slow for that reason. */
static double *list_alone_shares(const struct survey *survey)
{
    const struct profile *profile = survey->profile;
    double *shares = array_new(profile->kernel_count, sizeof *shares);
    for (uint32_t launch = 0; shares && launch < profile->config_count; launch++) {
        const uint32_t kernel = kernel_of_launch(profile, launch);
        shares[kernel] += (double)sum_of_periods(survey->launches[launch].solo) /
                          (double)MAX(survey->selection->kernels[kernel].tally.total, 1);
    }
    return shares;
}

static bool add_slow_products(struct survey *survey, const struct efficiency *efficiency, const double *alone_shares,
                              const struct kernel_set *blamed)
{
    const struct finding_rules *rules = &survey->rules;
    const struct efficiency_row *rows = efficiency->rows.items;
    const struct efficiency_row *worst = NULL;
    double worst_lost = 0;
    double lost = 0;
    int64_t total = 0;
    for (const struct efficiency_row *row = rows; row < rows + efficiency->rows.keys.count; row++) {
        const double share = row->totals.of[TOTAL_AT_ROOF_NS] / row->totals.of[TOTAL_WITH_ROOF_NS];
        if (!row->estimate->is_matrix || blamed->alone[row->kernel] > 0 ||
            !(share < rule_share(rules, "slow_matmul", "slow_pct")) ||
            (double)row->ns < (double)row->instances * 1000 * rule_number(rules, "slow_matmul", "least_us"))
            continue;
        const double own = (double)row->ns * alone_shares[row->kernel] *
                           fmax(1 - share / rule_share(rules, "slow_matmul", "usual_pct"), 0);
        lost += own;
        total += row->ns;
        worst = own > worst_lost ? row : worst;
        worst_lost = fmax(worst_lost, own);
    }
    const enum period period = worst ? survey_period_of_kernel(survey, worst->kernel) : PERIOD_STEADY;
    if (!worst || !survey_is_large(survey, "slow_matmul", llround(lost), period))
        return true;
    struct text evidence = {0};
    text_printf(&evidence, "Products under %.0f%% of their roof take %s. The worst is ",
                rule_number(rules, "slow_matmul", "slow_pct"), spell_time(total).text);
    add_brief_name(&evidence, label_brief(contexts_text(survey->contexts, worst->estimate->name)));
    text_add(&evidence, " of ");
    char *shapes = shapes_brief(contexts_text(survey->contexts, worst->estimate->shapes));
    add_brief_name(&evidence, shapes ? shapes : "");
    free(shapes);
    text_printf(&evidence, ": %s at %.1f%%.", spell_time(worst->ns).text,
                100 * worst->totals.of[TOTAL_AT_ROOF_NS] / worst->totals.of[TOTAL_WITH_ROOF_NS]);
    const struct categories *categories = survey->selection->categories;
    const bool is_attention =
        strcmp(categories->rules->categories[categories->verdicts[worst->kernel].category], "attention") == 0;
    struct finding *finding =
        survey_add(survey, is_attention ? "slow_matmul attention" : "slow_matmul", llround(lost), period, &evidence);
    if (finding)
        finding_set(finding, FINDING_SORT, "headroom");
    return finding != NULL;
}

static bool add_slow_matmul(struct survey *survey, const struct kernel_set *blamed, struct error *err)
{
    if (!survey->contexts)
        return true;
    const struct estimates *estimates =
        profile_derive(survey->profile, &estimates_derivation, survey->request->reading, err);
    struct efficiency efficiency = {0};
    double *alone_shares = estimates ? list_alone_shares(survey) : NULL;
    const bool ok = estimates && (alone_shares || error_no_memory(err)) &&
                    efficiency_compute(estimates, survey->selection, (struct scope){.kind = SCOPE_ALL},
                                       survey->request->progress, &efficiency, err) &&
                    (add_slow_products(survey, &efficiency, alone_shares, blamed) || error_no_memory(err));
    keyed_free(&efficiency.rows);
    free(alone_shares);
    return ok;
}

bool find_kernel_faults(struct survey *survey, struct error *err)
{
    struct kernel_set elementwise = {.alone = array_new(survey->profile->kernel_count, sizeof(int64_t))};
    struct kernel_set plain = {.alone = array_new(survey->profile->kernel_count, sizeof(int64_t))};
    const bool ok = ((elementwise.alone && plain.alone && add_unfused(survey, &elementwise)) || error_no_memory(err)) &&
                    add_no_tensor_cores(survey, &plain, err) && add_slow_matmul(survey, &plain, err);
    free(elementwise.alone);
    free(plain.alone);
    return ok;
}

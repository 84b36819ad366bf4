#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "fuzz/fuzz.h"
#include "metrics/panels.h"
#include "names/name_level.h"
#include "output/export.h"
#include "profile/index_blocks.h"
#include "runs/combine.h"
#include "runs/load.h"
#include "runs/metric_loading.h"
#include "table/comparison.h"

enum { SHARE_OF_VIEWS = 5 };

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: wrong answer: %s\n", file, line, condition);
    abort();
}

const char *fuzz_write(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    insist(file && (size == 0 || fwrite(data, 1, size, file) == size) && fclose(file) == 0);
    return path;
}

char *fuzz_string(const uint8_t *data, size_t size)
{
    char *string = strndup(size > 0 ? (const char *)data : "", size);
    insist(string);
    return string;
}

bool fuzz_outcome(bool ok, const struct error *err)
{
    insist(ok || *err->message);
    return ok;
}

static uint64_t roll(uint64_t *dice, uint64_t selected)
{
    const uint64_t value = *dice % selected;
    *dice /= selected;
    return value;
}

static void check_sums(const struct selection *selection)
{
    int64_t of_kernels = 0;
    int64_t of_categories = 0;
    for (uint32_t i = 0; i < selection->profile->kernel_count; i++)
        of_kernels += selection->kernels[i].elapsed;
    for (uint32_t i = 0; i < selection->categories->rules->category_count; i++) {
        const struct category_sums *category = &selection->category_sums[i];
        insist(category->exposed >= 0 && category->exposed <= category->sums.tally.total);
        of_categories += category->sums.elapsed;
    }
    insist(of_kernels == selection->all.elapsed && of_categories == of_kernels);
    insist(selection->all.elapsed >= 0 && selection->all.elapsed <= selection->all.tally.total);
}

/* The built-in metrics cost more than all the rest, so most inputs get none. */
static bool choose_metrics(const struct profile *profile, struct exercise *how, struct metric_set **out,
                           struct error *err)
{
    const struct metric_context context =
        metric_context_of(profile, (enum normal_unit)roll(&how->dice, NORMAL_UNIT_COUNT));
    if (!how->panels && !how->metrics && roll(&how->dice, 32) == 0)
        return metrics_load(&context, NULL, NULL, out, err);
    struct definitions definitions = {0};
    struct panels panels = {0};
    const char *ini = how->metrics ? how->metrics : profile->system.metric_definitions;
    bool ok = !how->panels || panels_load(&(struct panel_request){how->panels, context.system, NULL}, &panels, err);
    ini = how->panels ? text_string(&panels.ini) : ini;
    ok = ok && (!ini || definitions_replace_metrics(&definitions, "metrics", ini, err)) &&
         metric_set_new(&context, &definitions, out, err);
    definitions_free(&definitions);
    text_free(&panels.ini);
    text_free(&panels.warnings);
    return ok;
}

static bool write_views(const struct selection *selection, const struct metric_set *metrics, uint64_t dice,
                        struct error *err)
{
    static const enum output_format formats[] = {OUTPUT_TEXT, OUTPUT_CSV, OUTPUT_JSON, OUTPUT_HTML};
    const struct selected_run selected[] = {{selection, metrics, " first"}, {selection, metrics, " second"}};
    struct export export = {
        .path = "/dev/null", .format = {.decimals = ALL_DECIMALS}, .filter = &selection->filter, .selected = selected};
    export.output_format = formats[roll(&dice, COUNT_OF(formats))];
    export.run_count = roll(&dice, 8) == 0 ? 2 : 1;
    export.view =
        (struct view){.wall_ns = NO_VALUE, .shows_idle = true, .counters = {.metrics = metrics, .blocks = ALL_BLOCKS}};
    export.view.form = roll(&dice, 2) == 0 ? FORM_TREE : FORM_AS_FITS;
    export.choices.more_columns = roll(&dice, 8) == 0 ? "operator,formula" : NULL;
    const uint64_t chosen = roll(&dice, SHARE_OF_VIEWS);
    bool ok = true;
    for (enum view_kind kind = 0; ok && kind < VIEW_KIND_COUNT; kind++) {
        if (kind % SHARE_OF_VIEWS != chosen && (kind != VIEW_METRICS || metrics->count == 0))
            continue;
        export.view.type = view_types[kind];
        export.view.sort_column = compared_default_sort(view_types[kind], selection->profile, export.run_count);
        struct export_outcome outcome = {0};
        ok = export_write(selection, &export, NULL, &outcome, err);
        text_free(&outcome.notes);
    }
    return ok;
}

bool exercise_profile(const struct profile *profile, struct exercise how)
{
    static const char few_rules[] = "[comm]\nmatch = ccl\n[gemm]\nmatch = mm\n";
    struct error err = {0};
    struct rules *rules = NULL;
    struct categories *categories = NULL;
    struct selection *selection = NULL;
    struct metric_set *metrics = NULL;
    const enum overlap overlap = roll(&how.dice, 2) ? OVERLAP_GPU : OVERLAP_MERGED;
    const bool is_indexed = roll(&how.dice, 2);
    insist(rules_load(fuzz_write("few.ini", few_rules, strlen(few_rules)), &rules, &err));
    bool ok = categories_new(profile, rules, NULL, &categories, &err) &&
              (!is_indexed || overlaps_build(profile, overlap, NULL, &err)) &&
              selection_compute(profile, categories, how.filter ? how.filter : &(struct filter){0}, overlap, NULL,
                                &selection, &err);
    if (ok)
        check_sums(selection);
    ok = ok && choose_metrics(profile, &how, &metrics, &err) && write_views(selection, metrics, how.dice, &err);
    metric_set_free(metrics);
    selection_free(selection);
    categories_free(categories);
    return fuzz_outcome(ok, &err);
}

bool exercise_path(const char *path, const char *workload, uint64_t dice)
{
    /* No input may start a real nsys. */
    const struct load_options options = {.nsys_command = "./no-nsys", .no_cache = true, .workload = workload};
    struct error err = {0};
    struct profile *profile = NULL;
    struct profile *shortened = NULL;
    if (!fuzz_outcome(profile_load(path, &options, &profile, &err), &err))
        return false;
    const int name_level = (int)roll(&dice, 16);
    if (name_level < FULL_NAME_LEVEL)
        fuzz_outcome(
            profile_combine(&(struct part){profile, NO_VALUE, false}, 1, name_level, "", NULL, &shortened, &err), &err);
    exercise_profile(shortened ? shortened : profile, (struct exercise){.dice = dice});
    profile_free(shortened);
    profile_free(profile);
    return true;
}

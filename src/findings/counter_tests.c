#include "findings/counter_tests.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* The result may borrow from the profile, its metrics and the tests. */
static bool evaluate(const struct survey *survey, const struct counter_tests *tests, const char *formula,
                     struct series *out, struct error *err)
{
    struct expression expression = {0};
    *out = NO_SERIES;
    if (!formula)
        return true;
    bool ok = expression_compile(&expression, formula, err);
    struct series *inputs = ok ? array_new(expression.names.count, sizeof *inputs) : NULL;
    ok = ok && (inputs || error_no_memory(err));
    for (uint32_t i = 0; ok && i < expression.names.count; i++) {
        const char *name = interner_key(&expression.names, i);
        inputs[i] = strcmp(name, DURATION_NAME) == 0
                        ? (struct series){tests->durations, survey->profile->counters.row_count, NO_READING, NULL}
                        : metric_input(survey->request->metrics, NULL, name);
    }
    ok = ok && expression_evaluate(&expression, inputs, NULL, out, err);
    free(inputs);
    expression_free(&expression);
    return ok;
}

static bool is_for_this_gpu(const struct metric_set *set, const char *gpus)
{
    const bool is_amd = set->context.vendor == VENDOR_AMD;
    return !gpus || strcmp(gpus, is_amd ? "amd" : "nvidia") == 0 ||
           (is_amd && strcmp(gpus, set->line == LINE_INSTINCT  ? "instinct"
                                   : set->line == LINE_GFX115X ? "gfx115x"
                                                               : "") == 0);
}

static bool is_form_of(const char *section, const char *id)
{
    return strcspn(section, " ") == strcspn(id, " ") && strncmp(section, id, strcspn(id, " ")) == 0;
}

/* A later test replaces an earlier one of the same cause, and a later cause comes before the catch-all. */
static void list_causes(const struct survey *survey, struct counter_tests *out)
{
    const struct finding_rules *rules = &survey->rules;
    for (uint32_t number = 0; number < rules->sections.count; number++) {
        const char *section = interner_key(&rules->sections, number);
        const bool is_test = rule_own_text(rules, section, "when") &&
                             is_for_this_gpu(survey->request->metrics, rule_text(rules, section, "gpus"));
        if (!is_test && !rule_own_text(rules, section, "ncu"))
            continue;
        struct counter_cause *cause = out->list;
        while (cause < out->list + out->count && !is_form_of(section, cause->id))
            cause++;
        if (cause == out->list + out->count) {
            const char *needs = rule_text(rules, section, "needs_estimate");
            if (out->count++ > 0 && strcmp(cause[-1].id, "ncu_advice") == 0) {
                *cause = cause[-1];
                cause--;
            }
            *cause = (struct counter_cause){section,
                                            NULL,
                                            NO_SERIES,
                                            NO_SERIES,
                                            rule_text(rules, section, "ncu") != NULL,
                                            needs && strcmp(needs, "yes") == 0,
                                            false};
        }
        cause->test = is_test ? section : cause->test;
        cause->has_saving = cause->test && rule_text(rules, cause->test, "saves");
    }
}

static void list_durations(const struct survey *survey, double *durations)
{
    const struct profile *profile = survey->profile;
    for (const struct launch_config *config = profile->configs; config < profile->configs + profile->config_count;
         config++) {
        for (uint32_t row = config->first_row; row < config->first_row + config->row_count; row++)
            durations[row] = profile->has_durations ? (double)config->total / (double)config->calls : NO_READING;
    }
}

bool counter_tests_run(const struct survey *survey, struct counter_tests *out, struct error *err)
{
    out->list = array_new(survey->rules.sections.count, sizeof *out->list);
    out->durations = array_new(survey->profile->counters.row_count, sizeof *out->durations);
    if (!out->list || !out->durations)
        return error_no_memory(err);
    list_causes(survey, out);
    list_durations(survey, out->durations);
    bool ok = true;
    for (struct counter_cause *cause = out->list; ok && cause < out->list + out->count; cause++)
        ok = !cause->test ||
             (evaluate(survey, out, rule_text(&survey->rules, cause->test, "when"), &cause->applies, err) &&
              (series_is_missing(&cause->applies) ||
               evaluate(survey, out, rule_text(&survey->rules, cause->test, "saves"), &cause->saves, err)));
    return ok;
}

void counter_tests_free(struct counter_tests *tests)
{
    for (size_t i = 0; i < tests->count; i++) {
        series_free(&tests->list[i].applies);
        series_free(&tests->list[i].saves);
    }
    free(tests->list);
    free(tests->durations);
}

bool counter_test_explain(const struct survey *survey, const struct counter_tests *tests,
                          const struct counter_cause *cause, uint32_t row, struct text *out, struct error *err)
{
    const char *rest = rule_text(&survey->rules, cause->test, "evidence");
    struct text formula = {0};
    bool ok = true;
    while (ok && rest && evidence_next_formula(&rest, out, &formula)) {
        struct series values = NO_SERIES;
        ok = evaluate(survey, tests, text_string(&formula), &values, err);
        const double value = series_at(&values, row);
        text_add(out, isfinite(value)
                          ? number_grouped(number_real(value, fabs(value) < 10 && value != round(value))).text
                          : "?");
        series_free(&values);
    }
    text_free(&formula);
    return ok;
}

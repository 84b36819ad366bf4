#include "metrics/summaries.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define DIVISOR_NAME "$denom"

/* The limit applies after symbols are expanded. A chain of symbols that each use the previous one twice would otherwise
 * fill the memory. */
enum { LONGEST_SUMMARY_BYTES = 1 << 20 };

/* A symbol that is itself a summary has no precomputed values, so its formula is substituted. */
static void expand(const struct metric_set *set, const struct metric *user, const char *formula, struct text *out)
{
    for (const char *dollar = NULL; out->length <= LONGEST_SUMMARY_BYTES && (dollar = strchr(formula, '$'));) {
        char name[64];
        size_t length = 1;
        while (isalnum((unsigned char)dollar[length]) || dollar[length] == '_')
            length++;
        snprintf(name, sizeof name, "%.*s", (int)length, dollar);
        const struct metric *symbol = metric_symbol(set, user, name);
        const char *inner = symbol ? symbol->definition->formulas[KEY_SUMMARY][0] : NULL;
        text_append(out, formula, (size_t)(dollar - formula) + (inner ? 0 : length));
        if (inner) {
            text_add_char(out, '(');
            expand(set, symbol, inner, out);
            text_add_char(out, ')');
        }
        formula = dollar + length;
    }
    text_add(out, formula);
}

static bool is_unknown_variable(const struct metric_set *set, const struct metric *metric, const char *name)
{
    return name[0] == '$' && strcmp(name, NORMAL_UNIT_NAME) != 0 && !string_ends_with(name, MEASURED_PEAK) &&
           !metric_symbol(set, metric, name) && !(set->context.system && *system_text(set->context.system, name + 1));
}

static void complain(struct metric_set *set, const struct metric *metric, const char *subject, const char *problem)
{
    if (!strstr(text_string(&set->warnings), subject))
        text_printf(&set->warnings, "%s%s, so %s %s and any like it are empty\n", subject, problem,
                    metric->id ? metric->id : "", metric->name);
}

/* Per kernel, $denom is 1. Panels write a mean as SUM(X) / SUM($denom), so there it must be a 1 for each dispatch.
 * Outside any reduction, as in SUM(X) / $denom, it must stay a single number. */
static bool needs_row_count(const struct summary *summary, bool *varies)
{
    uint32_t id = 0;
    if (!summary->sums || !interner_find(&summary->formula.names, DIVISOR_NAME, strlen(DIVISOR_NAME), &id) ||
        varies[id])
        return false;
    varies[id] = true;
    return expression_is_scalar(&summary->formula, varies);
}

/* As in rocprof-compute, one missing counter empties the whole formula. */
static bool bind_inputs(struct metric_set *set, const struct metric *metric, struct summary *summary, struct error *err)
{
    const struct interner *names = &summary->formula.names;
    struct series *inputs = array_new(names->count, sizeof *inputs);
    bool *varies = array_new(names->count, sizeof *varies);
    const bool ok = (inputs && varies) || error_no_memory(err);
    bool has_all = ok;
    for (uint32_t id = 0; ok && id < names->count; id++) {
        const char *name = interner_key(names, id);
        inputs[id] = metric_input(set, metric, name);
        varies[id] = inputs[id].length > 0;
        has_all &= !series_is_missing(&inputs[id]) || expression_has(&summary->formula, OP_FIRST, OP_FIRST);
        if (is_unknown_variable(set, metric, name))
            complain(set, metric, name, " is no known variable");
    }
    const bool is_scalar = ok && expression_is_scalar(&summary->formula, varies);
    if (ok && !is_scalar)
        complain(set, metric, "a formula gives a value for each dispatch", " and lacks an AVG, MIN or the like");
    summary->inputs = has_all && is_scalar ? inputs : NULL;
    summary->sums = expression_has(&summary->formula, OP_SUM, OP_SUM);
    summary->counts_rows = summary->inputs && needs_row_count(summary, varies);
    if (!summary->inputs)
        free(inputs);
    free(varies);
    return ok;
}

bool summaries_compile(struct metric_set *set, struct metric *metric, struct error *err)
{
    bool ok = true;
    for (enum statistic statistic = 0; ok && metric->table && statistic < STATISTIC_COUNT; statistic++) {
        char *const *formulas = metric->definition->formulas[KEY_SUMMARY + statistic];
        if (!formulas[0])
            continue;
        metric->summaries =
            metric->summaries ? metric->summaries : array_new(STATISTIC_COUNT, sizeof *metric->summaries);
        if (!metric->summaries)
            return error_no_memory(err);
        for (; ok && *formulas; formulas++) {
            struct text expanded = {0};
            expand(set, metric, *formulas, &expanded);
            if (expanded.failed)
                ok = error_no_memory(err);
            else if (expanded.length > LONGEST_SUMMARY_BYTES)
                ok = error_set(err, "the summary of the metric \"%s\" is over %d MB with its symbols written out",
                               metric->name, LONGEST_SUMMARY_BYTES >> 20);
            else
                ok = expression_compile(&metric->summaries[statistic].formula, text_string(&expanded), err);
            text_free(&expanded);
        }
        ok = ok && bind_inputs(set, metric, &metric->summaries[statistic], err);
    }
    return ok;
}

/* The selection's rows of the columns that a metric uses. Its formulas mostly share them. */
struct gathered {
    const struct sample *sample;
    bool per_launch;
    size_t row_count;
    double *calls;
    struct gathered_column {
        const double *source;
        double *values;
    } * columns;
    size_t count, capacity;
};

static bool gather(struct gathered *gathered, const struct series *input, struct series *out)
{
    *out = series_borrow(input);
    if (input->length == 0)
        return true;
    size_t place = 0;
    while (place < gathered->count && gathered->columns[place].source != input->values)
        place++;
    if (place == gathered->count) {
        double *values = array_new_bulk(gathered->row_count, sizeof *values);
        if (!values || !array_reserve(&gathered->columns, &gathered->capacity, place + 1, sizeof *gathered->columns)) {
            free(values);
            return false;
        }
        for (size_t i = 0, row = 0; i < gathered->sample->count; i++) {
            if (gathered->sample->items[i].calls > 0)
                values[row++] = series_at(input, gathered->sample->items[i].row);
        }
        gathered->columns[gathered->count++] = (struct gathered_column){input->values, values};
    }
    *out = (struct series){gathered->columns[place].values, gathered->row_count, NO_READING, NULL};
    return true;
}

/* Sums that are compared must cover the same dispatches, so a dispatch that lacks an input is left out of all of them.
 * `scratch` has room for two columns. */
static void prepare_sums(const struct summary *summary, const struct gathered *gathered, struct series *inputs,
                         double *scratch, struct reduction *reduction)
{
    const size_t rows = gathered->row_count;
    const bool has_alternatives = expression_has(&summary->formula, OP_FIRST, OP_FIRST);
    double *calls = memcpy(scratch, gathered->calls, rows * sizeof *calls);
    double *divisors = scratch + rows;
    for (uint32_t id = 0; id < summary->formula.names.count; id++) {
        for (size_t row = 0; !has_alternatives && row < inputs[id].length; row++)
            calls[row] = isnan(inputs[id].values[row]) ? 0 : calls[row];
        if (!summary->counts_rows || strcmp(interner_key(&summary->formula.names, id), DIVISOR_NAME) != 0)
            continue;
        for (size_t row = 0; row < rows; row++)
            divisors[row] = inputs[id].rest;
        inputs[id] = (struct series){divisors, rows, NO_READING, NULL};
    }
    double all = 0;
    for (size_t row = 0; gathered->per_launch && row < rows; row++)
        all += calls[row];
    for (size_t row = 0; all > 0 && row < rows; row++)
        calls[row] /= all;
    reduction->calls = calls;
}

static bool evaluate_one(const struct summary *summary, struct gathered *gathered, bool *has_clamped, double *result,
                         struct error *err)
{
    const uint32_t count = summary->formula.names.count;
    struct series *inputs = array_new(count, sizeof *inputs);
    double *scratch = summary->sums ? array_new_bulk(2 * gathered->row_count, sizeof *scratch) : NULL;
    struct reduction reduction = {gathered->calls, false};
    struct series value = NO_SERIES;
    bool ok = inputs && (scratch || !summary->sums);
    for (uint32_t id = 0; ok && id < count; id++)
        ok = gather(gathered, &summary->inputs[id], &inputs[id]);
    if (ok && summary->sums)
        prepare_sums(summary, gathered, inputs, scratch, &reduction);
    ok = (ok || error_no_memory(err)) && expression_evaluate(&summary->formula, inputs, &reduction, &value, err);
    *result = isfinite(value.rest) ? value.rest : NO_READING;
    *has_clamped |= reduction.has_clamped;
    series_free(&value);
    free(scratch);
    free(inputs);
    return ok;
}

bool summaries_evaluate(const struct metric *metric, const struct sample *sample, bool per_launch,
                        struct summary_results *out, struct error *err)
{
    struct gathered gathered = {
        .sample = sample, .per_launch = per_launch, .calls = array_new_bulk(sample->count, sizeof *gathered.calls)};
    bool ok = gathered.calls || error_no_memory(err);
    for (size_t i = 0; ok && i < sample->count; i++) {
        if (sample->items[i].calls > 0)
            gathered.calls[gathered.row_count++] = sample->items[i].calls;
    }
    out->has_clamped = false;
    bool has_any = false;
    for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
        out->statistics[statistic] = NO_READING;
        ok = ok && (!metric->summaries[statistic].inputs || gathered.row_count == 0 ||
                    evaluate_one(&metric->summaries[statistic], &gathered, &out->has_clamped,
                                 &out->statistics[statistic], err));
        has_any |= statistic != STATISTIC_PEAK && !isnan(out->statistics[statistic]);
    }
    out->calls = 0;
    for (size_t row = 0; has_any && row < gathered.row_count; row++)
        out->calls += gathered.count == 0 || !isnan(gathered.columns[0].values[row]) ? gathered.calls[row] : 0;
    out->calls = has_any ? fmax(out->calls, 1) : 0;
    for (size_t i = 0; i < gathered.count; i++)
        free(gathered.columns[i].values);
    free(gathered.columns);
    free(gathered.calls);
    return ok;
}

#include "metrics/explain.h"

#include <string.h>

#include "base/number.h"

enum { MOST_INPUTS = 40 };

struct walk {
    const struct metric_set *set;
    const struct sample *sample; /* NULL to write formulas instead of inputs */
    struct interner seen;
    size_t listed;
    struct text *out;
};

static void write_input(struct walk *walk, const char *name, const struct series *input)
{
    double sum = 0;
    double calls = 0;
    for (size_t i = 0; input->length > 0 && i < walk->sample->count; i++) {
        const struct sample_item *item = &walk->sample->items[i];
        const double value = series_at(input, item->row);
        sum += isnan(value) ? 0 : value * item->calls;
        calls += isnan(value) ? 0 : item->calls;
    }
    const double mean = input->length > 0 ? sum / calls : input->rest;
    if (walk->listed++ < MOST_INPUTS)
        text_printf(walk->out, "%s%s = %s", walk->listed > 1 ? ", " : "", name,
                    isfinite(mean) ? number_real(mean, ALL_DECIMALS).text : "missing");
    else if (walk->listed == MOST_INPUTS + 1)
        text_add(walk->out, ", ...");
}

static void write_definition(const struct definition *definition, struct text *out)
{
    char *const(*formulas)[MAX_ALTERNATIVES + 1] = definition->formulas;
    const char *divisor = formulas[divisor_key(definition)][0];
    const bool divides = divisor && strcmp(divisor, "1") != 0;
    for (size_t i = 0; formulas[KEY_VALUE][i]; i++) {
        const char *formula = formulas[KEY_VALUE][i];
        text_printf(out, divides && strpbrk(formula, "+-") ? "%s(%s)" : "%s%s", i > 0 ? ", or else " : "", formula);
    }
    if (divides)
        text_printf(out, strchr(divisor, ' ') ? " / (%s)" : " / %s", divisor);
    if (definition->has_channels)
        text_add(out, ", added over the channels");
    enum statistic first = 0;
    while (first < STATISTIC_COUNT && !formulas[KEY_SUMMARY + first][0])
        first++;
    if (first < STATISTIC_COUNT)
        text_add(out, formulas[KEY_SUMMARY + first][0]);
}

static void walk_metric(struct walk *walk, const struct metric *metric);

static void walk_name(struct walk *walk, const struct metric *metric, const char *name)
{
    const uint32_t known = walk->seen.count;
    uint32_t id = 0;
    if (!interner_add(&walk->seen, name, strlen(name), &id) || id < known || string_starts_with(name, "option."))
        return;
    const struct metric *symbol = metric_symbol(walk->set, metric, name);
    const bool is_constant = symbol && symbol->values.length == 0 && !isnan(symbol->values.rest);
    /* Raw timestamps mean nothing to a reader, so $T is shown as the duration and not expanded. */
    const bool is_leaf = !symbol || is_constant || strcmp(name, "$T") == 0;
    if (is_leaf && walk->sample) {
        const struct series input = metric_input(walk->set, metric, name);
        write_input(walk, name, &input);
    } else if (symbol && !is_constant && !walk->sample) {
        text_printf(walk->out, "%s %s = ", walk->listed++ > 0 ? ";" : ", where", name);
        write_definition(symbol->definition, walk->out);
    }
    if (!is_leaf)
        walk_metric(walk, symbol);
}

static void walk_metric(struct walk *walk, const struct metric *metric)
{
    for (enum formula_key key = 0; key < FORMULA_KEY_COUNT; key++) {
        for (char *const *formula = metric->definition->formulas[key]; key != KEY_PEAK && key != KEY_WEIGHT && *formula;
             formula++) {
            struct expression expression = {0};
            struct error ignored; /* the set has compiled it before */
            char *filled = metric_fill(walk->set, metric, *formula);
            if (filled)
                expression_compile(&expression, filled, &ignored);
            for (uint32_t id = 0; id < expression.names.count; id++)
                walk_name(walk, metric, interner_key(&expression.names, id));
            free(filled);
            expression_free(&expression);
        }
    }
}

void explain_formula(const struct metric_set *set, const struct metric *metric, struct text *out)
{
    struct walk walk = {.set = set, .out = out};
    write_definition(metric->definition, out);
    walk_metric(&walk, metric);
    interner_free(&walk.seen);
}

void explain_inputs(const struct metric_set *set, const struct metric *metric, const struct sample *sample,
                    struct text *out)
{
    struct walk walk = {.set = set, .sample = sample, .out = out};
    walk_metric(&walk, metric);
    interner_free(&walk.seen);
}

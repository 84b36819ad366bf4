#include "metrics/metric_set.h"

#include <string.h>

#include "profile/name_parts.h"

static struct series series_of_name(const struct metric_set *set, const char *name)
{
    for (size_t i = set->count - 1; name[0] == '$' && i-- > 0;) {
        if (set->list[i].definition->kind == DEFINE_SYMBOL && strcmp(set->list[i].name, name + 1) == 0)
            return series_borrow(&set->list[i].values);
    }
    return set->profile ? series_of_counter(&set->profile->counters, counters_find(&set->profile->counters, name))
                        : NO_SERIES;
}

static bool compile(char *const *alternatives, size_t most, const char *word, struct expression *expression,
                    struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < most && alternatives[i]; i++) {
        char *filled = fill_placeholders(alternatives[i], word);
        ok = filled ? expression_compile(expression, filled, err) : error_no_memory(err);
        free(filled);
    }
    return ok;
}

/* Returns a new array like the expression's names. */
static struct series *find_inputs(const struct metric_set *set, const struct expression *expression)
{
    struct series *inputs = array_new(expression->names.count, sizeof *inputs);
    for (uint32_t id = 0; inputs && id < expression->names.count; id++)
        inputs[id] = series_of_name(set, interner_key(&expression->names, id));
    return inputs;
}

static bool evaluate(const struct metric_set *set, char *const *alternatives, size_t most, const char *word,
                     struct series *result, struct error *err)
{
    struct expression expression = {0};
    struct series *inputs = NULL;
    const bool ok = compile(alternatives, most, word, &expression, err) &&
                    ((inputs = find_inputs(set, &expression)) || error_no_memory(err)) &&
                    expression_evaluate(&expression, inputs, result, err);
    free(inputs);
    expression_free(&expression);
    return ok;
}

static bool evaluate_value(const struct metric_set *set, struct metric *metric, const char *word, struct error *err)
{
    struct expression *formula = &metric->formula;
    if (!compile(metric->definition->formulas[KEY_VALUE], MAX_ALTERNATIVES, word, formula, err))
        return false;
    metric->inputs = find_inputs(set, formula);
    if (!metric->inputs)
        return error_no_memory(err);
    const bool uses_duration =
        metric->table && set->profile && set->profile->has_durations &&
        interner_find(&formula->names, DURATION_NAME, strlen(DURATION_NAME), &metric->duration_input);
    if (uses_duration)
        metric->inputs[metric->duration_input] = (struct series){.rest = 1};
    const bool ok = expression_evaluate(formula, metric->inputs, &metric->values, err);
    if (!uses_duration) {
        free(metric->inputs);
        metric->inputs = NULL;
    }
    const char *plain = expression_plain_name(formula);
    const uint32_t column = plain && set->profile ? counters_find(&set->profile->counters, plain) : NO_COUNTER;
    const struct counter *counter = column != NO_COUNTER ? &set->profile->counters.columns[column] : NULL;
    metric->is_text = counter && counter->is_text && metric->values.values == counter->values;
    if (plain && plain[0] != '$' && !(counter && counter->is_internal))
        metric->id = strdup(plain);
    return ok;
}

static void free_metric(struct metric *metric)
{
    free(metric->name);
    free(metric->id);
    free(metric->inputs);
    for (size_t i = 0; i < MAX_WORDS; i++)
        free(metric->words[i]);
    series_free(&metric->values);
    series_free(&metric->peaks);
    for (size_t i = 0; i < MAX_ALTERNATIVES; i++)
        series_free(&metric->weights[i]);
    expression_free(&metric->formula);
}

/* The last one added takes the place of an earlier one of its name and table. Symbols stay, since formulas borrow them.
 */
static void replace_namesake(struct metric_set *set)
{
    const struct metric *last = &set->list[set->count - 1];
    for (struct metric *earlier = set->list; last->definition->kind != DEFINE_SYMBOL && earlier < last; earlier++) {
        if (earlier->definition->kind == last->definition->kind && earlier->table == last->table &&
            strcmp(earlier->name, last->name) == 0) {
            free_metric(earlier);
            *earlier = set->list[--set->count];
            return;
        }
    }
}

static bool split_words(struct metric *metric, struct error *err)
{
    const char *at = metric->definition->texts[KEY_WORDS];
    for (size_t i = 0; at && *at && i < MAX_WORDS; i++, at += strspn(at, ", ")) {
        const size_t length = strcspn(at, ",");
        metric->words[i] = string_printf(MOSTLY "%.*s", (int)length, at);
        if (!metric->words[i])
            return error_no_memory(err);
        at += length;
    }
    return true;
}

/* `word` fills the placeholders. */
static bool add_metric(struct metric_set *set, const struct definition *definition, const char *word, struct error *err)
{
    if (!array_reserve(&set->list, &set->capacity, set->count + 1, sizeof *set->list))
        return error_no_memory(err);
    struct metric *metric = &set->list[set->count++];
    *metric = (struct metric){
        .definition = definition,
        .table = definition->kind == DEFINE_METRIC ? &set->definitions.list[definition->table] : NULL,
        .name = fill_placeholders(definition->name, word ? word : "*"),
    };
    word = word ? word : "X";
    bool ok = (metric->name || error_no_memory(err)) && split_words(metric, err) &&
              evaluate_value(set, metric, word, err) &&
              evaluate(set, definition->formulas[KEY_PEAK], MAX_ALTERNATIVES, word, &metric->peaks, err);
    for (size_t i = 0; ok && i < MAX_ALTERNATIVES; i++)
        ok = evaluate(set, definition->formulas[KEY_WEIGHT] + i, 1, word, &metric->weights[i], err);
    if (ok)
        replace_namesake(set);
    return ok;
}

static bool add_each(struct metric_set *set, const struct definition *definition, const uint32_t *by_name,
                     struct error *err)
{
    static const char word_bytes[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const struct counters *counters = &set->profile->counters;
    const char *pattern = definition->texts[KEY_EACH];
    const size_t before = (size_t)(strstr(pattern, PLACEHOLDER) - pattern);
    const char *after = pattern + before + strlen(PLACEHOLDER);
    bool ok = true;
    for (uint32_t i = 0; ok && i < counters->names.count; i++) {
        const char *name = counters_name(counters, by_name[i]);
        if (strncmp(name, pattern, before) != 0 || strlen(name) <= before + strlen(after) ||
            !string_ends_with(name, after))
            continue;
        char *word = strndup(name + before, strlen(name) - before - strlen(after));
        ok = word ? word[strspn(word, word_bytes)] || add_metric(set, definition, word, err) : error_no_memory(err);
        free(word);
    }
    return ok;
}

bool metric_set_new(const struct profile *profile, struct definitions *definitions, struct metric_set **out,
                    struct error *err)
{
    struct metric_set *set = malloc(sizeof *set);
    if (!set) {
        definitions_free(definitions);
        return error_no_memory(err);
    }
    *set = (struct metric_set){.profile = profile, .definitions = *definitions};
    *definitions = (struct definitions){0};
    uint32_t *by_name = profile ? interner_sorted(&profile->counters.names) : NULL;
    bool ok = by_name || !profile || error_no_memory(err);
    for (size_t i = 0; ok && i < set->definitions.count; i++) {
        const struct definition *definition = &set->definitions.list[i];
        if (definition->kind != DEFINE_TABLE)
            ok = definition->texts[KEY_EACH] && profile ? add_each(set, definition, by_name, err)
                                                        : add_metric(set, definition, NULL, err);
    }
    free(by_name);
    if (ok)
        *out = set;
    else
        metric_set_free(set);
    return ok;
}

void metric_set_free(struct metric_set *set)
{
    if (!set)
        return;
    for (size_t i = 0; i < set->count; i++)
        free_metric(&set->list[i]);
    free(set->list);
    definitions_free(&set->definitions);
    free(set);
}

void write_ncu_command(const char *sections, const struct kernel *kernel, struct text *out)
{
    text_add(out, "ncu");
    for (const char *at = sections + strspn(sections, " "); *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        text_printf(out, " --section %.*s", (int)length, at);
        at += length;
    }
    /* ncu matches the bare function name. */
    struct name_parts parts = {0};
    if (name_parts_parse(kernel->name, &parts)) {
        char *function = strndup(parts.function.text, parts.function.length);
        text_add(out, " -k ");
        text_add_shell_word(out, function ? function : "");
        text_add(out, " -c 10");
        free(function);
    }
    free(parts.words);
    text_add(out, " -o report PROGRAM");
}

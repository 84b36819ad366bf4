#include "metrics/metric_set.h"

#include <stdio.h>
#include <string.h>

#include "base/list.h"
#include "base/number.h"
#include "base/text.h"
#include "metrics/summaries.h"
#include "profile/amd_specs.h"

const char *normal_unit_name(enum normal_unit unit)
{
    static const char *const names[NORMAL_UNIT_COUNT] = {"per_kernel", "per_wave", "per_cycle", "per_second"};
    return names[unit];
}

struct metric_context metric_context_of(const struct profile *profile, enum normal_unit normal_unit)
{
    return (struct metric_context){profile, &profile->system, profile_is_of_amd(profile) ? VENDOR_AMD : VENDOR_NVIDIA,
                                   normal_unit};
}

bool metric_has_id(const struct metric *metric, const char *id, size_t length)
{
    const char *own = metric->is_plain_counter ? NULL : metric->id;
    return own && strncmp(own, id, length) == 0 && (own[length] == '\0' || own[length] == '.');
}

bool metric_is_among(const struct metric *metric, const char *ids)
{
    for (struct list_item id = {.text = ids}; list_next(&id, ",");) {
        if (metric_has_id(metric, id.text, id.length))
            return true;
    }
    return false;
}

/* 0 if it is unknown. */
static uint32_t count_channels(const struct metric_set *set)
{
    enum { MOST_CHANNELS = 1024 };
    const double count = set->context.system ? system_number(set->context.system, "total_l2_chan") : NO_READING;
    return count >= 1 && count <= MOST_CHANNELS ? (uint32_t)count : 0;
}

char *metric_fill(const struct metric_set *set, const struct metric *metric, const char *formula)
{
    if (!metric->definition->has_channels)
        return fill_placeholders(formula, metric->word ? metric->word : metric_is_of_channel(metric) ? "0" : "X");
    struct text sum = {0};
    text_add(&sum, count_channels(set) > 0 ? "0" : "None");
    for (uint32_t channel = 0; channel < count_channels(set); channel++) {
        char *term = fill_placeholders(formula, number_scaled(channel, 0, 0).text);
        text_printf(&sum, " + (%s)", term ? term : "");
        sum.failed |= !term;
        free(term);
    }
    return text_take(&sum);
}

static bool compile(const struct metric_set *set, const struct metric *metric, char *const *alternatives, size_t most,
                    struct expression *expression, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < most && alternatives[i]; i++) {
        char *filled = metric_fill(set, metric, alternatives[i]);
        ok = filled ? expression_compile(expression, filled, err) : error_no_memory(err);
        free(filled);
    }
    return ok;
}

/* Returns a new array, indexed like the expression's names. */
static struct series *find_inputs(const struct metric_set *set, const struct metric *metric,
                                  const struct expression *expression)
{
    struct series *inputs = array_new(expression->names.count, sizeof *inputs);
    for (uint32_t id = 0; inputs && id < expression->names.count; id++)
        inputs[id] = metric_input(set, metric, interner_key(&expression->names, id));
    return inputs;
}

static bool evaluate(const struct metric_set *set, const struct metric *metric, char *const *alternatives, size_t most,
                     struct series *result, struct error *err)
{
    *result = NO_SERIES;
    if (!alternatives[0])
        return true;
    struct expression expression = {0};
    struct series *inputs = NULL;
    const bool ok = compile(set, metric, alternatives, most, &expression, err) &&
                    ((inputs = find_inputs(set, metric, &expression)) || error_no_memory(err)) &&
                    expression_evaluate(&expression, inputs, NULL, result, err);
    free(inputs);
    expression_free(&expression);
    return ok;
}

static bool evaluate_value(const struct metric_set *set, struct metric *metric, struct error *err)
{
    struct expression *formula = &metric->formula;
    if (!compile(set, metric, metric->definition->formulas[KEY_VALUE], MAX_ALTERNATIVES, formula, err))
        return false;
    metric->inputs = find_inputs(set, metric, formula);
    if (!metric->inputs)
        return error_no_memory(err);
    const bool uses_duration =
        metric->table && set->context.profile && set->context.profile->has_durations &&
        interner_find(&formula->names, DURATION_NAME, strlen(DURATION_NAME), &metric->duration_input);
    if (uses_duration)
        metric->inputs[metric->duration_input] = (struct series){.rest = 1};
    const bool ok = expression_evaluate(formula, metric->inputs, NULL, &metric->values, err);
    if (!uses_duration) {
        free(metric->inputs);
        metric->inputs = NULL;
    }
    const char *plain = expression_plain_name(formula);
    const uint32_t column =
        plain && set->context.profile ? counters_find(&set->context.profile->counters, plain) : NO_COUNTER;
    const struct counter *counter = column != NO_COUNTER ? &set->context.profile->counters.columns[column] : NULL;
    metric->is_text = counter && counter->is_text && metric->values.values == counter->values;
    metric->is_plain_counter = set->context.vendor != VENDOR_AMD && !metric->id && plain && plain[0] != '$' &&
                               !(counter && counter->is_internal);
    if (metric->is_plain_counter)
        metric->id = string_copy(plain);
    return ok;
}

static void free_metric(struct metric *metric)
{
    free(metric->name);
    free(metric->id);
    free(metric->word);
    free(metric->inputs);
    for (size_t i = 0; i < MAX_WORDS; i++)
        free(metric->words[i]);
    for (size_t i = 0; metric->summaries && i < STATISTIC_COUNT; i++) {
        expression_free(&metric->summaries[i].formula);
        free(metric->summaries[i].inputs);
    }
    free(metric->summaries);
    free(metric->unit);
    series_free(&metric->divisors);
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
    for (struct metric *earlier = set->list;
         last->definition->kind != DEFINE_SYMBOL && !last->summaries && !metric_is_of_channel(last) && earlier < last;
         earlier++) {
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

/* An id has one number, or one for each architecture and perhaps a last one for gfx940 and gfx941. A channel's metric
 * has the channel's. False if this architecture lacks the metric. */
static bool choose_id(const struct metric_set *set, const struct definition *definition, const char *word, char *id,
                      size_t room)
{
    const struct definition *table =
        definition->kind == DEFINE_METRIC ? &set->definitions.list[definition->table] : NULL;
    const char *own = !table ? NULL : table->has_channels ? (word ? word : "*") : definition->texts[KEY_ID];
    const int64_t gfx = set->context.system ? amd_system_gfx(set->context.system) : GFX_UNKNOWN;
    *id = '\0';
    if (!own || (amd_family_of(gfx) == FAMILY_UNKNOWN && strchr(own, '/')))
        return true;
    size_t count = 0;
    for (struct list_item item = {.text = own}; list_next(&item, "/");)
        count++;
    const bool has_own_number = gfx >= GFX_FIRST_MI300 && gfx < GFX_LAST_MI300 && count > FAMILY_UNKNOWN;
    for (size_t earlier = has_own_number ? FAMILY_UNKNOWN : amd_family_of(gfx); earlier > 0 && strchr(own, '/');
         earlier--)
        own = strchr(own, '/') + 1;
    const char *stem = table->texts[KEY_ID] ? table->texts[KEY_ID] : "";
    snprintf(id, room, "%s%s%.*s", stem, *stem ? "." : "", (int)strcspn(own, "/"), own);
    return *own != '-';
}

static char *spell_unit(const struct metric_set *set, const char *unit)
{
    const char *place = unit ? strstr(unit, NORMAL_UNIT_NAME) : NULL;
    if (!place)
        return string_copy(unit ? unit : "");
    return string_printf("%.*sper %s%s", (int)(place - unit), unit,
                         normal_unit_name(set->context.normal_unit) + strlen("per_"), place + strlen(NORMAL_UNIT_NAME));
}

static bool evaluate_divisor(const struct metric_set *set, struct metric *metric, struct error *err)
{
    const struct definition *definition = metric->definition;
    char *const *formulas = definition->formulas[divisor_key(definition)];
    metric->is_ratio = formulas[0] != NULL;
    return !metric->is_ratio || series_is_missing(&metric->values) ||
           evaluate(set, metric, formulas, MAX_ALTERNATIVES, &metric->divisors, err);
}

/* `word` fills the placeholders. */
static bool add_metric(struct metric_set *set, const struct definition *definition, const char *word, struct error *err)
{
    char id[64];
    if (!choose_id(set, definition, word, id, sizeof id))
        return true;
    if (!array_reserve(&set->list, &set->capacity, set->count + 1, sizeof *set->list))
        return error_no_memory(err);
    struct metric *metric = &set->list[set->count++];
    *metric = (struct metric){
        .definition = definition,
        .table = definition->kind == DEFINE_METRIC ? &set->definitions.list[definition->table] : NULL,
        .name = fill_placeholders(definition->name, word ? word : "*"),
        .id = *id ? string_copy(id) : NULL,
        .word = word ? string_copy(word) : NULL,
        .unit = spell_unit(set, definition->texts[KEY_UNIT]),
        .divisors = NO_SERIES,
    };
    metric->block = metric->table && definition->block == BLOCK_COUNT ? metric->table->block : definition->block;
    metric->channel = word && metric_is_of_channel(metric) ? (uint32_t)strtoul(word, NULL, 10) : 0;
    bool ok = ((metric->name && metric->unit && (metric->word || !word)) || error_no_memory(err)) &&
              split_words(metric, err) && evaluate_value(set, metric, err) && evaluate_divisor(set, metric, err) &&
              summaries_compile(set, metric, err) &&
              evaluate(set, metric, definition->formulas[KEY_PEAK], MAX_ALTERNATIVES, &metric->peaks, err);
    for (size_t i = 0; ok && i < MAX_ALTERNATIVES; i++)
        ok = evaluate(set, metric, definition->formulas[KEY_WEIGHT] + i, 1, &metric->weights[i], err);
    if (ok && definition->kind == DEFINE_SYMBOL) {
        if (!array_reserve(&set->symbols, &set->symbol_capacity, set->symbol_count + 1, sizeof *set->symbols))
            return error_no_memory(err);
        set->symbols[set->symbol_count++] = (uint32_t)set->count - 1;
    }
    if (ok)
        replace_namesake(set);
    return ok;
}

static bool add_channels(struct metric_set *set, const struct definition *definition, struct error *err)
{
    bool ok = count_channels(set) > 0 || set->context.profile || add_metric(set, definition, NULL, err);
    for (uint32_t channel = 0; ok && channel < count_channels(set); channel++)
        ok = add_metric(set, definition, number_scaled(channel, 0, 0).text, err);
    return ok;
}

static bool add_each(struct metric_set *set, const struct definition *definition, const uint32_t *by_name,
                     struct error *err)
{
    static const char word_bytes[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const struct counters *counters = &set->context.profile->counters;
    const char *pattern = definition->texts[KEY_EACH];
    const size_t before = (size_t)(strstr(pattern, PLACEHOLDER) - pattern);
    const char *after = pattern + before + strlen(PLACEHOLDER);
    bool ok = true;
    for (uint32_t i = 0; ok && i < counters->names.count; i++) {
        const char *name = counters_name(counters, by_name[i]);
        if (strncmp(name, pattern, before) != 0 || strlen(name) <= before + strlen(after) ||
            !string_ends_with(name, after))
            continue;
        char *word = string_copy_part(name + before, strlen(name) - before - strlen(after));
        ok = word ? word[strspn(word, word_bytes)] || add_metric(set, definition, word, err) : error_no_memory(err);
        free(word);
    }
    return ok;
}

/* Many of AMD's files name no GPU. RDNA then shows by its 128 scalar registers, which the tools report of every kernel.
 */
static bool seems_rdna(const struct profile *profile)
{
    bool has_any = false;
    for (const struct launch_config *launch = profile->configs; launch < profile->configs + profile->config_count;
         launch++) {
        if (launch->shape.scalar_registers > 0 && launch->shape.scalar_registers != RDNA_SGPRS)
            return false;
        has_any |= launch->shape.scalar_registers == RDNA_SGPRS;
    }
    return has_any;
}

static enum gpu_line line_of(const struct metric_context *context)
{
    if (context->vendor != VENDOR_AMD)
        return LINE_ANY;
    const int64_t gfx = context->system ? amd_system_gfx(context->system) : GFX_UNKNOWN;
    const bool is_rdna = gfx == GFX_UNKNOWN ? context->profile && seems_rdna(context->profile) : gfx >= GFX_FIRST_RDNA;
    return !is_rdna ? LINE_INSTINCT : amd_is_gfx115x(gfx) ? LINE_GFX115X : LINE_RDNA;
}

static bool applies(const struct metric_set *set, const struct definition *definition)
{
    return definition->kind != DEFINE_TABLE && !definition->is_replaced &&
           (definition->vendor == ANY_VENDOR || definition->vendor == set->context.vendor) &&
           (definition->line == LINE_ANY || definition->line == set->line ||
            (definition->line == LINE_RDNA && set->line == LINE_GFX115X));
}

bool metric_set_new(const struct metric_context *context, struct definitions *definitions, struct metric_set **out,
                    struct error *err)
{
    const struct profile *profile = context->profile;
    struct metric_set *set = malloc(sizeof *set);
    if (!set) {
        definitions_free(definitions);
        return error_no_memory(err);
    }
    *set = (struct metric_set){.context = *context, .line = line_of(context), .definitions = *definitions};
    *definitions = (struct definitions){0};
    uint32_t *by_name = profile ? interner_sorted(&profile->counters.names) : NULL;
    bool ok = by_name || !profile || error_no_memory(err);
    for (size_t i = 0; ok && i < set->definitions.count; i++) {
        const struct definition *definition = &set->definitions.list[i];
        if (!applies(set, definition))
            continue;
        if (definition->kind == DEFINE_METRIC && set->definitions.list[definition->table].has_channels)
            ok = add_channels(set, definition, err);
        else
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
    free(set->symbols);
    definitions_free(&set->definitions);
    free(set->config_dir);
    text_free(&set->warnings);
    free(set);
}

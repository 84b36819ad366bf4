#include "metrics/definitions.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "config/ini_file.h"
#include "format/csv_number.h"
#include "metrics/expression.h"

#define FOLDER "rules/metrics"
#define NO_TABLE SIZE_MAX

static const char *const block_names[BLOCK_COUNT] = {"compute",     "memory",    "roofline", "occupancy",
                                                     "instruction", "scheduler", "branch"};
static const char *const kind_names[] = {"table", "metric", "symbol", "work", "traffic", "flow"};
static const char *const text_keys[TEXT_KEY_COUNT] = {"unit", "help",  "pane",  "words", "each",  "collect",
                                                      "id",   "level", "panel", "alias", "column"};
static const char *const formula_keys[KEY_SUMMARY] = {"value",           "peak",       "weight", "per",
                                                      "per_unless_zero", "per_or_zero"};
static const char *const combinations[] = {[COMBINE_MEAN] = "mean", [COMBINE_SUM] = "sum", [COMBINE_SAME] = "same"};
static const char *const source_names[SOURCE_COUNT] = {"counters", "shapes", "samples"};
static const char *const line_names[LINE_COUNT] = {"any", "instinct", "rdna", "gfx115x"};

const char *block_name(enum metric_block block)
{
    return block_names[block];
}

bool block_find(const char *name, enum metric_block *block)
{
    *block = (enum metric_block)string_index(block_names, BLOCK_COUNT, name);
    return *block < BLOCK_COUNT;
}

char *fill_placeholders(const char *text, const char *word)
{
    struct text filled = {0};
    for (const char *place = NULL; (place = strstr(text, PLACEHOLDER)); text = place + strlen(PLACEHOLDER)) {
        text_append(&filled, text, (size_t)(place - text));
        text_add(&filled, word);
    }
    text_add(&filled, text);
    return text_take(&filled);
}

enum formula_key divisor_key(const struct definition *definition)
{
    enum formula_key key = KEY_PER_OR_ZERO;
    while (key > KEY_PER && (!definition->formulas[key][0] || definition->formulas[KEY_PER][0]))
        key--;
    return key;
}

struct loader {
    struct definitions *out;
    size_t table; /* the last one in this file */
    enum vendor vendor;
};

static bool open_definition(struct loader *loader, const char *section, struct error *err)
{
    struct definitions *out = loader->out;
    const size_t length = strcspn(section, " \t");
    char *word = string_copy_part(section, length);
    const size_t kind = word ? string_index(kind_names, COUNT_OF(kind_names), word) : 0;
    free(word);
    if (kind == COUNT_OF(kind_names) || !section[length])
        return error_set(
            err, "a section is [table NAME], [metric NAME], [symbol NAME], [work NAME], [traffic NAME] or [flow NAME]");
    if (kind == DEFINE_METRIC && loader->table == NO_TABLE)
        return error_set(err, "a metric needs a [table NAME] with its block above it");
    if (!array_reserve(&out->list, &out->capacity, out->count + 1, sizeof *out->list))
        return error_no_memory(err);
    loader->table = kind == DEFINE_TABLE ? out->count : loader->table;
    struct definition *definition = &out->list[out->count++];
    *definition = (struct definition){.kind = (enum definition_kind)kind,
                                      .name = string_copy(section + length + strspn(section + length, " \t")),
                                      .vendor = loader->vendor,
                                      .line = kind == DEFINE_METRIC ? out->list[loader->table].line : LINE_ANY,
                                      .table = loader->table,
                                      .block = BLOCK_COUNT};
    return definition->name || error_no_memory(err);
}

/* A symbol comes before its uses, so none can depend on itself. */
static bool check_symbols(const struct definitions *definitions, const struct expression *expression, struct error *err)
{
    for (uint32_t id = 0; id < expression->names.count; id++) {
        const char *name = interner_key(&expression->names, id);
        bool is_known = name[0] != '$';
        for (size_t i = 0; i + 1 < definitions->count; i++)
            is_known |= definitions->list[i].kind == DEFINE_SYMBOL && strcmp(definitions->list[i].name, name + 1) == 0;
        if (!is_known)
            return error_set(err, "%s is not defined above", name);
    }
    return true;
}

/* A formula that is one number may have a decimal comma, unless that could group thousands. */
static bool respell_constant(const char **text, struct number_text *storage, struct error *err)
{
    const struct csv plain = {0};
    double value = 0;
    if (!strchr(*text, ',') || (*text)[strspn(*text, "-0123456789,")])
        return true;
    if (csv_parse_real(&plain, *text, &value) == CSV_NUMBER_AMBIGUOUS)
        return error_set(err, CSV_AMBIGUOUS, "the formula", *text);
    *text = csv_respell(&plain, *text, storage);
    return true;
}

static bool add_formula(const struct definitions *definitions, char **alternatives, bool is_summary, const char *text,
                        struct error *err)
{
    size_t count = 0;
    while (alternatives[count])
        count++;
    if (count == MAX_ALTERNATIVES)
        return error_set(err, "a formula has at most %d alternatives", MAX_ALTERNATIVES);
    struct number_text constant;
    if (!respell_constant(&text, &constant, err))
        return false;
    alternatives[count] = string_copy(text);
    if (definitions->are_built_in)
        return alternatives[count] || error_no_memory(err);
    struct expression trial = {0};
    char *filled = fill_placeholders(text, strstr(text, "[" PLACEHOLDER "]") ? "0" : "x");
    const bool ok = ((filled && alternatives[count]) || error_no_memory(err)) &&
                    expression_compile(&trial, filled, err) &&
                    (is_summary || (check_symbols(definitions, &trial, err) &&
                                    (!expression_has(&trial, OP_AVG, OP_QUANTILE) ||
                                     error_set(err, "only a `summary` can reduce many dispatches to one number"))));
    expression_free(&trial);
    free(filled);
    return ok;
}

/* NULL if that kind of definition has no such key. */
static bool *flag_of(struct definition *definition, const char *key)
{
    enum { TABLE = 1 << DEFINE_TABLE };
    const struct {
        const char *key;
        unsigned kinds;
        bool *flag;
    } flags[] = {
        {"ranked", TABLE, &definition->is_ranked},
        {"quartiles", TABLE, &definition->has_quartiles},
        {"rounded", TABLE, &definition->is_rounded},
        {"channels", TABLE | 1 << DEFINE_SYMBOL, &definition->has_channels},
        {"unlisted", TABLE | 1 << DEFINE_WORK, &definition->is_unlisted},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i].kinds >> definition->kind & 1 && strcmp(flags[i].key, key) == 0)
            return flags[i].flag;
    }
    return NULL;
}

static bool set_choice(struct definition *definition, const struct ini_entry *entry, struct error *err)
{
    const bool is_table = definition->kind == DEFINE_TABLE;
    if (strcmp(entry->key, "name") == 0) {
        free(definition->name);
        definition->name = string_copy(entry->value);
        return definition->name || error_no_memory(err);
    }
    if (strcmp(entry->key, "block") == 0 && definition->kind <= DEFINE_METRIC)
        return block_find(entry->value, &definition->block) || error_set(err, "there is no block \"%s\"", entry->value);
    if (strcmp(entry->key, "gpus") == 0) {
        definition->line = (enum gpu_line)string_index(line_names, LINE_COUNT, entry->value);
        return definition->line < LINE_COUNT || error_set(err, "gpus is any, instinct, rdna or gfx115x");
    }
    bool *flag = flag_of(definition, entry->key);
    if (flag)
        return ini_entry_flag(entry, flag, err);
    if (is_table && strcmp(entry->key, "source") == 0) {
        definition->source = (enum metric_source)string_index(source_names, SOURCE_COUNT, entry->value);
        return definition->source < SOURCE_COUNT || error_set(err, "source is counters, shapes or samples");
    }
    if (strcmp(entry->key, "combine") != 0)
        return error_set(err, "a %s has no key \"%s\"", kind_names[definition->kind], entry->key);
    definition->combination = (enum combination)string_index(combinations, COUNT_OF(combinations), entry->value);
    return definition->combination < COUNT_OF(combinations) || error_set(err, "combine is mean, sum or same");
}

/* Maps one of AMD's block numbers to one of our seven blocks. */
static enum metric_block block_of_id(const char *id)
{
    const long number = strtol(id, NULL, 10);
    if (number == 3 || (number >= 12 && number <= 18) || number == 30)
        return BLOCK_MEMORY;
    if (number == 5 || number == 6)
        return BLOCK_SCHEDULER;
    return number == 4    ? BLOCK_ROOFLINE
           : number == 7  ? BLOCK_OCCUPANCY
           : number == 10 ? BLOCK_INSTRUCTION
                          : BLOCK_COMPUTE;
}

static bool take_entry(void *context, const struct ini_entry *entry, struct error *err)
{
    struct loader *loader = context;
    if ((entry->opens_section || !*entry->section) && !open_definition(loader, entry->section, err))
        return false;
    struct definition *definition = &loader->out->list[loader->out->count - 1];
    if (definition->kind == DEFINE_METRIC && loader->out->list[definition->table].block == BLOCK_COUNT)
        return error_set(err, "the table above needs a `block`");
    const size_t plain = string_index(formula_keys, KEY_SUMMARY, entry->key);
    const size_t formula = plain < KEY_SUMMARY ? plain : KEY_SUMMARY + statistic_of_key(entry->key);
    const size_t text = string_index(text_keys, TEXT_KEY_COUNT, entry->key);
    if (formula < FORMULA_KEY_COUNT)
        return add_formula(loader->out, definition->formulas[formula], formula >= KEY_SUMMARY, entry->value, err);
    if (text == TEXT_KEY_COUNT)
        return set_choice(definition, entry, err);
    if (text == KEY_EACH && !strstr(entry->value, PLACEHOLDER))
        return error_set(err, "`each` is a counter's name with " PLACEHOLDER " for the part that varies");
    if (text == KEY_ID && definition->kind == DEFINE_TABLE && definition->block == BLOCK_COUNT)
        definition->block = block_of_id(entry->value);
    free(definition->texts[text]);
    definition->texts[text] = string_copy(entry->value);
    return definition->texts[text] || error_no_memory(err);
}

struct file_choice {
    struct definitions *out;
    struct definitions_use use;
};

static bool load_file(void *context, const char *name, const struct resource *file, struct error *err)
{
    /* AMD's other files have nothing that a trace could fill. */
    static const char *const for_traces[] = {"amd-0-symbols", "amd-1-overview", "amd-2-waves", "amd-5-roofline"};
    const struct file_choice *choice = context;
    struct loader loader = {choice->out, NO_TABLE,
                            string_starts_with(name, "amd-")      ? VENDOR_AMD
                            : string_starts_with(name, "nvidia-") ? VENDOR_NVIDIA
                                                                  : ANY_VENDOR};
    if (loader.vendor != ANY_VENDOR && choice->use.vendor != ANY_VENDOR && loader.vendor != choice->use.vendor)
        return true;
    if (loader.vendor == VENDOR_AMD && choice->use.is_trace &&
        string_index(for_traces, COUNT_OF(for_traces), name) == COUNT_OF(for_traces))
        return true;
    loader.out->are_built_in &= file->built_in;
    return ini_file_parse(file, take_entry, &loader, err);
}

bool definitions_load(struct definitions *definitions, struct definitions_use use, struct error *err)
{
    *definitions = (struct definitions){.are_built_in = true};
    /* All of ours come first, so that a user's file can use their symbols whatever it is called. */
    struct file_choice choice = {definitions, resource_has_users_files(FOLDER) ? FOR_ANY_USE : use};
    const bool ok = resource_each(FOLDER, BUILT_IN_FIRST, load_file, &choice, err);
    definitions->are_built_in = false;
    return ok;
}

bool definitions_check(struct error *err)
{
    struct definitions definitions = {0};
    const bool ok = !resource_has_users_files(FOLDER) || definitions_load(&definitions, FOR_ANY_USE, err);
    definitions_free(&definitions);
    return ok;
}

/* A panel's metric that is also built in keeps the built-in one's block and pane. */
static bool inherit_place(const struct definitions *definitions, size_t built_in_count, struct definition *metric)
{
    for (const struct definition *ours = definitions->list; ours < definitions->list + built_in_count; ours++) {
        if (ours->kind != DEFINE_METRIC || ours->vendor != VENDOR_AMD || strcmp(ours->name, metric->name) != 0 ||
            strcmp(definitions->list[ours->table].name, definitions->list[metric->table].name) != 0)
            continue;
        metric->block = ours->block != BLOCK_COUNT ? ours->block : definitions->list[ours->table].block;
        metric->texts[KEY_PANE] = ours->texts[KEY_PANE] ? string_copy(ours->texts[KEY_PANE]) : NULL;
        return metric->texts[KEY_PANE] || !ours->texts[KEY_PANE];
    }
    return true;
}

bool definitions_replace_metrics(struct definitions *definitions, const char *origin, const char *ini,
                                 struct error *err)
{
    const size_t known = definitions->count;
    for (size_t i = 0; i < known; i++)
        definitions->list[i].is_replaced = definitions->list[i].kind <= DEFINE_METRIC;
    struct resource file = {string_copy(origin), string_copy(ini), false};
    struct loader loader = {definitions, NO_TABLE, ANY_VENDOR};
    bool ok =
        ((file.origin && file.content) || error_no_memory(err)) && ini_file_parse(&file, take_entry, &loader, err);
    for (size_t i = known; ok && i < definitions->count; i++)
        ok = definitions->list[i].kind != DEFINE_METRIC || inherit_place(definitions, known, &definitions->list[i]) ||
             error_no_memory(err);
    resource_free(&file);
    return ok;
}

void definitions_free(struct definitions *definitions)
{
    for (size_t i = 0; i < definitions->count; i++) {
        struct definition *definition = &definitions->list[i];
        free(definition->name);
        for (size_t key = 0; key < TEXT_KEY_COUNT; key++)
            free(definition->texts[key]);
        for (size_t key = 0; key < FORMULA_KEY_COUNT; key++) {
            for (size_t k = 0; k < MAX_ALTERNATIVES; k++)
                free(definition->formulas[key][k]);
        }
    }
    free(definitions->list);
    *definitions = (struct definitions){0};
}

#include "metrics/panel_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/number.h"
#include "config/ini_file.h"
#include "format/csv.h"
#include "format/csv_number.h"
#include "metrics/definitions.h"
#include "metrics/expression.h"
#include "metrics/metric_set.h"

#define RANGE_KEY "placeholder_range"

enum { MOST_CHANNELS = 4096, MOST_CSV_CELLS = 5000 };

static const yaml_node_t *node_at(const struct panel *panel, int index)
{
    return yaml_document_get_node(panel->document, index);
}

const char *panel_text(const yaml_node_t *node)
{
    if (!node || node->type != YAML_SCALAR_NODE)
        return "";
    const char *text = (const char *)node->data.scalar.value;
    return node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0)
               ? ""
               : text;
}

static size_t pair_count(const yaml_node_t *map)
{
    return map && map->type == YAML_MAPPING_NODE ? (size_t)(map->data.mapping.pairs.top - map->data.mapping.pairs.start)
                                                 : 0;
}

static const char *key_at(const struct panel *panel, const yaml_node_t *map, size_t place)
{
    return panel_text(node_at(panel, map->data.mapping.pairs.start[place].key));
}

static const yaml_node_t *value_at(const struct panel *panel, const yaml_node_t *map, size_t place)
{
    return node_at(panel, map->data.mapping.pairs.start[place].value);
}

const yaml_node_t *panel_member(const struct panel *panel, const yaml_node_t *map, const char *key)
{
    for (size_t i = pair_count(map); i-- > 0;) {
        if (strcmp(key_at(panel, map, i), key) == 0)
            return value_at(panel, map, i);
    }
    for (size_t i = pair_count(map); i-- > 0;) {
        if (strcasecmp(key_at(panel, map, i), key) == 0)
            return value_at(panel, map, i);
    }
    return NULL;
}

bool panel_error(const struct panel *panel, const yaml_node_t *node, struct error *err, const char *problem)
{
    return error_set(err, "%s:%zu: %s", panel->path, node ? node->start_mark.line + 1 : 1, problem);
}

static bool open_table(const struct panel *panel, const yaml_node_t *table, struct error *err)
{
    int64_t id = 0;
    if (!number_parse_integer(panel_text(panel_member(panel, table, "id")), &id) || id < 0)
        return panel_error(panel, table, err, "a table needs an id, such as 2501");
    const char *title = panel_text(panel_member(panel, table, "title"));
    struct text *ini = &panel->out->ini;
    text_printf(ini, "[table panel]\nid = %lld.%lld\n", (long long)id / 100, (long long)id % 100);
    ini_file_add_entry(ini, "name", *title ? title : panel->title);
    ini_file_add_entry(ini, "panel", panel->title);
    return true;
}

/* One row of a table, or one channel of a template. */
struct row {
    const yaml_node_t *header, *entries;
    const char *name;
    const char *placeholder, *channel; /* NULL unless it is a template */
    size_t number;
    bool is_box; /* a box plot: its one formula gives a value for each dispatch */
};

static void add_filled(struct text *out, const char *text, const struct row *row)
{
    for (const char *place = NULL; row->placeholder && (place = strstr(text, row->placeholder));
         text = place + strlen(row->placeholder)) {
        text_append(out, text, (size_t)(place - text));
        text_add(out, row->channel);
    }
    text_add(out, text);
}

/* Entries go with the header's columns by position. The header's first column is the name. */
static const yaml_node_t *cell_at(const struct panel *panel, const struct row *row, size_t column)
{
    for (size_t i = 0; i < pair_count(row->entries); i++) {
        const char *key = key_at(panel, row->entries, i);
        if (strcasecmp(key, "coll_level") != 0 && strcasecmp(key, "alias") != 0 && --column == 0)
            return value_at(panel, row->entries, i);
    }
    return NULL;
}

static const char *title_at(const struct panel *panel, const struct row *row, size_t column)
{
    return panel_text(value_at(panel, row->header, column));
}

/* Formula columns that have no matching field in a reading. */
static bool is_other_figure(const char *title)
{
    static const char *const titles[] = {"Count", "Pct", "Percent", "Expression", "Channel"};
    return string_index(titles, COUNT_OF(titles), title) < COUNT_OF(titles) || string_starts_with(title, "L2");
}

/* The units that are scaled or drawn in their own way, as the built-in metrics spell them. */
static const char *known_unit(const char *unit)
{
    static const char *const units[][2] = {{"ns", "ns"}, {"Percent", "%"}, {"Bytes/s", "byte/s"}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasecmp(unit, units[i][0]) == 0)
            return units[i][1];
    }
    return unit;
}

/* `(Req + $normUnit)` becomes `Req $normUnit`. */
static void add_unit(struct text *ini, const char *unit)
{
    const char *place = strstr(unit, NORMAL_UNIT_NAME);
    char plain[128];
    int length = place ? (int)(place - unit) : 0;
    while (length > 0 && strchr(" +\n", unit[length - 1]))
        length--;
    const int start = (int)MIN(strspn(unit, "( "), (size_t)length);
    snprintf(plain, sizeof plain, "%.*s " NORMAL_UNIT_NAME, length - start, unit + start);
    ini_file_add_entry(ini, "unit", place ? plain : known_unit(unit));
}

static void open_metric(const struct panel *panel, const struct row *row, const char *column)
{
    struct text *ini = &panel->out->ini;
    struct text words = {0};
    add_filled(&words, row->name, row);
    text_printf(&words, "%s%s", column ? ": " : "", column ? column : "");
    text_printf(ini, "[metric panel]\nid = %zu\n", row->number);
    ini_file_add_entry(ini, "name", text_string(&words));
    const char *level = panel_text(panel_member(panel, row->entries, "coll_level"));
    if (*level)
        ini_file_add_entry(ini, "level", level);

    const yaml_node_t *description = panel_member(panel, panel->descriptions, row->name);
    text_truncate(&words, 0);
    text_add(&words, panel_text(pair_count(description) > 0 ? panel_member(panel, description, "plain") : description));
    for (size_t i = 1; i < pair_count(row->header); i++) {
        const char *title = title_at(panel, row, i);
        const char *text = panel_text(cell_at(panel, row, i));
        if (strcasecmp(title, "Unit") == 0 || strcasecmp(title, "Units") == 0)
            add_unit(ini, text);
        else if (*text && statistic_of_title(title) == STATISTIC_COUNT && !is_other_figure(title))
            text_printf(&words, "%s%s: %s", words.length > 0 ? " " : "", title, text);
    }
    ini_file_add_entry(ini, "help", text_string(&words));
    ini->failed |= words.failed;
    text_free(&words);
}

static void add_box(struct text *ini, const char *formula)
{
    static const char *const forms[STATISTIC_COUNT][2] = {
        [STATISTIC_VALUE] = {"AVG(", ")"},     [STATISTIC_MIN] = {"MIN(", ")"},
        [STATISTIC_MAX] = {"MAX(", ")"},       [STATISTIC_Q1] = {"QUANTILE(", ", 0.25)"},
        [STATISTIC_MEDIAN] = {"MEDIAN(", ")"}, [STATISTIC_Q3] = {"QUANTILE(", ", 0.75)"},
    };
    for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
        struct text whole = {0};
        if (!forms[statistic][0])
            continue;
        text_printf(&whole, "%s%s%s", forms[statistic][0], formula, forms[statistic][1]);
        ini_file_add_entry(ini, summary_key(statistic), text_string(&whole));
        text_free(&whole);
    }
}

/* rocprof-compute shows a bare 0 as empty. */
static bool is_no_formula(const char *text)
{
    return !*text || strcmp(text, "0") == 0;
}

static const char *formula_of(const struct panel *panel, const struct row *row, enum statistic statistic)
{
    for (size_t i = 1; i < pair_count(row->header); i++) {
        if (statistic_of_title(title_at(panel, row, i)) == statistic)
            return panel_text(cell_at(panel, row, i));
    }
    return "";
}

/* In place of a formula, the percentage of the peak may say only whether it is wanted. */
static void spell_formula(const struct panel *panel, const struct row *row, const char *cell, enum statistic statistic,
                          struct text *out)
{
    if (statistic != STATISTIC_PCT || (strcasecmp(cell, "true") != 0 && strcasecmp(cell, "false") != 0)) {
        add_filled(out, cell, row);
        return;
    }
    const char *value = formula_of(panel, row, STATISTIC_VALUE);
    const char *peak = formula_of(panel, row, STATISTIC_PEAK);
    if (strcasecmp(cell, "false") == 0 || is_no_formula(value) || is_no_formula(peak)) {
        text_add(out, "None");
        return;
    }
    text_add(out, "100 * (");
    add_filled(out, value, row);
    text_add(out, ") / (");
    add_filled(out, peak, row);
    text_add(out, ")");
}

static bool add_formula(const struct panel *panel, const struct row *row, size_t column, enum statistic statistic,
                        struct error *err)
{
    const yaml_node_t *cell = cell_at(panel, row, column);
    struct text formula = {0};
    struct expression trial = {0};
    struct text written = {0};
    spell_formula(panel, row, panel_text(cell), statistic, &written);
    const bool is_empty = is_no_formula(text_string(&written));
    const bool ok = is_empty || (collectables_expand(&panel->collectables, text_string(&written), &formula, err) &&
                                 expression_compile(&trial, text_string(&formula), err));
    if (!ok)
        error_prefix(err, "%s:%zu: %s of \"%s\": ", panel->path, cell->start_mark.line + 1,
                     title_at(panel, row, column), row->name);
    if (!ok && panel->is_lenient && (!row->channel || strcmp(row->channel, "0") == 0))
        text_printf(&panel->out->warnings, "%s\n", err->message);
    if (ok && !is_empty && row->is_box)
        add_box(&panel->out->ini, text_string(&formula));
    else if (ok && !is_empty)
        ini_file_add_entry(&panel->out->ini, summary_key(statistic), text_string(&formula));
    expression_free(&trial);
    text_free(&written);
    text_free(&formula);
    return ok || panel->is_lenient;
}

/* The columns that match a reading's fields form one metric. Each other column becomes a metric of its own. */
static bool add_row(const struct panel *panel, const struct row *row, struct error *err)
{
    const size_t column_count = pair_count(row->header);
    size_t known = 0;
    size_t others = 0;
    bool has_value = false;
    for (size_t i = 1; i < column_count; i++) {
        known += statistic_of_title(title_at(panel, row, i)) < STATISTIC_COUNT;
        has_value |= statistic_of_title(title_at(panel, row, i)) == STATISTIC_VALUE;
        others += is_other_figure(title_at(panel, row, i));
    }
    const bool other_is_value = others == 1 && !has_value;
    if (known > 0 || others == 0 || other_is_value)
        open_metric(panel, row, NULL);
    bool ok = true;
    for (size_t i = 1; ok && i < column_count; i++) {
        const enum statistic statistic = other_is_value && is_other_figure(title_at(panel, row, i))
                                             ? STATISTIC_VALUE
                                             : statistic_of_title(title_at(panel, row, i));
        ok = statistic == STATISTIC_COUNT || add_formula(panel, row, i, statistic, err);
    }
    for (size_t i = 1; ok && !other_is_value && i < column_count; i++) {
        if (!is_other_figure(title_at(panel, row, i)))
            continue;
        open_metric(panel, row, title_at(panel, row, i));
        ok = add_formula(panel, row, i, STATISTIC_VALUE, err);
    }
    return ok;
}

static bool count_channels(const struct panel *panel, const yaml_node_t *limit, int64_t *count, struct error *err)
{
    const char *text = panel_text(limit);
    const double fact = text[0] == '$' ? system_number(panel->request->system, text + 1) : NO_READING;
    *count = fact >= 0 && fact <= MOST_CHANNELS ? (int64_t)fact : 0;
    return text[0] == '$' || (number_parse_integer(text, count) && *count >= 0 && *count <= MOST_CHANNELS) ||
           panel_error(panel, limit, err, RANGE_KEY " takes $total_l2_chan or a number up to 4096");
}

bool panel_add_metric_table(const struct panel *panel, const yaml_node_t *table, struct error *err)
{
    const yaml_node_t *metrics = panel_member(panel, table, "metric");
    const yaml_node_t *range = panel_member(panel, metrics, RANGE_KEY);
    struct row row = {.header = panel_member(panel, table, "header"),
                      .is_box = strcasecmp(panel_text(panel_member(panel, table, "cli_style")), "simple_box") == 0};
    int64_t channels = 0;
    if (pair_count(row.header) == 0)
        return panel_error(panel, table, err, "a metric_table needs a header");
    if (metrics && metrics->type == YAML_SEQUENCE_NODE)
        return panel_error(panel, metrics, err, "`metric` is a map from names to formulas, not a list");
    bool ok = open_table(panel, table, err) &&
              (pair_count(range) == 0 || count_channels(panel, value_at(panel, range, 0), &channels, err));
    for (size_t i = 0; ok && i < pair_count(metrics); i++) {
        row.name = key_at(panel, metrics, i);
        row.entries = value_at(panel, metrics, i);
        row.placeholder = pair_count(range) > 0 && *key_at(panel, range, 0) && strstr(row.name, key_at(panel, range, 0))
                              ? key_at(panel, range, 0)
                              : NULL;
        for (int64_t channel = 0; ok && row.entries != range && channel < (row.placeholder ? channels : 1);
             channel++, row.number++) {
            const struct number_text spelled = number_scaled(channel, 0, 0);
            row.channel = row.placeholder ? spelled.text : NULL;
            ok = add_row(panel, &row, err);
            row.channel = NULL;
        }
    }
    return ok;
}

static bool add_csv_cells(const struct panel *panel, struct csv *csv, struct error *err)
{
    struct text titles = {0};
    struct text *ini = &panel->out->ini;
    const char after_first_title = csv->source->data[strcspn(csv->source->data, ",;\t\r\n")];
    csv->separator = after_first_title == ';' || after_first_title == '\t' ? after_first_title : ',';
    bool ok = csv_next_record(csv, err);
    csv_take_heading(csv);
    const size_t count = ok ? csv->field_count : 0;
    for (size_t i = 0; i < count; i++)
        text_append(&titles, csv->fields[i], strlen(csv->fields[i]) + 1);
    size_t cells = 0;
    for (size_t number = 0;
         ok && !titles.failed && (ok = csv_next_record(csv, err)) && csv->field_count > 0 && cells < MOST_CSV_CELLS;
         number++) {
        const char *title = titles.data;
        for (size_t i = 0; i < count; i++, title += strlen(title) + 1) {
            double value = 0;
            if (csv_parse_real(csv, csv_field(csv, i), &value) != CSV_NUMBER_OK)
                continue;
            char name[256];
            snprintf(name, sizeof name, "%s: %s", csv->fields[0], title);
            text_printf(ini, "[metric panel]\nid = %zu\nsummary = %s\n", number, number_real(value, ALL_DECIMALS).text);
            ini_file_add_entry(ini, "name", name);
            cells++;
        }
    }
    if (ok && csv->field_count > 0)
        text_printf(&panel->out->warnings, "%s: only the first %d numbers of %s are shown\n", panel->path,
                    MOST_CSV_CELLS, csv->source->path);
    text_free(&titles);
    return ok;
}

bool panel_add_csv_table(const struct panel *panel, const yaml_node_t *table, struct error *err)
{
    /* These are the views of kernels, dispatches and the system, which follow the filters. */
    static const char *const views[] = {"pmc_kernel_top.csv", "pmc_dispatch_info.csv", "sysinfo.csv"};
    const char *source = panel_text(panel_member(panel, table, "source"));
    if (string_index(views, COUNT_OF(views), source) < COUNT_OF(views) || !panel->request->workload)
        return true;
    if (!open_table(panel, table, err))
        return false;
    struct csv csv = {0};
    struct error problem = {.message = "its name has a slash"};
    char *path = string_printf("%s/%s", panel->request->workload, source);
    if (!path || strchr(source, '/') || !source_open(path, NULL, &csv.source, &problem) ||
        !add_csv_cells(panel, &csv, &problem))
        text_printf(&panel->out->warnings, "%s: left out the table of %s: %s\n", panel->path, source, problem.message);
    source_free(csv.source);
    csv_free(&csv);
    free(path);
    return true;
}

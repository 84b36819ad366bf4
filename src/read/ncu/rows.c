#include "read/ncu/rows.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "format/csv_number.h"
#include "profile/counter_names.h"
#include "read/ncu/spelling.h"

static const char *const titles[FIELD_COUNT] = {
    "Function Name",
    "Demangled Name",
    "Kernel Name",
    "Original Demangled Name",
    "ID",
    "Process ID",
    "Stream",
    "Block Size",
    "Grid Size",
    "Device",
    "Device Name",
    "CC",
    "Invocations",
    "Body Item Label",
    "Metric Name",
    "Metric Unit",
    "Metric Value",
    "Average",
    "Minimum",
    "Maximum",
    "Rule Name",
    "Rule Description",
    "Estimated Speedup",
    "Estimated Speedup Type",
};

const char *ncu_field_title(enum field which)
{
    return titles[which];
}

static size_t filled_width(const struct parser *parser)
{
    return csv_filled_width(&(struct csv){.fields = parser->fields, .field_count = parser->field_count});
}

static int64_t integer_field(const struct parser *parser, enum field which)
{
    const double value = ncu_parse_number(field(parser, which), parser->resaved, 0);
    return value >= 0 && value < LARGEST_WHOLE ? (int64_t)value : NO_VALUE;
}

static struct target target_for(struct parser *parser, const char *name, const char *unit_text)
{
    struct counters *counters = &parser->launches.counters;
    const struct ncu_unit unit = ncu_parse_unit(unit_text ? unit_text : "");
    const struct target target = {counters_column(counters, name), unit.exponent};
    if (unit_text)
        counters_set_unit(counters, target.column, unit.base);
    return target;
}

/* A title is a field's, or a counter's with perhaps its unit in brackets. Changes `title`. */
static void read_title(struct parser *parser, size_t place, char *title)
{
    char *unit = string_ends_with(title, "]") ? strstr(title, " [") : NULL;
    if (unit) {
        title[strlen(title) - 1] = '\0';
        *unit = '\0';
        unit += 2;
    }
    /* A counter's name starts with its unit of hardware, which is in lower case unless someone changed the header. */
    const char *bars = strstr(title, "__");
    const bool is_recased = bars && isupper((unsigned char)*title) && !memchr(title, '.', (size_t)(bars - title));
    for (char *c = title; is_recased && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    const bool is_counter = strchr(title, '_') && !strchr(title, ' ') && !ncu_names_a_list(title);
    parser->targets[place] = is_counter ? target_for(parser, title, unit) : (struct target){NO_COUNTER, 0};
    for (enum field which = 0; !is_counter && which < FIELD_COUNT; which++) {
        if (!has(parser, which) && strcasecmp(titles[which], title) == 0)
            parser->places[which] = place;
    }
}

bool ncu_rows_take_header(struct parser *parser, struct error *err)
{
    free(parser->targets);
    parser->targets = array_new(parser->field_count, sizeof *parser->targets);
    if (!parser->targets)
        return error_no_memory(err);
    parser->title_count = MAX(filled_width(parser), MIN(parser->field_count, 1));
    for (enum field which = 0; which < FIELD_COUNT; which++)
        parser->places[which] = NO_FIELD;
    for (size_t place = 0; place < parser->field_count; place++)
        read_title(parser, place, parser->fields[place]);
    interner_free(&parser->identities);
    parser->first_launch = parser->launches.count;

    /* ncu quotes every field. Its GUI does not, and calls a kernel a function. */
    const bool is_ncus_own = parser->csv.separator == ',' &&
                             (parser->is_quoted || !has(parser, FIELD_KERNEL) || has(parser, FIELD_FUNCTION));
    parser->resaved = is_ncus_own ? NULL : &parser->csv;
    const bool is_summary = !has(parser, FIELD_ID);
    const bool has_name = has(parser, FIELD_KERNEL) || has(parser, FIELD_FUNCTION) || has(parser, FIELD_DEMANGLED);
    if (!has_name ||
        (is_summary && !(has(parser, FIELD_METRIC) && has(parser, FIELD_AVERAGE) && has(parser, FIELD_INVOCATIONS))))
        return error_set(
            err,
            "this layout of ncu's cannot be read reliably; write the CSV without --print-summary, or open the report");
    if (parser->launches.count > 0 && is_summary != (parser->launches.list[0].invocations != NO_VALUE))
        return error_set(err, "a summary and single launches are mixed in it; put them in separate files");
    return !has(parser, FIELD_METRIC) || is_summary || has(parser, FIELD_VALUE) ||
           error_set(err, "the header lacks Metric Value; write the CSV again");
}

/* "3760 (48; 48)" has instances that are not kept, but "5346432 (IMAD: 1572480; S2R: 5)" is the instruction mix. */
static void store_opcodes(struct parser *parser, uint32_t row, const char *text)
{
    for (const char *at = strchr(text, '('); at && strchr(at, ':'); at = strchr(at + 1, ';')) {
        at += strspn(at, "(; ");
        const char *colon = at + strcspn(at, ":");
        char *name = string_printf(COUNTER_OPCODES ".%.*s", (int)(colon - at), at);
        char *count = *colon ? string_copy_part(colon + 1, strcspn(colon + 1, ";)")) : NULL;
        if (name && count)
            counters_set(&parser->launches.counters, counters_internal_column(&parser->launches.counters, name), row,
                         ncu_parse_number(string_trim(count), parser->resaved, 0));
        free(name);
        free(count);
    }
}

/* Kilobytes with two decimals are exact only to 10 bytes, and one byte too many can cost a block of occupancy. Shared
 * memory is nearly always a multiple of 16, and at most one multiple fits. */
static double snap_shared_memory(double bytes)
{
    const double snapped = round(bytes / 16) * 16;
    return fmod(bytes, 10) == 0 && fabs(snapped - bytes) <= 5 ? snapped : bytes;
}

static void store(struct parser *parser, struct target target, uint32_t row, const char *text)
{
    struct counters *counters = &parser->launches.counters;
    if (target.column == NO_COUNTER || csv_is_missing(text))
        return;
    double value = ncu_parse_number(text, parser->resaved, target.exponent);
    if (isnan(value) && parser->resaved && !*parser->ambiguity.message && isdigit((unsigned char)*text) &&
        csv_decimal_mark_of(parser->resaved, text, false) == '?')
        error_write(&parser->ambiguity, CSV_AMBIGUOUS, counters_name(counters, target.column), text);
    if (target.exponent == 3 && string_starts_with(counters_name(counters, target.column), "launch__shared_mem"))
        value = snap_shared_memory(value);
    if (isnan(value))
        counters_set_text(counters, target.column, row, text);
    else
        counters_set(counters, target.column, row, value);
    if (string_ends_with(text, ")") && strcmp(counters_name(counters, target.column), COUNTER_OPCODES) == 0)
        store_opcodes(parser, row, text);
}

static bool add_launch(struct parser *parser, struct error *err)
{
    enum field name = FIELD_ORIGINAL;
    while (name > FIELD_FUNCTION && (!*field(parser, name) || string_ends_with(field(parser, name), "..")))
        name--;
    struct ncu_launch *launch = ncu_launches_add(&parser->launches, field(parser, name), !has(parser, FIELD_ID));
    if (!launch)
        return error_no_memory(err);
    launch->id = integer_field(parser, FIELD_ID);
    launch->process = integer_field(parser, FIELD_PROCESS);
    launch->device = integer_field(parser, FIELD_DEVICE);
    launch->stream = integer_field(parser, FIELD_STREAM);
    launch->grid = ncu_parse_extent(field(parser, FIELD_GRID));
    launch->block = ncu_parse_extent(field(parser, FIELD_BLOCK));
    launch->invocations = has(parser, FIELD_ID) ? NO_VALUE : integer_field(parser, FIELD_INVOCATIONS);

    struct counters *counters = &parser->launches.counters;
    int64_t tenths = 0;
    if (csv_parse_number(&parser->csv, field(parser, FIELD_CAPABILITY), 1, &tenths) == CSV_NUMBER_OK) {
        counters_supply(counters, COUNTER_MAJOR, launch->row, floor((double)tenths / 10));
        counters_supply(counters, COUNTER_MINOR, launch->row, (double)(tenths % 10));
    }
    if (*field(parser, FIELD_DEVICE_NAME))
        counters_set_text(counters, counters_column(counters, COUNTER_DEVICE_NAME), launch->row,
                          field(parser, FIELD_DEVICE_NAME));
    return has(parser, FIELD_ID) || launch->invocations > 0 ||
           error_set(err, "Invocations is not a count; write the CSV again");
}

static bool find_row(struct parser *parser, uint32_t *row, struct error *err)
{
    const char *const identity[] = {field(parser, FIELD_ID),         field(parser, FIELD_PROCESS),
                                    field(parser, FIELD_KERNEL),     field(parser, FIELD_GRID),
                                    field(parser, FIELD_BLOCK),      field(parser, FIELD_DEVICE),
                                    field(parser, FIELD_INVOCATIONS)};
    /* A launch is known by its id and process. A summary has no ids, and needs the rest. */
    const size_t count = has(parser, FIELD_ID) ? 2 : COUNT_OF(identity);
    const uint32_t known = parser->identities.count;
    uint32_t id = 0;
    if (!interner_add_strings(&parser->identities, identity, count, &parser->key, &id))
        return error_no_memory(err);
    if (id == known && !add_launch(parser, err))
        return false;
    *row = parser->launches.list[parser->first_launch + id].row;
    return true;
}

static bool read_labelled_value(struct parser *parser, uint32_t row, struct error *err)
{
    const char *const spelling[] = {field(parser, FIELD_METRIC), field(parser, FIELD_CHART), field(parser, FIELD_UNIT)};
    const uint32_t known = parser->labels.count;
    uint32_t id = 0;
    if (!array_reserve(&parser->label_targets, &parser->label_capacity, (size_t)known + 1,
                       sizeof *parser->label_targets) ||
        !interner_add_strings(&parser->labels, spelling, COUNT_OF(spelling), &parser->key, &id))
        return error_no_memory(err);
    if (id == known) {
        const struct ncu_unit unit = ncu_parse_unit(field(parser, FIELD_UNIT));
        ncu_counter_name(field(parser, FIELD_METRIC), field(parser, FIELD_CHART), &unit, &parser->name);
        parser->label_targets[id] = target_for(parser, text_string(&parser->name), field(parser, FIELD_UNIT));
    }
    if (has(parser, FIELD_ID))
        store(parser, parser->label_targets[id], row, field(parser, FIELD_VALUE));
    for (uint32_t i = 0; !has(parser, FIELD_ID) && i <= FIELD_MAXIMUM - FIELD_AVERAGE; i++)
        store(parser, parser->label_targets[id], row + i, field(parser, FIELD_AVERAGE + i));
    return true;
}

/* A percentage with any number of decimals, so a mark in it is a decimal one. */
static struct speedup speedup_of(const struct parser *parser)
{
    const char *type = field(parser, FIELD_SPEEDUP_TYPE);
    struct speedup speedup = {strcasecmp(type, "global") == 0  ? SPEEDUP_GLOBAL
                              : strcasecmp(type, "local") == 0 ? SPEEDUP_LOCAL
                                                               : SPEEDUP_UNKNOWN,
                              NO_READING};
    csv_parse_real(&(struct csv){.separator = ';'}, field(parser, FIELD_SPEEDUP), &speedup.pct);
    return speedup;
}

bool ncu_rows_take_row(struct parser *parser, struct error *err)
{
    const bool is_labelled = has(parser, FIELD_METRIC);
    /* On a details page, the rows of metrics stop before the columns of rules. */
    const size_t needed = is_labelled && has(parser, FIELD_ID) ? parser->places[FIELD_VALUE] + 1 : parser->title_count;
    const size_t width = filled_width(parser);
    const bool lacks_id = is_labelled && has(parser, FIELD_ID) && !isdigit((unsigned char)*field(parser, FIELD_ID));
    if (parser->field_count < needed || parser->csv.ending == CSV_INSIDE_QUOTES || width > parser->title_count + 1 ||
        lacks_id) {
        parser->incomplete += csv_record_lines(&parser->csv);
        return true;
    }
    const bool is_units = !is_labelled && !*field(parser, FIELD_ID);
    uint32_t row = 0;
    if (!is_units && !find_row(parser, &row, err))
        return false;
    for (size_t place = 0; !is_labelled && place < parser->title_count; place++) {
        struct target *target = &parser->targets[place];
        if (is_units && target->column != NO_COUNTER) {
            const struct ncu_unit unit = ncu_parse_unit(parser->fields[place]);
            target->exponent = unit.exponent;
            counters_set_unit(&parser->launches.counters, target->column, unit.base);
        } else if (!is_units) {
            store(parser, *target, row, parser->fields[place]);
        }
    }
    if (*field(parser, FIELD_ADVICE))
        ncu_launches_add_advice(&parser->launches, row, field(parser, FIELD_RULE), field(parser, FIELD_ADVICE),
                                speedup_of(parser));
    return (!*field(parser, FIELD_METRIC) || read_labelled_value(parser, row, err)) &&
           (!*parser->ambiguity.message || error_copy(err, &parser->ambiguity));
}

void ncu_rows_free(struct parser *parser)
{
    ncu_launches_free(&parser->launches);
    csv_free(&parser->csv);
    free(parser->targets);
    free(parser->label_targets);
    interner_free(&parser->identities);
    interner_free(&parser->labels);
    text_free(&parser->key);
    text_free(&parser->name);
}

/* What `nsys stats --format csv` writes. Captured output holds messages too, and may hold several reports: unless one
 * is asked for, the first trace is read, or failing that the first summary by kernel, or else by range. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/interner.h"
#include "base/text.h"
#include "format/csv.h"
#include "format/csv_number.h"
#include "names/copy_names.h"
#include "names/demangle.h"
#include "read/choice.h"
#include "read/nsys/heading.h"
#include "read/nsys/nested_ranges.h"
#include "read/reader.h"

struct parser {
    struct csv csv;
    struct builder *out;
    struct nsys_heading heading; /* of the report that the file is in the middle of */
    struct nsys_heading chosen;  /* of the report that went to the builder */
    bool has_rival;              /* a second report of the chosen kind, which must be from another run */
    bool saw_other_report, saw_nameless, saw_bad_shape, saw_rounded;
    int64_t report_count, wanted, taken; /* of the reports of GPU work, which are numbered from 1 */

    struct interner groups; /* by name, device, stream and shape as the file spells them */
    struct text key;
    uint64_t rounded_to_zero;
    struct interner ranges, kernels_in_ranges; /* each by name and thread */
    struct range_tallies range_rows;
};

static bool is_message(const char *line)
{
    static const char *const openings[] = {
        "Processing [", "Generating SQLite", "NOTICE:", "SKIPPED:", "Exporting ", "** "};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (string_starts_with(line, openings[i]))
            return true;
    }
    return false;
}

static bool is_padded_table(const char *head)
{
    return strstr(head, "\n ** CUDA GPU") || strstr(head, "\n ** NVTX Range Kernel");
}

static bool probe(const struct input *input)
{
    struct csv csv = {0};
    struct nsys_heading heading = {0};
    struct error ignored;
    char *head = input->database ? NULL : string_copy(input->source->data);
    char *rest = head;
    for (const char *line = NULL; heading.report == NSYS_NO_HEADER && (line = string_next_line(&rest));)
        nsys_heading_detect(&csv, line, &heading, &ignored);
    free(head);
    csv_free(&csv);
    return heading.report != NSYS_NO_HEADER || is_padded_table(input->source->data);
}

/* "" for a column that the report lacks. */
static const char *field_text(const struct parser *parser, enum nsys_field field)
{
    const struct nsys_column *column = &parser->heading.columns[field];
    return column->present ? parser->csv.fields[column->place] : "";
}

/* In nanoseconds if it is a time. NO_VALUE if missing. */
static bool field_number(struct parser *parser, enum nsys_field field, int64_t *value, struct error *err)
{
    const char *text = field_text(parser, field);
    if (csv_is_rounded(text)) {
        /* Six digits are enough for a sum of durations, but not for start times, which decide what overlaps. */
        if (field == FIELD_START)
            return error_set(err, CSV_ROUNDED, nsys_field_title(field), text);
        if (!parser->saw_rounded)
            builder_note(parser->out, NOTE_WARNING, "line %llu: " CSV_ROUNDED, (unsigned long long)parser->csv.line,
                         nsys_field_title(field), text);
        parser->saw_rounded = true;
    }
    switch (csv_parse_number(&parser->csv, text, time_unit_scale(parser->heading.columns[field].unit), value)) {
    case CSV_NUMBER_OK:
        return true;
    case CSV_NUMBER_MISSING:
        *value = NO_VALUE;
        return true;
    case CSV_NUMBER_AMBIGUOUS:
        return error_set(err, CSV_AMBIGUOUS, nsys_field_title(field), text);
    case CSV_NUMBER_MALFORMED:
        break;
    }
    return error_set(err, "%s is \"%.40s\", not a number that fits 64 bits; mend the line or write the report again",
                     nsys_field_title(field), text);
}

/* "NVIDIA H100 (3)", "3", or a bare model. Changes `device`. */
static void parse_device(char *device, struct group_description *group)
{
    char *open = strrchr(device, '(');
    group->gpu_number = NO_VALUE;
    if (csv_is_missing(device) || number_parse_scaled(device, 0, &group->gpu_number))
        return;
    if (open && string_ends_with(open, ")")) {
        char *close = open + strlen(open) - 1;
        *close = '\0';
        if (number_parse_integer(open + 1, &group->gpu_number))
            *open = '\0';
        else
            *close = ')';
    }
    group->gpu_model = string_trim(device);
}

/* A shape only describes a dispatch, so what cannot be read of it is unknown and no error. */
static int64_t shape_number(struct parser *parser, enum nsys_field field)
{
    const struct nsys_column *column = &parser->heading.columns[field];
    const char *text = field_text(parser, field);
    int64_t value = 0;
    const enum csv_number kind = csv_parse_number(&parser->csv, text, column->is_megabytes ? 6 : 0, &value);
    if (kind > CSV_NUMBER_MISSING && !parser->saw_bad_shape) {
        builder_note(parser->out, NOTE_WARNING,
                     "left out sizes that are no clear numbers, the first on line %llu: %s is \"%.40s\"",
                     (unsigned long long)parser->csv.line, nsys_field_title(field), text);
        parser->saw_bad_shape = true;
    }
    if (column->is_other_size || kind != CSV_NUMBER_OK)
        return NO_VALUE;
    /* Rounded to 1,000 bytes, shared memory would mislead, and a small copy would seem to move nothing. */
    return column->is_megabytes && (field != FIELD_BYTES || value == 0) ? NO_VALUE : value;
}

static int64_t memory_kind_in(const struct parser *parser, enum nsys_field field)
{
    const char *word = field_text(parser, field);
    return memory_kind_of_word(word, strlen(word));
}

static bool declare_group(struct parser *parser, struct error *err)
{
    const struct extent grid = {shape_number(parser, FIELD_GRID_X), shape_number(parser, FIELD_GRID_Y),
                                shape_number(parser, FIELD_GRID_Z)};
    const struct extent block = {shape_number(parser, FIELD_BLOCK_X), shape_number(parser, FIELD_BLOCK_Y),
                                 shape_number(parser, FIELD_BLOCK_Z)};
    struct shape shape =
        shape_of_kernel(grid, block, shape_number(parser, FIELD_REGISTERS), shape_number(parser, FIELD_STATIC_SHARED),
                        shape_number(parser, FIELD_DYNAMIC_SHARED));
    shape.bytes = shape_number(parser, FIELD_BYTES);
    shape.source = memory_kind_in(parser, FIELD_SOURCE_KIND);
    shape.destination = memory_kind_in(parser, FIELD_DESTINATION_KIND);
    struct group_description group = {.shape = &shape};
    if (!field_number(parser, FIELD_STREAM, &group.stream, err))
        return false;
    if (group.stream == NO_VALUE && parser->heading.columns[FIELD_STREAM].present)
        group.stream = 0; /* nsys leaves stream 0 blank */
    const char *spelled = field_text(parser, FIELD_NAME);
    if (!*spelled && !parser->saw_nameless)
        builder_note(parser->out, NOTE_WARNING, "line %llu has no name; such rows appear as " UNNAMED_KERNEL,
                     (unsigned long long)parser->csv.line);
    parser->saw_nameless |= !*spelled;
    char *name = demangle_kernel(spelled);
    char *device = string_copy(field_text(parser, FIELD_DEVICE));
    bool ok = (name && device) || error_no_memory(err);
    if (ok) {
        group.kernel = name;
        parse_device(device, &group);
        ok = builder_add_group(parser->out, &group, err);
    }
    free(name);
    free(device);
    return ok;
}

/* Numbers the distinct combinations of some fields of the current row. */
static bool intern_fields(struct parser *parser, struct interner *interner, const enum nsys_field *fields, size_t count,
                          uint32_t *id, struct error *err)
{
    text_truncate(&parser->key, 0);
    for (size_t i = 0; i < count; i++)
        text_add_terminated(&parser->key, field_text(parser, fields[i]));
    return (!parser->key.failed && interner_add(interner, parser->key.data, parser->key.length, id)) ||
           error_no_memory(err);
}

static bool find_group(struct parser *parser, uint32_t *group, struct error *err)
{
    static const enum nsys_field fields[] = {
        FIELD_NAME,          FIELD_DEVICE,         FIELD_STREAM,  FIELD_GRID_X,      FIELD_GRID_Y,
        FIELD_GRID_Z,        FIELD_BLOCK_X,        FIELD_BLOCK_Y, FIELD_BLOCK_Z,     FIELD_REGISTERS,
        FIELD_STATIC_SHARED, FIELD_DYNAMIC_SHARED, FIELD_BYTES,   FIELD_SOURCE_KIND, FIELD_DESTINATION_KIND};
    const uint32_t known = parser->groups.count;
    return intern_fields(parser, &parser->groups, fields, COUNT_OF(fields), group, err) &&
           (*group < known || declare_group(parser, err));
}

static bool read_dispatch(struct parser *parser, struct error *err)
{
    struct dispatch dispatch = {0};
    if (!field_number(parser, FIELD_START, &dispatch.start, err) ||
        !field_number(parser, FIELD_DURATION, &dispatch.duration, err))
        return false;
    if (dispatch.start == NO_VALUE || dispatch.duration < 0 || (dispatch.start == 0 && dispatch.duration == 0)) {
        builder_count_lost(parser->out, 1);
        return true;
    }
    const enum time_unit unit = parser->heading.columns[FIELD_DURATION].unit;
    parser->rounded_to_zero += dispatch.duration == 0 && (unit == TIME_MS || unit == TIME_S);
    return find_group(parser, &dispatch.group, err) && builder_add_dispatch(parser->out, dispatch, err);
}

/* A range nested in one of the same name adds a kernel's time again, but not its calls. The mean includes the repeats,
 * so the true total follows from it. */
static void undo_repeats(struct parser *parser, struct tally *tally)
{
    struct error ignored;
    int64_t mean = 0;
    /* In larger units, the mean is too coarse to tell. */
    if (time_unit_scale(parser->heading.columns[FIELD_MEAN].unit) > time_unit_scale(TIME_US) ||
        !field_number(parser, FIELD_MEAN, &mean, &ignored) || mean <= 0)
        return;
    const int64_t added = (int64_t)((long double)tally->total / (long double)mean + 0.5L);
    if (added <= tally->calls || tally->total / tally->calls <= mean + 1)
        return;
    tally->total = (int64_t)((long double)tally->total * (long double)tally->calls / (long double)added);
    parser->range_rows.has_repeats = true;
}

static bool keep_range_row(struct parser *parser, struct range_tally row, struct error *err)
{
    static const enum nsys_field of_range[] = {FIELD_RANGE, FIELD_THREAD};
    static const enum nsys_field of_kernel[] = {FIELD_NAME, FIELD_THREAD};
    struct range_tallies *rows = &parser->range_rows;
    if (!intern_fields(parser, &parser->ranges, of_range, COUNT_OF(of_range), &row.range, err) ||
        !intern_fields(parser, &parser->kernels_in_ranges, of_kernel, COUNT_OF(of_kernel), &row.kernel, err))
        return false;
    if (!array_reserve(&rows->list, &rows->capacity, rows->count + 1, sizeof row))
        return error_no_memory(err);
    undo_repeats(parser, &row.tally);
    rows->list[rows->count++] = row;
    return true;
}

static bool read_summary_row(struct parser *parser, struct error *err)
{
    struct tally tally = TALLY_EMPTY;
    int64_t shortest = 0;
    int64_t longest = 0;
    if (!field_number(parser, FIELD_CALLS, &tally.calls, err) ||
        !field_number(parser, FIELD_TOTAL, &tally.total, err) ||
        !field_number(parser, FIELD_SHORTEST, &shortest, err) || !field_number(parser, FIELD_LONGEST, &longest, err))
        return false;
    if (tally.calls <= 0 || tally.total < 0)
        return error_set(err,
                         "Instances or Total Time is missing or out of range; mend the line or write the report again");
    if (shortest >= 0 && longest >= shortest) {
        tally.shortest = shortest;
        tally.longest = longest;
    }
    uint32_t group = 0;
    return find_group(parser, &group, err) &&
           (csv_is_missing(field_text(parser, FIELD_RANGE))
                ? builder_add_summary(parser->out, group, &tally, err)
                : keep_range_row(parser, (struct range_tally){.group = group, .tally = tally}, err));
}

/* A missing final newline alone does not show truncation, since many editors omit it. A last name that is a prefix of
 * another one does. */
static bool name_looks_cut(const struct parser *parser)
{
    const char *name = field_text(parser, FIELD_NAME);
    bool starts_another = name[0] == '[' && !strchr(name, ']');
    for (uint32_t i = 0; i < parser->groups.count; i++) {
        const char *known = interner_key(&parser->groups, i); /* a key begins with its name */
        if (strcmp(known, name) == 0)
            return false;
        starts_another |= string_starts_with(known, name);
    }
    return starts_another && name == parser->csv.fields[parser->csv.field_count - 1];
}

static bool read_row(struct parser *parser, struct error *err)
{
    const struct csv *csv = &parser->csv;
    const bool is_short = csv->field_count < parser->heading.width;
    if (csv->ending == CSV_INSIDE_QUOTES && csv->lines_read > csv->line + 1)
        return error_set(err, "a quote is never closed; mend the line or write the report again");
    if (csv->ending == CSV_INSIDE_QUOTES || (is_short && csv->ending == CSV_NO_NEWLINE)) {
        builder_note(parser->out, NOTE_LOST_WORK, "the file is cut short: dropped line %llu, which is incomplete",
                     (unsigned long long)csv->line);
        return true;
    }
    if (csv_record_is_total(csv)) {
        builder_note(parser->out, NOTE_WARNING, "left out the row of totals on line %llu",
                     (unsigned long long)csv->line);
        return true;
    }
    if (is_short || csv_filled_width(csv) > parser->heading.title_count)
        return error_set(err, "it has %zu fields where the header has %zu; mend the line or write the report again",
                         csv->field_count, parser->heading.title_count);
    if (csv->ending == CSV_NO_NEWLINE && name_looks_cut(parser))
        builder_note(parser->out, NOTE_WARNING, "the file may be cut short in the name on its last line");
    return parser->heading.report == NSYS_TRACE ? read_dispatch(parser, err) : read_summary_row(parser, err);
}

static int worth_of(const struct nsys_heading *heading)
{
    return 2 * (int)heading->report - heading->columns[FIELD_RANGE].present;
}

static void forget_rows(struct parser *parser)
{
    interner_free(&parser->groups);
    interner_free(&parser->ranges);
    interner_free(&parser->kernels_in_ranges);
    free(parser->range_rows.list);
    parser->range_rows = (struct range_tallies){0};
    parser->rounded_to_zero = 0;
    parser->saw_bad_shape = parser->saw_rounded = parser->saw_nameless = false;
}

/* Decides whether the report under `heading` is read or passed over. */
static bool begin_report(struct parser *parser, const struct nsys_heading *heading, struct error *err)
{
    parser->heading = (struct nsys_heading){0};
    parser->saw_other_report |= heading->report == NSYS_OTHER_REPORT;
    if (heading->report <= NSYS_OTHER_REPORT)
        return true;
    parser->report_count++;
    parser->has_rival |= worth_of(heading) == worth_of(&parser->chosen);
    if (parser->report_count != parser->wanted &&
        ((parser->taken > 0 && parser->taken == parser->wanted) || worth_of(heading) <= worth_of(&parser->chosen)))
        return true;
    for (enum nsys_field field = 0; field < FIELD_COUNT; field++) {
        if (heading->columns[field].unit_is_unknown)
            return error_set(err, "the unit of %s is none of ns, us, ms and s; write the report again",
                             nsys_field_title(field));
    }
    csv_learn_decimal_mark(&parser->csv);
    parser->has_rival = false;
    parser->heading = parser->chosen = *heading;
    parser->taken = parser->report_count;
    forget_rows(parser);
    return builder_reset(parser->out, err);
}

static bool read_record(struct parser *parser, struct error *err)
{
    const struct csv *csv = &parser->csv;
    struct nsys_heading heading = {0};
    if (csv_record_is_blank(csv))
        return true;
    if (!is_message(csv->fields[0])) {
        nsys_heading_parse(csv, &heading);
        if (heading.report == NSYS_NO_HEADER)
            return read_row(parser, err);
    }
    /* A header that repeats with no message between continues the report. */
    if (nsys_heading_equal(&heading, &parser->heading))
        return true;
    return begin_report(parser, &heading, err);
}

static bool read_reports(struct parser *parser, struct error *err)
{
    struct csv *csv = &parser->csv;
    for (;;) {
        const bool in_report = parser->heading.report != NSYS_NO_HEADER;
        char *line = NULL;
        if (in_report ? !csv_next_record(csv, err) : !csv_next_line(csv, &line, err))
            return false;
        if (in_report ? csv->field_count == 0 : !line)
            return true;
        struct nsys_heading heading;
        if (!in_report && !nsys_heading_detect(csv, line, &heading, err))
            return false;
        if (in_report ? !read_record(parser, err) : !begin_report(parser, &heading, err)) {
            error_prefix(err, "line %llu: ", (unsigned long long)csv->line);
            return false;
        }
    }
}

static void write_notes(const struct parser *parser)
{
    const struct nsys_column *columns = parser->chosen.columns;
    const bool is_trace = parser->chosen.report == NSYS_TRACE;
    const enum time_unit unit = columns[is_trace ? FIELD_DURATION : FIELD_TOTAL].unit;
    const enum time_unit start_unit = is_trace ? columns[FIELD_START].unit : TIME_NS;
    if (is_trace && (unit == TIME_AUTO || start_unit == TIME_AUTO))
        builder_note(parser->out, NOTE_WARNING,
                     "the header gives no unit for Start or Duration; nanoseconds are assumed");
    if (parser->rounded_to_zero > 0)
        builder_note(parser->out, NOTE_WARNING,
                     "%s durations are rounded to 0 in this file; write it in ns for exact sums",
                     number_count((int64_t)parser->rounded_to_zero).text);
    else if (unit == TIME_MS || unit == TIME_S || start_unit == TIME_MS || start_unit == TIME_S)
        builder_note(parser->out, NOTE_REMARK,
                     "the file's times are in ms or s, which nsys rounds; write it in ns for exact sums");
}

static bool load(const struct input *input, struct builder *out, struct error *err)
{
    struct parser parser = {
        .csv = {.source = input->source}, .out = out, .wanted = choice_number(input->options->workload)};
    bool ok = read_reports(&parser, err);
    if (ok && parser.chosen.report == NSYS_NO_HEADER)
        ok = error_set_kind(err, parser.saw_other_report ? ERROR_OTHER_REPORT : ERROR_OTHER,
                            "%s; write one with `nsys stats --format csv --report cuda_gpu_trace`",
                            parser.saw_other_report
                                ? "it is not a report of GPU work, which needs Start, Duration and Name "
                                  "or Total Time, Instances and Name"
                                : "it is a table laid out for reading, not a CSV report");
    ok = ok &&
         choice_settle(input->options->workload,
                       (struct choice){"reports of GPU work", parser.taken, parser.report_count, !parser.has_rival},
                       out, err) &&
         nested_ranges_add(&parser.range_rows, out, err);
    if (ok) {
        builder_set_format(out, parser.chosen.report == NSYS_TRACE ? FORMAT_NSYS_TRACE_CSV : FORMAT_NSYS_SUMMARY_CSV);
        write_notes(&parser);
    }
    csv_free(&parser.csv);
    forget_rows(&parser);
    text_free(&parser.key);
    return ok;
}

const struct reader nsys_csv_reader = {probe, load};

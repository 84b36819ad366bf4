#include "read/nsys/stats_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "format/csv_number.h"
#include "names/copy_names.h"
#include "names/demangle.h"

/* In hundredths of a percent. Some releases round a share down to a whole percent. */
enum { WHOLE_SHARE = 10000, SHARE_ROUNDING = 100 };

/* "" for a column that the report lacks. */
static const char *field_text(const struct stats_rows *rows, enum nsys_field field)
{
    const struct nsys_column *column = &rows->heading.columns[field];
    return column->present ? rows->csv->fields[column->place] : "";
}

/* A table marks a cell that it cut with an ellipsis or, outside UTF-8, with three dots. */
static bool is_cut_short(const char *text)
{
    return string_ends_with(text, CUT_MARK) || string_ends_with(text, "...");
}

/* In nanoseconds if it is a time. NO_VALUE if missing. */
static bool field_number(struct stats_rows *rows, enum nsys_field field, int64_t *value, struct error *err)
{
    const char *text = field_text(rows, field);
    if (csv_is_rounded(text)) {
        /* Six digits are enough for a sum of durations, but not for start times, which decide what overlaps. */
        if (field == FIELD_START)
            return error_set(err, CSV_ROUNDED, nsys_field_title(field), text);
        if (!rows->saw_rounded)
            builder_note(rows->out, NOTE_WARNING, "line %llu: " CSV_ROUNDED, (unsigned long long)rows->csv->line,
                         nsys_field_title(field), text);
        rows->saw_rounded = true;
    }
    switch (csv_parse_number(rows->csv, text, time_unit_scale(rows->heading.columns[field].unit), value)) {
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
    if (is_cut_short(text))
        return error_set(err, "nsys cut the digits of %s to fit its column; write the report with --format csv",
                         nsys_field_title(field));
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
static int64_t shape_number(struct stats_rows *rows, enum nsys_field field)
{
    const struct nsys_column *column = &rows->heading.columns[field];
    enum { MILLIONTHS = 6 };
    const char *text = field_text(rows, field);
    int64_t value = 0;
    const enum csv_number kind = csv_parse_number(rows->csv, text, column->size_unit > 1 ? MILLIONTHS : 0, &value);
    if (kind > CSV_NUMBER_MISSING && !rows->saw_bad_shape) {
        builder_note(rows->out, NOTE_WARNING,
                     "left out sizes that are no clear numbers, the first on line %llu: %s is \"%.40s\"",
                     (unsigned long long)rows->csv->line, nsys_field_title(field), text);
        rows->saw_bad_shape = true;
    }
    if (column->size_unit == 0 || kind != CSV_NUMBER_OK)
        return NO_VALUE;
    if (column->size_unit > 1 && !column->is_rounded)
        return value < INT32_MAX * INT64_C(1000) && value >= 0
                   ? llround((double)value / 1e6 * (double)column->size_unit)
                   : NO_VALUE;
    /* Rounded to 1,000 bytes, shared memory would mislead, and a small copy would seem to move nothing. */
    return column->is_rounded && (field != FIELD_BYTES || value == 0) ? NO_VALUE : value;
}

static int64_t memory_kind_in(const struct stats_rows *rows, enum nsys_field field)
{
    const char *word = field_text(rows, field);
    return memory_kind_of_word(word, strlen(word));
}

static struct extent extent_in(struct stats_rows *rows, enum nsys_field whole, enum nsys_field first)
{
    if (!rows->heading.columns[whole].present)
        return (struct extent){shape_number(rows, first), shape_number(rows, first + 1), shape_number(rows, first + 2)};
    char *end = NULL;
    const int64_t x = strtoll(field_text(rows, whole), &end, 10);
    const int64_t y = strtoll(end, &end, 10);
    const int64_t z = strtoll(end, &end, 10);
    return x > 0 && y > 0 && z > 0 && !*end ? (struct extent){x, y, z} : UNKNOWN_EXTENT;
}

/* nvprof may add the id of the launch, as in "name [123]". */
static void drop_launch_id(char *name)
{
    char *open = strrchr(name, '[');
    const size_t digits = open ? strspn(open + 1, "0123456789") : 0;
    if (digits > 0 && open > name && open[-1] == ' ' && strcmp(open + 1 + digits, "]") == 0)
        open[-1] = '\0';
}

/* NULL when memory runs out. */
static char *name_of(struct stats_rows *rows, const char *spelled)
{
    if (!is_cut_short(spelled) || rows->csv->separator != ' ')
        return demangle_kernel(spelled);
    return interner_add(&rows->cut_names, spelled, strlen(spelled), &(uint32_t){0})
               ? string_printf("%.*s" CUT_MARK, (int)(strlen(spelled) - strlen(CUT_MARK)), spelled)
               : NULL;
}

static bool declare_group(struct stats_rows *rows, struct error *err)
{
    const struct extent grid = extent_in(rows, FIELD_GRID, FIELD_GRID_X);
    const struct extent block = extent_in(rows, FIELD_BLOCK, FIELD_BLOCK_X);
    struct shape shape =
        shape_of_kernel(grid, block, shape_number(rows, FIELD_REGISTERS), shape_number(rows, FIELD_STATIC_SHARED),
                        shape_number(rows, FIELD_DYNAMIC_SHARED));
    shape.bytes = shape_number(rows, FIELD_BYTES);
    shape.source = memory_kind_in(rows, FIELD_SOURCE_KIND);
    shape.destination = memory_kind_in(rows, FIELD_DESTINATION_KIND);
    struct group_description group = {.shape = &shape};
    if (!field_number(rows, FIELD_STREAM, &group.stream, err))
        return false;
    if (group.stream == NO_VALUE && rows->heading.columns[FIELD_STREAM].present)
        group.stream = 0; /* nsys leaves stream 0 blank */
    const char *spelled = field_text(rows, FIELD_NAME);
    if (!*spelled && !rows->saw_nameless)
        builder_note(rows->out, NOTE_WARNING, "line %llu has no name; such rows appear as " UNNAMED_KERNEL,
                     (unsigned long long)rows->csv->line);
    rows->saw_nameless |= !*spelled;
    char *name = name_of(rows, spelled);
    char *device = string_copy(field_text(rows, FIELD_DEVICE));
    bool ok = (name && device) || error_no_memory(err);
    if (ok) {
        group.kernel = name;
        parse_device(device, &group);
        ok = builder_add_group(rows->out, &group, err);
    }
    free(name);
    free(device);
    return ok;
}

static bool find_group(struct stats_rows *rows, uint32_t *group, struct error *err)
{
    static const enum nsys_field fields[] = {
        FIELD_NAME,          FIELD_DEVICE,         FIELD_STREAM,  FIELD_GRID_X,      FIELD_GRID_Y,
        FIELD_GRID_Z,        FIELD_BLOCK_X,        FIELD_BLOCK_Y, FIELD_BLOCK_Z,     FIELD_REGISTERS,
        FIELD_STATIC_SHARED, FIELD_DYNAMIC_SHARED, FIELD_BYTES,   FIELD_SOURCE_KIND, FIELD_DESTINATION_KIND,
        FIELD_GRID,          FIELD_BLOCK};
    const uint32_t known = rows->groups.count;
    const char *texts[COUNT_OF(fields)];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        texts[i] = field_text(rows, fields[i]);
    return (interner_add_strings(&rows->groups, texts, COUNT_OF(texts), &rows->key, group) || error_no_memory(err)) &&
           (*group < known || declare_group(rows, err));
}

static bool read_dispatch(struct stats_rows *rows, struct error *err)
{
    struct dispatch dispatch = {0};
    if (!field_number(rows, FIELD_START, &dispatch.start, err) ||
        !field_number(rows, FIELD_DURATION, &dispatch.duration, err))
        return false;
    if (dispatch.start == NO_VALUE || dispatch.duration < 0 || (dispatch.start == 0 && dispatch.duration == 0)) {
        builder_count_lost(rows->out, 1);
        return true;
    }
    const enum time_unit unit = rows->heading.columns[FIELD_DURATION].unit;
    rows->rounded_to_zero += dispatch.duration == 0 && (unit == TIME_MS || unit == TIME_S);
    return find_group(rows, &dispatch.group, err) && builder_add_dispatch(rows->out, dispatch, err);
}

/* A range nested in one of the same name adds a kernel's time again, but not its calls. The mean includes the repeats,
 * so the true total follows from it. */
static void undo_repeats(struct stats_rows *rows, struct tally *tally)
{
    struct error ignored;
    int64_t mean = 0;
    /* In larger units, the mean is too coarse to tell. */
    if (time_unit_scale(rows->heading.columns[FIELD_MEAN].unit) > time_unit_scale(TIME_US) ||
        !field_number(rows, FIELD_MEAN, &mean, &ignored) || mean <= 0)
        return;
    const int64_t added = (int64_t)((long double)tally->total / (long double)mean + 0.5L);
    if (added <= tally->calls || tally->total / tally->calls <= mean + 1)
        return;
    tally->total = (int64_t)((long double)tally->total * (long double)tally->calls / (long double)added);
    rows->range_rows.has_repeats = true;
}

static bool keep_range_row(struct stats_rows *rows, struct range_tally row, struct error *err)
{
    const char *const of_range[] = {field_text(rows, FIELD_RANGE), field_text(rows, FIELD_THREAD)};
    const char *const of_kernel[] = {field_text(rows, FIELD_NAME), field_text(rows, FIELD_THREAD)};
    struct range_tallies *ranged = &rows->range_rows;
    if (!interner_add_strings(&rows->ranges, of_range, COUNT_OF(of_range), &rows->key, &row.range) ||
        !interner_add_strings(&rows->kernels_in_ranges, of_kernel, COUNT_OF(of_kernel), &rows->key, &row.kernel) ||
        !array_reserve(&ranged->list, &ranged->capacity, ranged->count + 1, sizeof row))
        return error_no_memory(err);
    undo_repeats(rows, &row.tally);
    ranged->list[ranged->count++] = row;
    return true;
}

/* The mean has a decimal, even in nanoseconds. NO_VALUE if it is missing. */
static int64_t total_from_mean(const struct stats_rows *rows, int64_t calls)
{
    int64_t thousandths = 0;
    const int scale = time_unit_scale(rows->heading.columns[FIELD_MEAN].unit) + 3;
    const long double total =
        csv_parse_number(rows->csv, field_text(rows, FIELD_MEAN), scale, &thousandths) == CSV_NUMBER_OK
            ? (long double)thousandths * (long double)calls / 1000
            : -1;
    return total >= 0 && total < (long double)(INT64_MAX / 2) ? (int64_t)(total + 0.5L) : NO_VALUE;
}

/* Some reports list the host's calls too. */
static bool is_of_host(const struct stats_rows *rows)
{
    const char *category = field_text(rows, FIELD_CATEGORY);
    if (!rows->heading.is_of_nvprof)
        return strcmp(category, "CUDA_API") == 0;
    return rows->heading.report == NSYS_TRACE
               ? rows->heading.columns[FIELD_DEVICE].present && !*field_text(rows, FIELD_DEVICE)
               : *category && strcmp(category, "GPU activities") != 0;
}

static bool read_summary_row(struct stats_rows *rows, struct error *err)
{
    struct tally tally = TALLY_EMPTY;
    int64_t shortest = 0;
    int64_t longest = 0;
    if (!field_number(rows, FIELD_CALLS, &tally.calls, err) || !field_number(rows, FIELD_TOTAL, &tally.total, err) ||
        !field_number(rows, FIELD_SHORTEST, &shortest, err) || !field_number(rows, FIELD_LONGEST, &longest, err))
        return false;
    if (!rows->heading.columns[FIELD_TOTAL].present)
        tally.total = total_from_mean(rows, tally.calls);
    if (tally.calls <= 0 || tally.total < 0)
        return error_set(err,
                         "Instances or Total Time is missing or out of range; mend the line or write the report again");
    if (shortest >= 0 && longest >= shortest) {
        tally.shortest = shortest;
        tally.longest = longest;
    }
    uint32_t group = 0;
    return find_group(rows, &group, err) &&
           (csv_is_missing(field_text(rows, FIELD_RANGE))
                ? builder_add_summary(rows->out, group, &tally, err)
                : keep_range_row(rows, (struct range_tally){.group = group, .tally = tally}, err));
}

/* A missing final newline alone does not show truncation, since many editors omit it. A last name that is a prefix of
 * another one does. */
static bool name_looks_cut(const struct stats_rows *rows)
{
    const char *name = field_text(rows, FIELD_NAME);
    bool starts_another = name[0] == '[' && !strchr(name, ']');
    for (uint32_t i = 0; i < rows->groups.count; i++) {
        const char *known = interner_key(&rows->groups, i); /* a key begins with its name */
        if (strcmp(known, name) == 0)
            return false;
        starts_another |= string_starts_with(known, name);
    }
    return starts_another && name == rows->csv->fields[rows->csv->field_count - 1];
}

static void add_share(struct stats_rows *rows)
{
    int64_t share = 0;
    const bool is_known = csv_parse_number(rows->csv, field_text(rows, FIELD_SHARE), 2, &share) == CSV_NUMBER_OK;
    rows->share_sum += is_known && share >= 0 && share < WHOLE_SHARE ? share : WHOLE_SHARE;
    rows->share_count++;
}

bool stats_rows_take(struct stats_rows *rows, struct error *err)
{
    const struct csv *csv = rows->csv;
    const bool is_short = csv->field_count < rows->heading.width;
    if (csv->ending == CSV_INSIDE_QUOTES && csv->lines_read > csv->line + 1)
        return error_set(err, "a quote is never closed; mend the line or write the report again");
    if (csv->ending == CSV_INSIDE_QUOTES || (is_short && csv->ending == CSV_NO_NEWLINE)) {
        builder_note(rows->out, NOTE_LOST_WORK, "the file is cut short: dropped line %llu, which is incomplete",
                     (unsigned long long)csv->line);
        return true;
    }
    if (rows->heading.needs_units && !rows->heading.is_of_nvprof)
        return error_set(err, "nvprof's row of units is missing under the header; keep it with the table");
    if (csv_record_is_total(csv)) {
        builder_note(rows->out, NOTE_WARNING, "left out the row of totals on line %llu", (unsigned long long)csv->line);
        return true;
    }
    if (is_short || csv_filled_width(csv) > rows->heading.title_count)
        return error_set(err, "it has %zu fields where the header has %zu; mend the line or write the report again",
                         csv->field_count, rows->heading.title_count);
    if (csv->ending == CSV_NO_NEWLINE && name_looks_cut(rows))
        builder_note(rows->out, NOTE_WARNING, "the file may be cut short in the name on its last line");
    const bool is_unified =
        rows->heading.is_of_nvprof && string_starts_with(field_text(rows, FIELD_NAME), "[Unified Memory");
    rows->unified_count += is_unified;
    rows->host_count += is_of_host(rows);
    add_share(rows);
    if (is_unified || is_of_host(rows))
        return true;
    if (rows->heading.is_of_nvprof)
        drop_launch_id(csv->fields[rows->heading.columns[FIELD_NAME].place]);
    return rows->heading.report == NSYS_TRACE ? read_dispatch(rows, err) : read_summary_row(rows, err);
}

static void write_notes(const struct stats_rows *rows)
{
    const struct nsys_column *columns = rows->heading.columns;
    const bool is_trace = rows->heading.report == NSYS_TRACE;
    const enum time_unit unit = nsys_heading_time(&rows->heading)->unit;
    const enum time_unit start_unit = is_trace ? columns[FIELD_START].unit : TIME_NS;
    if (is_trace && (unit == TIME_AUTO || start_unit == TIME_AUTO))
        builder_note(rows->out, NOTE_WARNING,
                     "the header gives no unit for Start or Duration; nanoseconds are assumed");
    if (rows->cut_names.count > 0)
        builder_note(rows->out, NOTE_WARNING,
                     "nsys cut %u name%s short, marked " CUT_MARK
                     "; kernels that differ only after that count as one. `nsys stats --format csv` keeps them whole",
                     rows->cut_names.count, rows->cut_names.count == 1 ? "" : "s");
    if (rows->share_count > 0 && rows->share_sum + rows->share_count * SHARE_ROUNDING < WHOLE_SHARE)
        builder_note(rows->out, NOTE_WARNING,
                     "rows are missing: its Time (%%) adds up to only %s, and shares here are of that part",
                     number_percent(rows->share_sum, WHOLE_SHARE).text);
    if (rows->unified_count > 0)
        builder_note(rows->out, NOTE_WARNING, "left out %s unified-memory records",
                     number_count((int64_t)rows->unified_count).text);
    if (columns[FIELD_API_CALL].present)
        builder_note(rows->out, NOTE_REMARK, "this report has kernels but no copies%s",
                     is_trace ? "" : ", and its totals are worked out from rounded means");
    if (rows->rounded_to_zero > 0)
        builder_note(rows->out, NOTE_WARNING,
                     "%s durations are rounded to 0 in this file; write it in ns for exact sums",
                     number_count((int64_t)rows->rounded_to_zero).text);
    else if (unit == TIME_S || start_unit == TIME_S ||
             (!rows->heading.is_of_nvprof && (unit == TIME_MS || start_unit == TIME_MS)))
        builder_note(rows->out, NOTE_REMARK,
                     "the file's times are in ms or s, which are rounded; write it in ns for exact sums");
}

bool stats_rows_finish(struct stats_rows *rows, struct error *err)
{
    if (rows->groups.count == 0 && rows->host_count > 0)
        return error_set_kind(err, ERROR_OTHER_REPORT,
                              "it lists only the host's calls; write a report of the GPU's work");
    write_notes(rows);
    return nested_ranges_add(&rows->range_rows, rows->out, err);
}

void stats_rows_clear(struct stats_rows *rows)
{
    interner_free(&rows->groups);
    interner_free(&rows->cut_names);
    interner_free(&rows->ranges);
    interner_free(&rows->kernels_in_ranges);
    free(rows->range_rows.list);
    text_free(&rows->key);
    *rows = (struct stats_rows){.csv = rows->csv, .out = rows->out};
}

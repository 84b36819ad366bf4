/* Host events in CSV files and databases. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "os/folder.h"
#include "os/paths.h"
#include "read/amd/host.h"
#include "read/amd/rows.h"
#include "read/host_rows.h"

#define HEADING "Correlation_Id,Start_Timestamp,End_Timestamp"
#define KERNELS "kernel_trace.csv"

enum { NUMBERS_AFTER_LABEL = 5 };
enum content { OF_WORK, OF_CALLS, OF_RANGES };
enum field { CORRELATION, START, END, THREAD, STREAM, FUNCTION, FIELD_COUNT };

static void take_row(struct rows *rows, const size_t *places, enum content content, struct host_events *events)
{
    const int64_t start = rows_time(rows, places[START]);
    const int64_t end = rows_time(rows, places[END]);
    const uint64_t key = call_key(0, rows_integer(rows, places[CORRELATION]));
    const char *name = csv_field(&rows->csv, places[FUNCTION]);
    if (amd_duration(start, end) == NO_VALUE) {
        events->broken += content != OF_WORK;
    } else if (content == OF_WORK) {
        host_add_link(events, (struct host_link){start, end - start, rows_integer(rows, places[STREAM]), NO_VALUE, key,
                                                 0, NO_CALL});
    } else {
        const uint32_t thread = host_thread(events, 0, MAX(rows_integer(rows, places[THREAD]), 0));
        const uint32_t text = host_text(events, name, strlen(name));
        if (content == OF_CALLS)
            host_add_call(events, (struct host_call){start, end, key, thread, text});
        else
            host_add_range(events, (struct host_range){start, end, thread, text, NO_TEXT, RANGE_MARKED});
    }
}

/* The comma before the numbers that end a marker's line; NULL if it does not end so. */
static char *find_numbers(char *line)
{
    char *comma = line + strlen(line);
    for (int i = 0; comma && i < NUMBERS_AFTER_LABEL; i++) {
        const char *end = comma;
        comma = memrchr(line, ',', (size_t)(end - line));
        comma = comma && comma + 1 + strspn(comma + 1, "0123456789") == end ? comma : NULL;
    }
    return comma;
}

/* Makes the current row of a whole record. False if it has no label. */
static bool split_marker(struct csv *csv, char *record, bool *ok, struct error *err)
{
    char *label = strchr(record, ',') + 1;
    char *numbers = find_numbers(record);
    if (numbers < label)
        return false;
    const bool is_quoted = numbers - label >= 2 && *label == '"' && numbers[-1] == '"';
    /* The numbers are split by themselves, and then moved behind the two texts. */
    *ok = csv_split(csv, numbers, err) &&
          (array_reserve(&csv->fields, &csv->field_capacity, csv->field_count + 1, sizeof *csv->fields) ||
           error_no_memory(err));
    if (!*ok)
        return false;
    memmove(csv->fields + 1, csv->fields, csv->field_count++ * sizeof *csv->fields);
    numbers[-is_quoted] = '\0';
    csv->fields[1] = label + is_quoted;
    return true;
}

/* Like rows_next. rocprofv3 puts quotes around a marker's label and escapes nothing in it, so a record is split from
 * the right, and a line that does not end in numbers is the start of a label with line breaks. */
static bool next_marker(struct rows *rows, struct text *record, bool *ok, struct error *err)
{
    text_truncate(record, 0);
    for (char *line = NULL; *ok && (*ok = csv_next_line(&rows->csv, &line, err)) && line;) {
        const bool is_heading = string_starts_with(line + (*line == '"'), "Domain");
        if (is_heading || string_starts_with(line + (*line == '"'), "MARKER")) {
            rows->broken += record->length > 0;
            text_truncate(record, 0);
        }
        if (record->length == 0 && (is_heading || !line[strspn(line, ", ")]))
            continue;
        text_printf(record, "%s%s", record->length > 0 ? "\n" : "", line);
        *ok = !record->failed || error_no_memory(err);
        if (*ok && find_numbers(line) && split_marker(&rows->csv, record->data, ok, err))
            return true;
    }
    rows->broken += record->length > 0;
    return false;
}

static bool read_csv(const char *path, enum content content, struct progress *progress, struct host_events *events,
                     struct error *err)
{
    static const char *const spellings[FIELD_COUNT] = {"Correlation_Id", "Start_Timestamp",    "End_Timestamp",
                                                       "Thread_Id",      "Stream_Id|Queue_Id", "Function"};
    const struct load_options options = {.progress = progress};
    struct input input;
    struct rows rows = {0};
    struct text record = {0};
    size_t places[FIELD_COUNT];
    bool ok = input_open(path, &options, &input, err);
    const bool is_usable = ok && csv_has_heading(input.source, HEADING);
    ok = ok && (!is_usable || rows_open(&rows, &input, HEADING, err));
    csv_find_fields(&rows.csv, spellings, FIELD_COUNT, places);
    const bool has_raw_labels = content == OF_RANGES && rows.csv.separator == ',' && places[FUNCTION] == 1 &&
                                rows.column_count == 2 + NUMBERS_AFTER_LABEL;
    while (is_usable && (has_raw_labels ? next_marker(&rows, &record, &ok, err) : rows_next(&rows, &ok, err)))
        take_row(&rows, places, content, events);
    ok = ok && (!*rows.rounding.message || error_set(err, "%s: %s", path_base_name(path), rows.rounding.message));
    events->broken += content == OF_WORK ? 0 : rows.broken + !is_usable;
    text_free(&record);
    csv_free(&rows.csv);
    input_close(&input);
    return ok;
}

bool rocprofv3_csv_read_host(const char *path, struct progress *progress, struct host_events *events, struct error *err)
{
    static const struct {
        const char *ending;
        enum content content;
    } files[] = {{"hip_api_trace.csv", OF_CALLS},
                 {KERNELS, OF_WORK},
                 {"memory_copy_trace.csv", OF_WORK},
                 {"marker_api_trace.csv", OF_RANGES}};

    const char *ending = name_find_ending(path, KERNELS);
    progress_begin(progress, "Reading calls", 0);
    bool ok = true;
    for (size_t i = 0; ok && ending && i < COUNT_OF(files); i++) {
        /* Without calls there is nothing to link the work to. */
        if (files[i].content == OF_WORK && events->call_count == 0)
            continue;
        char *plain = string_printf("%.*s%s", (int)(ending - path), path, files[i].ending);
        char *file = plain ? path_find_packed(plain) : NULL;
        ok = file ? access(file, F_OK) != 0 || read_csv(file, files[i].content, progress, events, err)
                  : error_no_memory(err);
        free(plain);
        free(file);
    }
    return ok;
}

struct query {
    const char *table, *column; /* what it needs */
    row_handler *take;
    const char *sql;
};

static bool run_queries(const char *path, const struct query *queries, size_t count, struct progress *progress,
                        struct host_events *events, struct error *err)
{
    struct input input;
    progress_begin(progress, "Reading calls", 0);
    bool ok = input_open_database(path, progress, &input, err);
    for (const struct query *query = queries; ok && query < queries + count; query++)
        ok = !database_has_column(input.database, query->table, query->column) ||
             database_each_row(input.database, query->take, events, err, "%s", query->sql);
    input_close(&input);
    return ok;
}

bool rocpd_read_host(const char *path, struct progress *progress, struct host_events *events, struct error *err)
{
    static const struct query queries[] = {
        {"regions", "stack_id", host_take_call,
         "SELECT start, [end], pid, tid, stack_id, name FROM regions WHERE category LIKE 'HIP%'"},
        {"regions", "extdata", host_take_range,
         "SELECT start, [end], pid, tid, name, extdata FROM regions WHERE category LIKE 'MARKER%'"},
        {"kernels", "stack_id", host_take_link, "SELECT start, [end], pid, stream_id, stack_id FROM kernels"},
        {"memory_copies", "stack_id", host_take_link,
         "SELECT start, [end], pid, stream_id, stack_id FROM memory_copies"},
    };
    return run_queries(path, queries, COUNT_OF(queries), progress, events, err);
}

#define RPD_CALLS "FROM rocpd_api a JOIN rocpd_string n ON n.id = a.apiName_id "

bool rpd_read_host(const char *path, struct progress *progress, struct host_events *events, struct error *err)
{
    static const struct query queries[] = {
        {"rocpd_api", "apiName_id", host_take_call,
         "SELECT start, [end], pid, tid, a.id, n.string " RPD_CALLS "WHERE n.string <> 'UserMarker'"},
        {"api", "args", host_take_range, "SELECT start, [end], pid, tid, args FROM api WHERE apiName = 'UserMarker'"},
        {"rocpd_api_ops", "op_id", host_take_link,
         "SELECT o.start, o.[end], a.pid, o.queueId, a.id FROM rocpd_api_ops j JOIN rocpd_op o ON o.id = j.op_id JOIN "
         "rocpd_api a ON a.id = j.api_id"},
    };
    return run_queries(path, queries, COUNT_OF(queries), progress, events, err);
}

bool rocprof_database_read_host(const char *path, struct progress *progress, struct host_events *events,
                                struct error *err)
{
    static const struct query queries[] = {
        {"HIP", "Index", host_take_call, "SELECT BeginNs, EndNs, 0, tid, [Index], Name FROM HIP"},
        {"rocTX", "tid", host_take_range, "SELECT BeginNs, EndNs, 0, tid, Name FROM rocTX"},
        {"OPS", "Index", host_take_link, "SELECT BeginNs, EndNs, 0, NULL, [Index] FROM OPS"},
        {"COPY", "Index", host_take_link, "SELECT BeginNs, EndNs, 0, NULL, [Index] FROM COPY"},
    };
    return run_queries(path, queries, COUNT_OF(queries), progress, events, err);
}

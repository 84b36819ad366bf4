#include "read/nsys/range_table.h"

#include <string.h>

#include "base/array.h"
#include "format/table_scan.h"
#include "read/nsys/activities.h"
#include "read/nsys/measures.h"

enum { START, END, EVENT_TYPE, GLOBAL_TID, END_GLOBAL_TID, DOMAIN, TEXT_ID, TEXT, PAYLOAD, COLUMN_COUNT };

/* A string that the program registered once, and that its ranges name by an id. */
struct registered {
    size_t offset, length;
    bool exists;
};

struct range_reader {
    const struct database *database;
    struct recorder *recorder;
    struct payload_reader payloads;
    struct keyed registered; /* by id */
    struct text strings;     /* of those */
    struct keyed used_domains;
    bool has_late_name; /* a domain got its name after a range of it was taken */
    bool is_second_scan;
};

static int64_t or_zero(int64_t value)
{
    return value == NO_VALUE ? 0 : value;
}

static bool take_string(void *context, sqlite3_stmt *row, struct error *err)
{
    struct range_reader *reader = context;
    struct registered *newest = (struct registered *)reader->registered.items + reader->registered.keys.count - 1;
    const bool exists = sqlite3_column_type(row, 0) != SQLITE_NULL;
    const char *string = row_text(row, 0);
    *newest = (struct registered){reader->strings.length, (size_t)sqlite3_column_bytes(row, 0), exists};
    text_append(&reader->strings, string, newest->length);
    return !reader->strings.failed || error_no_memory(err);
}

static bool find_label(struct range_reader *reader, const struct scan_batch *batch, const int64_t *values,
                       struct range_row *row, struct error *err)
{
    const struct scanned_text text = scan_text(batch, values[TEXT]);
    row->label = text.bytes ? text.bytes : "";
    row->length = text.length;
    if (values[TEXT_ID] == NO_VALUE)
        return true;
    const struct registered *string = KEYED_ITEM(&reader->registered, struct registered, values[TEXT_ID]);
    if (!string)
        return error_no_memory(err);
    if (reader->registered.is_new &&
        !database_each_row(reader->database, take_string, reader, err,
                           "SELECT value FROM StringIds WHERE id = %lld LIMIT 1", (long long)values[TEXT_ID]))
        return false;
    if (string->exists) {
        row->label = reader->strings.data + string->offset;
        row->length = string->length;
    }
    return true;
}

static bool take_domain(struct range_reader *reader, struct range_row *row, struct error *err)
{
    const int64_t key[] = {process_in_global_id(or_zero(row->global_tid)), row->domain};
    const char *known = recorder_domain_of(reader->recorder, row);
    row->length = strnlen(row->label, row->length);
    const bool is_known = known && strlen(known) == row->length && memcmp(known, row->label, row->length) == 0;
    reader->has_late_name |= !is_known && KEYED_FIND(&reader->used_domains, bool, key);
    return recorder_name_domain(reader->recorder, row, err);
}

static bool take_event(struct range_reader *reader, const struct scan_batch *batch, const int64_t *values,
                       struct error *err)
{
    const int64_t type = values[EVENT_TYPE];
    struct range_row row = {or_zero(values[START]), values[END], values[GLOBAL_TID], or_zero(values[DOMAIN]),
                            .crosses_threads =
                                values[END_GLOBAL_TID] != NO_VALUE && values[END_GLOBAL_TID] != values[GLOBAL_TID]};
    if (values[PAYLOAD] != NO_VALUE && !reader->is_second_scan) {
        const struct scanned_text blob = scan_text(batch, values[PAYLOAD]);
        const struct payload payload = {
            {row.domain, 0}, or_zero(row.global_tid), row.start, (const uint8_t *)blob.bytes, blob.length};
        if (!nsys_take_payload(&reader->payloads, payload, err))
            return false;
    }
    if (type == DOMAIN_CREATION && !reader->is_second_scan)
        return find_label(reader, batch, values, &row, err) && take_domain(reader, &row, err);
    if ((type != PUSH_POP && type != START_END && type != IMPORTED_PUSH_POP && type != IMPORTED_START_END) ||
        row.global_tid == NO_VALUE)
        return true;
    const int64_t key[] = {process_in_global_id(row.global_tid), row.domain};
    return (row.domain == 0 || KEYED_ITEM(&reader->used_domains, bool, key) || error_no_memory(err)) &&
           find_label(reader, batch, values, &row, err) && recorder_take_range(reader->recorder, &row, err);
}

static bool take_events(void *reader, const struct scan_batch *batch, struct error *err)
{
    bool ok = true;
    for (size_t row = 0; ok && row < batch->row_count; row++)
        ok = take_event(reader, batch, batch->values + row * COLUMN_COUNT, err);
    return ok;
}

static bool scan_events(struct range_reader *reader, struct error *err)
{
    const char *const columns[COLUMN_COUNT] = {"start",
                                               "end",
                                               "eventType",
                                               "globalTid",
                                               "endGlobalTid",
                                               "domainId",
                                               database_has_table(reader->database, "StringIds") ? "textId" : NULL,
                                               "text",
                                               reader->payloads.schemas.keys.count > 0 ? "binaryData" : NULL};
    const struct scan scan = {NVTX_TABLE,
                              columns,
                              COLUMN_COUNT,
                              "Reading ranges",
                              take_events,
                              reader,
                              .text_columns = 1U << TEXT | 1U << PAYLOAD,
                              .is_ordered = true,
                              .is_lenient = true};
    return table_scan(reader->database, &scan, err);
}

bool nsys_read_ranges(const struct database *database, struct recorder *recorder, struct error *err)
{
    struct range_reader reader = {database, .recorder = recorder};
    /* A scan takes a missing column for NULLs, but a table that lacks one of these is damaged. */
    bool ok = database_each_row(database, row_append_text, &reader.strings, err,
                                "SELECT start, [end], eventType FROM " NVTX_TABLE " LIMIT 0") &&
              nsys_read_schemas(database, &reader.payloads, err) && scan_events(&reader, err);
    if (ok && reader.has_late_name) {
        recorder->events->range_count = recorder->events->cross_thread_range_count = 0;
        reader.is_second_scan = true;
        ok = scan_events(&reader, err);
    }
    recorder_close_ranges(recorder);
    if (ok)
        payloads_add_messages(&reader.payloads, recorder->events);
    payloads_free(&reader.payloads);
    keyed_free(&reader.registered);
    keyed_free(&reader.used_domains);
    text_free(&reader.strings);
    return ok;
}

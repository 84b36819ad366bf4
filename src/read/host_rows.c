#include "read/host_rows.h"

#include "format/json.h"

enum { START, END, PROCESS, THREAD_OR_STREAM, CORRELATION_OR_LABEL, LAST };

static uint32_t thread_in(struct host_events *events, sqlite3_stmt *row)
{
    return host_thread(events, sqlite3_column_int64(row, PROCESS), sqlite3_column_int64(row, THREAD_OR_STREAM));
}

static uint64_t key_in(sqlite3_stmt *row)
{
    return call_key(sqlite3_column_int64(row, PROCESS), row_integer(row, CORRELATION_OR_LABEL));
}

static uint32_t text_in(struct host_events *events, sqlite3_stmt *row, int column)
{
    const char *text = row_text(row, column);
    return host_text(events, text, strlen(text));
}

bool host_take_call(void *events, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    host_add_call(events, (struct host_call){row_integer(row, START), row_integer(row, END), key_in(row),
                                             thread_in(events, row), text_in(events, row, LAST)});
    return true;
}

bool host_take_link(void *events, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    struct host_link link = {
        row_integer(row, START), 0, row_integer(row, THREAD_OR_STREAM), NO_VALUE, key_in(row), 0, NO_CALL};
    if (row_integer(row, CORRELATION_OR_LABEL) > 0 &&
        !__builtin_sub_overflow(row_integer(row, END), link.start, &link.duration))
        host_add_link(events, link);
    return true;
}

bool host_take_range(void *events, sqlite3_stmt *row, struct error *err)
{
    struct host_range range = {row_integer(row, START),
                               row_integer(row, END),
                               thread_in(events, row),
                               text_in(events, row, CORRELATION_OR_LABEL),
                               NO_TEXT,
                               RANGE_MARKED};
    struct json json;
    json_open_string(&json, sqlite3_column_count(row) > LAST ? row_text(row, LAST) : "", err);
    for (bool is_in = json_enter_object(&json); is_in && json_next_key(&json);) {
        if (!json_is(&json, "message"))
            json_skip(&json);
        else if (json_scalar(&json))
            range.label = host_text(events, json.text, json.length);
    }
    json_free(&json);
    if (range.start != NO_VALUE)
        host_add_range(events, range);
    return true;
}

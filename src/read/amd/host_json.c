/* Host events in rocprofv3's JSON. A record names its call, or its marker's text, by number, and the tables of those
 * may come after it. */
#include <stdlib.h>

#include "base/array.h"
#include "format/json.h"
#include "read/amd/host.h"

enum number { START, END, THREAD, CORRELATION, KIND, OPERATION, KEY, NUMBER_COUNT };
enum list { LIST_OF_WORK, LIST_OF_CALLS, LIST_OF_MARKERS, LIST_OF_TEXTS };

struct record {
    int64_t numbers[NUMBER_COUNT];
    enum list list;
};

struct parser {
    struct json json;
    struct host_events *events;
    int64_t process;
    struct record *records; /* calls and markers of this process */
    size_t record_count, record_capacity;
    struct interner keys; /* a kind and an operation; or -1 and a correlation id, for a marker */
    uint32_t *texts;
    size_t text_capacity;
};

static void read_text(struct parser *parser, int64_t kind, int64_t number)
{
    const int64_t key[] = {kind, number};
    uint32_t id = 0;
    if (!json_scalar(&parser->json))
        return;
    parser->events->failed =
        parser->events->failed ||
        !array_reserve(&parser->texts, &parser->text_capacity, (size_t)parser->keys.count + 1, sizeof id) ||
        !interner_add(&parser->keys, key, sizeof key, &id);
    if (!parser->events->failed)
        parser->texts[id] = host_text(parser->events, parser->json.text, parser->json.length);
}

static void read_fields(struct parser *parser, struct record *record, bool is_outermost)
{
    static const char *const keys[NUMBER_COUNT] = {
        "start_timestamp", "end_timestamp", "thread_id", "internal", "kind", "operation", "key"};
    struct json *json = &parser->json;
    for (bool is_in = json_enter_object(json); is_in && json_next_key(json);) {
        const size_t number = json_key_index(json, keys, NUMBER_COUNT);
        if (number < NUMBER_COUNT)
            record->numbers[number] = json_scaled(json, 0);
        else if (is_outermost && json_is(json, "correlation_id"))
            read_fields(parser, record, false);
        else if (record->list == LIST_OF_TEXTS && json_is(json, "value"))
            read_text(parser, -1, record->numbers[KEY]);
        else
            json_skip(json);
    }
}

static void read_list(struct parser *parser, enum list list)
{
    for (bool is_in = json_enter_array(&parser->json); is_in && json_next_item(&parser->json);) {
        struct record record = {.list = list};
        const int64_t *numbers = record.numbers;
        read_fields(parser, &record, true);
        if (parser->json.state != JSON_READING || list == LIST_OF_TEXTS || numbers[START] < 0 ||
            numbers[END] < numbers[START])
            continue;
        if (list == LIST_OF_WORK)
            host_add_link(parser->events,
                          (struct host_link){numbers[START], numbers[END] - numbers[START], NO_VALUE, NO_VALUE,
                                             call_key(parser->process, numbers[CORRELATION]), 0, NO_CALL});
        else if (array_reserve(&parser->records, &parser->record_capacity, parser->record_count + 1, sizeof record))
            parser->records[parser->record_count++] = record;
        else
            parser->events->failed = true;
    }
}

static void read_operations(struct parser *parser)
{
    struct json *json = &parser->json;
    int64_t kind = 0;
    for (bool is_in = json_enter_array(json); is_in && json_next_item(json); kind++) {
        for (bool is_in_kind = json_enter_object(json); is_in_kind && json_next_key(json);) {
            if (!json_is(json, "operations")) {
                json_skip(json);
                continue;
            }
            int64_t operation = 0;
            for (bool is_in_list = json_enter_array(json); is_in_list && json_next_item(json);)
                read_text(parser, kind, operation++);
        }
    }
}

enum place { IN_PROCESS, IN_STRINGS, IN_RECORDS };

static void read_members(struct parser *parser, enum place place)
{
    struct json *json = &parser->json;
    for (bool is_in = json_enter_object(json); is_in && json_next_key(json);) {
        if (place == IN_PROCESS && (json_is(json, "strings") || json_is(json, "buffer_records")))
            read_members(parser, json_is(json, "strings") ? IN_STRINGS : IN_RECORDS);
        else if (place == IN_STRINGS && json_is(json, "buffer_records"))
            read_operations(parser);
        else if (json_is(json, "marker_api"))
            read_list(parser, place == IN_STRINGS ? LIST_OF_TEXTS : LIST_OF_MARKERS);
        else if (json_is(json, "hip_api"))
            read_list(parser, LIST_OF_CALLS);
        else if (json_is(json, "kernel_dispatch") || json_is(json, "memory_copy"))
            read_list(parser, LIST_OF_WORK);
        else
            json_skip(json);
    }
}

static void finish_process(struct parser *parser)
{
    struct host_events *events = parser->events;
    for (const struct record *record = parser->records; record < parser->records + parser->record_count; record++) {
        const int64_t *numbers = record->numbers;
        const bool is_call = record->list == LIST_OF_CALLS;
        const int64_t key[] = {is_call ? numbers[KIND] : -1, numbers[is_call ? OPERATION : CORRELATION]};
        uint32_t id = 0;
        const uint32_t text =
            interner_find(&parser->keys, key, sizeof key, &id) ? parser->texts[id] : host_text(events, "", 0);
        const uint32_t thread = host_thread(events, parser->process, MAX(numbers[THREAD], 0));
        if (is_call)
            host_add_call(events, (struct host_call){numbers[START], numbers[END],
                                                     call_key(parser->process, numbers[CORRELATION]), thread, text});
        else
            host_add_range(events,
                           (struct host_range){numbers[START], numbers[END], thread, text, NO_TEXT, RANGE_MARKED});
    }
    parser->record_count = 0;
    parser->process++;
    interner_free(&parser->keys);
}

bool rocprofv3_json_read_host(const char *path, struct progress *progress, struct host_events *events,
                              struct error *err)
{
    struct source *source = NULL;
    progress_begin(progress, "Reading calls", 0);
    if (!source_open(path, progress, &source, err))
        return false;
    struct parser parser = {.events = events};
    struct json *json = &parser.json;
    source_consume(source, json_preamble_length(source->data));
    json_open(json, source, err);
    for (bool is_in = json_enter_object(json) && json_next_key(json) && json_enter_array(json);
         is_in && json_next_item(json);) {
        read_members(&parser, IN_PROCESS);
        finish_process(&parser);
    }
    /* Damage was reported when the dispatches were read. */
    const bool ok = json->state != JSON_FAILED;
    json_free(json);
    free(parser.records);
    free(parser.texts);
    source_free(source);
    return ok;
}

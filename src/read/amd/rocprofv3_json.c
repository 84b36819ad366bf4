/* The PID_results.json of rocprofv3. Records name their kernels, agents, counters and instructions by number, and the
 * tables of those may come before or after them, so numbers stand in until the process ends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "read/amd/agents.h"
#include "read/amd/formats.h"
#include "read/amd/names.h"
#include "read/amd/passes.h"
#include "read/amd/samples.h"

#define ROOT "rocprofiler-sdk-tool"

enum table { SYMBOLS, COUNTER_NAMES, COPY_OPERATIONS, INSTRUCTIONS, COMMENTS };
enum { DEEPEST_FIELD = 3 }; /* in objects within a record */

/* The numbers of any record, at whatever depth they stand. */
enum number {
    START,
    END,
    DISPATCH_ID,
    KERNEL_ID,
    AGENT,
    QUEUE,
    STREAM,
    LDS,
    SCRATCH,
    OPERATION,
    SOURCE,
    DESTINATION,
    BYTES,
    VGPRS,
    AGPRS,
    SGPRS,
    INSTRUCTION,
    CODE_OBJECT,
    OFFSET,
    ISSUED,
    ID,
    NUMBER_COUNT,
};

static const char *const number_keys[NUMBER_COUNT] = {
    "start_timestamp",
    "end_timestamp",
    "dispatch_id",
    "kernel_id",
    "agent_id",
    "queue_id",
    "stream_id",
    "group_segment_size",
    "private_segment_size",
    "operation",
    "src_agent_id",
    "dst_agent_id",
    "bytes",
    "arch_vgpr_count",
    "accum_vgpr_count",
    "sgpr_count",
    "inst_index",
    "code_object_id",
    "code_object_offset",
    "wave_issued",
    "id",
};

struct record {
    int64_t numbers[NUMBER_COUNT];
    struct extent grid, workgroup;
};

struct entry {
    uint32_t text; /* an id in the parser's `texts` */
    int64_t vgprs, agprs, sgprs;
};

struct parser {
    struct json json;
    struct amd_run traced, counted; /* a launch's name is a kernel id or, below 0, a copy's operation */
    struct interner keys;           /* of the entries: a table and a number */
    struct entry *entries;
    size_t entry_capacity;
    struct interner texts;
    struct text name, other_name; /* of the record in hand */
    struct reading {
        int64_t counter;
        double value;
    } * readings; /* likewise */
    size_t reading_count, reading_capacity;
    struct vgpr_evidence loaded_vgprs;
    bool lacks_symbols; /* for some kernel of the run that is being named */
    bool failed;
};

static void add_entry(struct parser *parser, enum table table, int64_t number, const char *text,
                      const struct record *record)
{
    const int64_t key[] = {table, number};
    struct entry entry = {0, record ? record->numbers[VGPRS] : 0, record ? record->numbers[AGPRS] : 0,
                          record ? record->numbers[SGPRS] : 0};
    uint32_t id = 0;
    if (table == SYMBOLS)
        vgpr_evidence_add(&parser->loaded_vgprs, entry.vgprs, entry.agprs, NO_READING);
    parser->failed =
        parser->failed ||
        !array_reserve(&parser->entries, &parser->entry_capacity, (size_t)parser->keys.count + 1, sizeof entry) ||
        !interner_add(&parser->texts, text, strlen(text), &entry.text) ||
        !interner_add(&parser->keys, key, sizeof key, &id);
    if (!parser->failed)
        parser->entries[id] = entry;
}

static const struct entry *find_entry(const struct parser *parser, enum table table, int64_t number)
{
    const int64_t key[] = {table, number};
    uint32_t id = 0;
    return interner_find(&parser->keys, key, sizeof key, &id) ? &parser->entries[id] : NULL;
}

static const char *find_text(const struct parser *parser, enum table table, int64_t number, const char *otherwise)
{
    const struct entry *entry = find_entry(parser, table, number);
    return entry ? interner_key(&parser->texts, entry->text) : otherwise;
}

/* 7, true, or {"handle": 7} */
static int64_t read_number(struct json *json)
{
    const char first = json_peek(json);
    if (first == 't' || first == 'f')
        return json_scalar(json) && json_is(json, "true");
    if (first != '{')
        return json_scaled(json, 0);
    int64_t value = NO_VALUE;
    for (json_enter_object(json); json_next_key(json);) {
        if (json_is(json, "handle"))
            value = json_scaled(json, 0);
        else
            json_skip(json);
    }
    return value;
}

static struct extent read_extent(struct json *json)
{
    struct extent extent = UNKNOWN_EXTENT;
    for (bool is_in = json_enter_object(json); is_in && json_next_key(json);) {
        int64_t *side = json_is(json, "x")   ? &extent.x
                        : json_is(json, "y") ? &extent.y
                        : json_is(json, "z") ? &extent.z
                                             : NULL;
        if (side)
            *side = json_scaled(json, 0);
        else
            json_skip(json);
    }
    return extent;
}

static void read_readings(struct parser *parser)
{
    struct json *json = &parser->json;
    for (bool is_in = json_enter_array(json); is_in && json_next_item(json);) {
        struct reading reading = {NO_VALUE, NO_READING};
        for (bool is_in_item = json_enter_object(json); is_in_item && json_next_key(json);) {
            if (json_is(json, "counter_id"))
                reading.counter = read_number(json);
            else if (json_is(json, "value"))
                reading.value = json_real(json);
            else
                json_skip(json);
        }
        parser->failed |=
            !array_reserve(&parser->readings, &parser->reading_capacity, parser->reading_count + 1, sizeof reading);
        if (!parser->failed)
            parser->readings[parser->reading_count++] = reading;
    }
}

static void read_fields(struct parser *parser, struct record *record, int depth)
{
    static const char *const containers[] = {"dispatch_info", "dispatch_data", "record", "pc", "snapshot"};
    struct json *json = &parser->json;
    for (bool is_in = json_enter_object(json); is_in && json_next_key(json);) {
        const size_t number = json_key_index(json, number_keys, NUMBER_COUNT);
        if (number < NUMBER_COUNT)
            record->numbers[number] = read_number(json);
        else if (depth < DEEPEST_FIELD && json_key_index(json, containers, COUNT_OF(containers)) < COUNT_OF(containers))
            read_fields(parser, record, depth + 1);
        else if (json_is(json, "grid_size"))
            record->grid = read_extent(json);
        else if (json_is(json, "workgroup_size"))
            record->workgroup = read_extent(json);
        else if (json_is(json, "kernel_name") || json_is(json, "name") || json_is(json, "stall_reason"))
            json_copy(json, &parser->name);
        else if (json_is(json, "formatted_kernel_name"))
            json_copy(json, &parser->other_name);
        else if (json_is(json, "records"))
            read_readings(parser);
        else
            json_skip(json);
    }
}

typedef void record_handler(struct parser *parser, const struct record *record);

static void read_records(struct parser *parser, record_handler *take)
{
    struct json *json = &parser->json;
    for (bool is_in = json_enter_array(json); is_in && json_next_item(json);) {
        struct record record = {.grid = UNKNOWN_EXTENT, .workgroup = UNKNOWN_EXTENT};
        for (size_t i = 0; i < NUMBER_COUNT; i++)
            record.numbers[i] = NO_VALUE;
        text_truncate(&parser->name, 0);
        text_truncate(&parser->other_name, 0);
        parser->reading_count = 0;
        read_fields(parser, &record, 0);
        if (json->state == JSON_READING)
            take(parser, &record);
    }
}

static void take_symbol(struct parser *parser, const struct record *record)
{
    const struct text *name = parser->name.length > 0 ? &parser->name : &parser->other_name;
    if (name->length > 0)
        add_entry(parser, SYMBOLS, record->numbers[KERNEL_ID], text_string(name), record);
}

static void take_counter_name(struct parser *parser, const struct record *record)
{
    add_entry(parser, COUNTER_NAMES, record->numbers[ID], text_string(&parser->name), NULL);
}

static uint32_t add_kernel(struct amd_run *run, const struct record *record)
{
    const int64_t *numbers = record->numbers;
    struct amd_launch launch = {MAX(numbers[KERNEL_ID], 0), numbers[AGENT], NO_VALUE,
                                numbers[STREAM] != NO_VALUE ? numbers[STREAM] : numbers[QUEUE], UNKNOWN_SHAPE};
    launch.shape.static_shared = numbers[LDS];
    launch.shape.scratch = numbers[SCRATCH];
    amd_shape_set_sizes(&launch.shape, record->grid, record->workgroup);
    return amd_run_add(run, numbers[DISPATCH_ID], numbers[START], numbers[END], &launch);
}

static void take_kernel(struct parser *parser, const struct record *record)
{
    add_kernel(&parser->traced, record);
}

/* It is not yet known which of a copy's two agents is the GPU, so the source agent is kept in the GPU index for now. */
static void take_copy(struct parser *parser, const struct record *record)
{
    const int64_t *numbers = record->numbers;
    struct amd_launch launch = {-1 - MIN(MAX(numbers[OPERATION], 0), INT32_MAX), numbers[DESTINATION], numbers[SOURCE],
                                numbers[STREAM], UNKNOWN_SHAPE};
    launch.shape.bytes = numbers[BYTES];
    amd_run_add(&parser->traced, NO_VALUE, numbers[START], numbers[END], &launch);
}

static void take_counters(struct parser *parser, const struct record *record)
{
    struct amd_run *run = &parser->counted;
    const uint32_t row = amd_run_row(run, add_kernel(run, record));
    for (const struct reading *reading = parser->readings; reading < parser->readings + parser->reading_count;
         reading++)
        amd_run_add_to_counter(run, counters_column(&run->counters, number_scaled(MAX(reading->counter, 0), 0, 0).text),
                               row, reading->value);
}

static void take_sample(struct parser *parser, const struct record *record)
{
    const int64_t *numbers = record->numbers;
    const struct amd_site site = {numbers[DISPATCH_ID],
                                  numbers[CODE_OBJECT],
                                  numbers[OFFSET],
                                  numbers[ISSUED],
                                  0,
                                  numbers[INSTRUCTION],
                                  amd_sample_text(&parser->traced, text_string(&parser->name))};
    amd_add_sample(&parser->traced, &site, 1);
}

static void read_texts(struct parser *parser, enum table table)
{
    struct json *json = &parser->json;
    int64_t number = 0;
    for (bool is_in = json_enter_array(json); is_in && json_next_item(json); number++) {
        json_copy(json, &parser->name);
        add_entry(parser, table, number, text_string(&parser->name), NULL);
    }
}

static void read_operations(struct parser *parser)
{
    struct json *json = &parser->json;
    for (bool is_in = json_enter_array(json); is_in && json_next_item(json);) {
        bool is_of_copies = false;
        for (bool is_in_kind = json_enter_object(json); is_in_kind && json_next_key(json);) {
            if (json_is(json, "kind"))
                is_of_copies = json_scalar(json) && json_is(json, "MEMORY_COPY");
            else if (is_of_copies && json_is(json, "operations"))
                read_texts(parser, COPY_OPERATIONS);
            else
                json_skip(json);
        }
    }
}

static void read_strings(struct parser *parser)
{
    struct json *json = &parser->json;
    for (bool is_in = json_enter_object(json); is_in && json_next_key(json);) {
        if (json_is(json, "pc_sample_instructions"))
            read_texts(parser, INSTRUCTIONS);
        else if (json_is(json, "pc_sample_comments"))
            read_texts(parser, COMMENTS);
        else if (json_is(json, "buffer_records"))
            read_operations(parser);
        else
            json_skip(json);
    }
}

static void read_agents(struct parser *parser)
{
    for (bool is_in = json_enter_array(&parser->json); is_in && json_next_item(&parser->json);) {
        struct agent_draft draft = {0};
        agent_draft_read_json(&draft, &parser->json);
        amd_add_agent(&parser->traced, &draft, NO_VALUE, NO_VALUE);
    }
}

static void read_members(struct parser *parser, bool is_outermost)
{
    static const struct {
        const char *key;
        record_handler *take;
    } lists[] = {
        {"kernel_symbols", take_symbol},       {"counters", take_counter_name},
        {"kernel_dispatch", take_kernel},      {"memory_copy", take_copy},
        {"counter_collection", take_counters}, {"pc_sample_host_trap", take_sample},
        {"pc_sample_stochastic", take_sample},
    };
    struct json *json = &parser->json;
    for (bool is_in = json_enter_object(json); is_in && json_next_key(json);) {
        size_t list = 0;
        while (list < COUNT_OF(lists) && !json_is(json, lists[list].key))
            list++;
        if (list < COUNT_OF(lists))
            read_records(parser, lists[list].take);
        else if (json_is(json, "agents"))
            read_agents(parser);
        else if (json_is(json, "strings"))
            read_strings(parser);
        else if (is_outermost && (json_is(json, "buffer_records") || json_is(json, "callback_records")))
            read_members(parser, false);
        else
            json_skip(json);
    }
}

static void name_launch(void *context, struct amd_run *run, struct amd_launch *launch)
{
    struct parser *parser = context;
    static const char *const usual_operations[] = {"NONE", "HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST",
                                                   "DEVICE_TO_DEVICE"};
    if (launch->name < 0) {
        const size_t operation = (size_t)(-1 - launch->name);
        const char *name =
            amd_any_copy_name(find_text(parser, COPY_OPERATIONS, (int64_t)operation,
                                        operation < COUNT_OF(usual_operations) ? usual_operations[operation] : ""));
        launch->name = amd_run_name(run, name);
        launch->agent = strstr(name, "Host-to-Host")  ? NO_VALUE
                        : amd_copy_is_on_source(name) ? launch->gpu
                                                      : launch->agent;
        launch->gpu = NO_VALUE;
        return;
    }
    char nameless[48];
    snprintf(nameless, sizeof nameless, "[kernel %lld]", (long long)launch->name);
    const struct entry *symbol = find_entry(parser, SYMBOLS, launch->name);
    parser->lacks_symbols |= !symbol;
    launch->name = amd_run_name(run, find_text(parser, SYMBOLS, launch->name, nameless));
    launch->shape.registers = symbol ? symbol->vgprs : NO_VALUE;
    launch->shape.accumulation_registers = symbol ? symbol->agprs : NO_VALUE;
    launch->shape.scalar_registers = symbol ? symbol->sgprs : NO_VALUE;
}

static void name_launches(struct parser *parser, struct amd_run *run)
{
    parser->lacks_symbols = false;
    run->loaded_vgprs = parser->loaded_vgprs;
    amd_run_revise_launches(run, name_launch, parser);
    if (parser->lacks_symbols)
        amd_run_note(run, NOTE_WARNING, "some kernels are not among its symbols, and go by their numbers");
}

static void name_counters(const struct parser *parser, struct amd_run *run)
{
    struct counters numbered = run->counters;
    run->counters = (struct counters){.failed = numbered.failed};
    for (uint32_t row = 0; row < numbered.row_count; row++)
        counters_add_row(&run->counters, 1);
    for (uint32_t column = 0; column < numbered.names.count; column++) {
        int64_t number = 0;
        const char *spelled = counters_name(&numbered, column);
        number_parse_integer(spelled, &number);
        counters_copy_column(&run->counters, find_text(parser, COUNTER_NAMES, number, spelled), &numbered, column, NULL,
                             0);
    }
    counters_free(&numbered);
}

static void name_instructions(const struct parser *parser, struct amd_run *run)
{
    struct interner numbered = run->sites;
    int64_t *counts = run->site_counts;
    run->sites = (struct interner){0};
    run->site_counts = NULL;
    run->site_capacity = 0;
    for (uint32_t i = 0; i < numbered.count; i++) {
        struct amd_site site = *(const struct amd_site *)interner_key(&numbered, i);
        site.source = amd_sample_text(run, find_text(parser, COMMENTS, site.instruction, ""));
        site.instruction = amd_sample_text(run, find_text(parser, INSTRUCTIONS, site.instruction, ""));
        amd_add_sample(run, &site, counts[i]);
    }
    free(counts);
    interner_free(&numbered);
}

static bool finish_process(struct parser *parser, struct amd_run *run, struct error *err)
{
    struct amd_run *traced = &parser->traced;
    struct amd_run *counted = &parser->counted;
    name_launches(parser, traced);
    name_launches(parser, counted);
    name_counters(parser, counted);
    name_instructions(parser, traced);
    traced->is_trace = traced->dispatch_count > 0;
    bool is_attached = false;
    const bool ok =
        (!(parser->failed || traced->counters.failed || counted->counters.failed) || error_no_memory(err)) &&
        amd_attach_by_id(traced, counted, &is_attached, err);
    if (ok && !is_attached)
        amd_run_append(traced, counted);
    if (ok)
        amd_run_append(run, traced);
    amd_run_free(traced);
    amd_run_free(counted);
    interner_free(&parser->keys);
    return ok;
}

static bool probe(const struct input *input)
{
    const char *start = input->source->data + strspn(input->source->data, " \t\r\n");
    return *start == '{' && string_starts_with(start + 1 + strspn(start + 1, " \t\r\n"), "\"" ROOT "\"");
}

static bool read_json(const struct input *input, struct amd_run *run, struct error *err)
{
    struct parser parser = {0};
    struct json *json = &parser.json;
    json_open(json, input->source, err);
    bool ok = true;
    for (bool is_in = json_enter_object(json) && json_next_key(json) && json_enter_array(json);
         ok && is_in && json_next_item(json);) {
        read_members(&parser, true);
        ok = json->state != JSON_FAILED && finish_process(&parser, run, err);
    }
    run->format = FORMAT_ROCPROFV3_JSON;
    ok = ok && amd_report_json(json, run, err);
    json_free(json);
    free(parser.entries);
    free(parser.readings);
    interner_free(&parser.keys);
    interner_free(&parser.texts);
    text_free(&parser.name);
    text_free(&parser.other_name);
    amd_run_free(&parser.traced);
    amd_run_free(&parser.counted);
    return ok;
}

const struct amd_format rocprofv3_json_format = {probe, read_json};

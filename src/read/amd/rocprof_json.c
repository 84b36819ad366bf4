/* The results.json of the first rocprof: a Chrome trace whose arguments hold the exact times. */
#include <string.h>

#include "read/amd/formats.h"
#include "read/amd/names.h"

enum number {
    START,
    END,
    DEVICE,
    GPU,
    QUEUE,
    STREAM,
    GRID,
    WORKGROUP,
    LDS,
    SCRATCH,
    VGPRS,
    AGPRS,
    SGPRS,
    NUMBER_COUNT
};

static bool probe(const struct input *input)
{
    const char *head = input->source->data;
    return head[strspn(head, " \t\r\n")] == '{' && strstr(head, "\"traceEvents\"") && strstr(head, "\"BeginNs\"");
}

static void read_arguments(struct json *json, int64_t *numbers, struct text *name)
{
    static const char *const keys[NUMBER_COUNT] = {"BeginNs",   "EndNs",      "dev-id", "gpu-id", "queue-id",
                                                   "stream-id", "grd",        "wgr",    "lds",    "scr",
                                                   "arch_vgpr", "accum_vgpr", "sgpr"};
    for (bool is_in = json_enter_object(json); is_in && json_next_key(json);) {
        const size_t number = json_key_index(json, keys, NUMBER_COUNT);
        if (number < NUMBER_COUNT)
            numbers[number] = json_scaled(json, 0);
        else if (json_is(json, "KernelName") || (json_is(json, "Name") && name->length == 0))
            json_copy(json, name);
        else
            json_skip(json);
    }
}

static void read_event(struct json *json, struct text *name, struct amd_run *run)
{
    int64_t numbers[NUMBER_COUNT];
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        numbers[i] = NO_VALUE;
    text_truncate(name, 0);
    for (bool is_in = json_enter_object(json); is_in && json_next_key(json);) {
        if (json_is(json, "args"))
            read_arguments(json, numbers, name);
        else
            json_skip(json);
    }
    struct amd_launch launch = UNKNOWN_AMD_LAUNCH;
    launch.agent = numbers[DEVICE] != NO_VALUE ? numbers[DEVICE] : numbers[GPU];
    if (json->state != JSON_READING || (launch.agent == NO_VALUE && !amd_copy_name(text_string(name))))
        return;
    launch.name = amd_run_name(run, text_string(name));
    launch.stream = numbers[STREAM] != NO_VALUE ? numbers[STREAM] : numbers[QUEUE];
    launch.shape.static_shared = numbers[LDS];
    launch.shape.scratch = numbers[SCRATCH];
    launch.shape.registers = numbers[VGPRS];
    launch.shape.accumulation_registers = numbers[AGPRS];
    launch.shape.scalar_registers = numbers[SGPRS];
    amd_shape_set_sizes(&launch.shape, (struct extent){numbers[GRID], 1, 1}, (struct extent){numbers[WORKGROUP], 1, 1});
    amd_run_add(run, NO_VALUE, numbers[START], numbers[END], &launch);
}

static bool read_json(const struct input *input, struct amd_run *run, struct error *err)
{
    struct json json;
    struct text name = {0};
    json_open(&json, input->source, err);
    run->format = FORMAT_ROCPROF_JSON;
    run->is_trace = true;
    for (bool is_in = json_enter_object(&json); is_in && json_next_key(&json);) {
        if (!json_is(&json, "traceEvents")) {
            json_skip(&json);
            continue;
        }
        for (bool is_in_list = json_enter_array(&json); is_in_list && json_next_item(&json);)
            read_event(&json, &name, run);
        break; /* what follows is about the machine, and not always JSON */
    }
    run->counters.failed |= name.failed;
    const bool ok = amd_report_json(&json, run, err);
    json_free(&json);
    text_free(&name);
    return ok;
}

const struct amd_format rocprof_json_format = {probe, read_json};

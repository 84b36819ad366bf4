/* The JSON of PyTorch's profiler, from 2021 on, and that of JAX's. */
#include "read/reader.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "read/torch/trace.h"

enum { WARP_THREADS = 32 };

static bool probe(const struct input *input)
{
    static const char *const keys[] = {"\"traceEvents\"", "\"deviceProperties\"", "\"distributedInfo\"",
                                       "\"baseTimeNanoseconds\""};
    const char *head = input->source->data + strspn(input->source->data, " \t\r\n");
    for (size_t i = 0; *head == '{' && i < COUNT_OF(keys); i++) {
        if (strstr(head, keys[i]))
            return true;
    }
    /* The user's metadata may fill the head, but comes after the version. */
    if (*head == '{')
        return input->source->length >= SOURCE_HEAD_BYTES && strstr(head, "\"schemaVersion\"");
    return *head == '[' && head[1 + strspn(head + 1, " \t\r\n,")] == '{' && strstr(head, "\"ph\"");
}

static void read_device(struct torch_trace *trace)
{
    struct json *json = &trace->json;
    struct torch_device device = {(int64_t)trace->device_count, NO_VALUE, "", UNKNOWN_LIMITS};
    int64_t threads = NO_VALUE;
    const struct {
        const char *key;
        int64_t *value;
    } numbers[] = {
        {"id", &device.id},
        {"warpSize", &device.warp_size},
        {"computeMajor", &device.limits.major},
        {"major", &device.limits.major},
        {"computeMinor", &device.limits.minor},
        {"minor", &device.limits.minor},
        {"numSms", &device.limits.sms},
        {"multiProcessorCount", &device.limits.sms},
        {"maxThreadsPerMultiprocessor", &threads},
        {"regsPerMultiprocessor", &device.limits.registers},
        {"sharedMemPerMultiprocessor", &device.limits.shared_bytes},
    };
    for (bool is_in = json_enter_object(json); is_in && json_next_key(json);) {
        size_t i = 0;
        while (i < COUNT_OF(numbers) && !json_is(json, numbers[i].key))
            i++;
        if (i < COUNT_OF(numbers))
            *numbers[i].value = json_scaled(json, 0);
        else if (!json_is(json, "name"))
            json_skip(json);
        else if (json_scalar(json))
            snprintf(device.name, sizeof device.name, "%.*s", (int)MIN(json->length, sizeof device.name), json->text);
    }
    device.limits.warps = threads > 0 ? threads / WARP_THREADS : NO_VALUE;
    trace->host.failed |=
        !array_reserve(&trace->devices, &trace->device_capacity, trace->device_count + 1, sizeof device);
    if (!trace->host.failed)
        trace->devices[trace->device_count++] = device;
}

static void read_rank(struct torch_trace *trace)
{
    struct json *json = &trace->json;
    for (bool is_in = json_enter_object(json); is_in && json_next_key(json);) {
        if (json_is(json, "rank"))
            trace->rank = json_scaled(json, 0);
        else
            json_skip(json);
    }
    trace->rank = trace->rank >= 0 ? trace->rank : NO_VALUE;
}

static void read_members(struct torch_trace *trace)
{
    struct json *json = &trace->json;
    for (json_enter_object(json); !trace->host.failed && json_next_key(json);) {
        if (json_is(json, "traceEvents")) {
            torch_read_events(trace);
        } else if (json_is(json, "deviceProperties") || json_is(json, "computeProperties")) {
            for (bool is_in = json_enter_array(json); is_in && json_next_item(json);)
                read_device(trace);
        } else if (json_is(json, "distributedInfo")) {
            read_rank(trace);
        } else if (json_is(json, "baseTimeNanoseconds")) {
            trace->base = json_scaled(json, 0);
        } else {
            trace->is_of_amd |= json_is(json, "roctracer_version") || json_is(json, "hip_runtime_version");
            json_skip(json);
        }
    }
}

/* Reports what could not be read. Without any GPU work, that is an error. */
static bool report_damage(const struct torch_trace *trace, const struct source *source, struct builder *out,
                          struct error *err)
{
    const enum json_state state = trace->json.state;
    if (state == JSON_CUT_SHORT)
        error_write_kind(err, ERROR_CUT_SHORT, "it is cut short");
    if (builder_is_empty(out) && state != JSON_READING) {
        error_append(err, BEFORE_ANY_WORK);
        return false;
    }
    if (builder_is_empty(out) && trace->broken > 0)
        return error_set(err, "no GPU work in it, after leaving out %s event%s of malformed JSON",
                         number_count((int64_t)trace->broken).text, trace->broken == 1 ? "" : "s");
    if (builder_is_empty(out))
        return error_set_kind(
            err, ERROR_NO_GPU_WORK,
            "no GPU work in it; give the profiler activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]");
    if (trace->broken > 0)
        builder_note(out, NOTE_LOST_WORK, "left out %s event%s of malformed JSON",
                     number_count((int64_t)trace->broken).text, trace->broken == 1 ? "" : "s");
    if (trace->salvaged > 0)
        builder_note(out, NOTE_WARNING, "kept the times of %s GPU event%s of malformed JSON, but not all arguments",
                     number_count((int64_t)trace->salvaged).text, trace->salvaged == 1 ? "" : "s");
    if (trace->has_surplus)
        builder_note(out, NOTE_WARNING,
                     "left out what follows the end of the trace; if that is another, give each a file of its own");
    if (state != JSON_READING && !source->is_cut)
        builder_note(out, NOTE_LOST_WORK, "%s; kept the whole events before that", err->message);
    return true;
}

static void free_trace(struct torch_trace *trace)
{
    json_free(&trace->json);
    interner_free(&trace->names);
    interner_free(&trace->launches);
    interner_free(&trace->lane_keys);
    counters_free(&trace->counters);
    host_events_free(&trace->host);
    free(trace->timed.list);
    free(trace->counted.list);
    free(trace->jax_events);
    free(trace->lanes);
    free(trace->devices);
    text_free(&trace->name);
    text_free(&trace->shapes);
    text_free(&trace->scratch);
}

static bool load(const struct input *input, struct builder *out, struct error *err)
{
    struct torch_trace trace = {.base = NO_VALUE, .rank = NO_VALUE};
    json_open(&trace.json, input->source, err);
    (json_peek(&trace.json) == '[' ? torch_read_events : read_members)(&trace);
    /* To the very end, where a compressed file has its checksum. */
    trace.has_surplus = json_peek(&trace.json) != '\0';
    jax_settle_events(&trace);
    builder_set_format(out, trace.has_categories ? FORMAT_PYTORCH : FORMAT_JAX);
    const bool has_memory = !(trace.host.failed || trace.name.failed || trace.shapes.failed || trace.scratch.failed);
    const bool ok = trace.json.state != JSON_FAILED && (has_memory || error_no_memory(err)) &&
                    torch_finish(&trace, out, err) && report_damage(&trace, input->source, out, err);
    free_trace(&trace);
    return ok;
}

const struct reader torch_reader = {probe, load};

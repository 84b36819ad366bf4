#include "collect/amd/extra_counters.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/amd_specs.h"

/* Of the block SQ. ROCm's own definitions may lack them. */
static const struct event {
    const char *name;
    int64_t first_gfx, last_gfx;
    int number;
} events[] = {
    {"SQC_DCACHE_INFLIGHT_LEVEL", GFX_MI100, GFX_MI350, 337},
    {"SQ_VMEM_TA_ADDR_FIFO_FULL", GFX_MI200, GFX_MI200, 133},
    {"SQ_VMEM_TA_CMD_FIFO_FULL", GFX_MI200, GFX_MI200, 134},
    {"SQ_VMEM_WR_TA_DATA_FIFO_FULL", GFX_MI200, GFX_MI200, 136},
    {"SQ_VMEM_TA_ADDR_FIFO_FULL", GFX_LAST_MI300, GFX_LAST_MI300, 138},
    {"SQ_VMEM_TA_CMD_FIFO_FULL", GFX_LAST_MI300, GFX_LAST_MI300, 139},
    {"SQ_VMEM_WR_TA_DATA_FIFO_FULL", GFX_LAST_MI300, GFX_LAST_MI300, 141},
};

/* The length of the base counter's name in the name of a channel or accumulator. Otherwise the whole length. */
static size_t base_length(const char *name)
{
    return string_ends_with(name, ACCUMULATED) ? strlen(name) - strlen(ACCUMULATED) : strcspn(name, "[");
}

/* NULL unless we must define the counter that `name` is or is made from. */
static const struct event *event_of(const struct counter_target *target, const char *name)
{
    const int64_t gfx = amd_gfx_of(target->architecture);
    const size_t length = base_length(name);
    for (const struct event *event = events; event < events + COUNT_OF(events); event++) {
        if (gfx >= event->first_gfx && gfx <= event->last_gfx && strlen(event->name) == length &&
            string_starts_with(name, event->name) && !stock_has(&target->stock, name, length))
            return event;
    }
    return NULL;
}

bool extra_counter_is_possible(const struct counter_target *target, const char *name)
{
    const size_t length = base_length(name);
    const bool is_event = event_of(target, name) != NULL;
    if (!collector_is(target->collector, BY_ROCPROFILER_SDK) || stock_has(&target->stock, name, strlen(name)))
        return true;
    /* One counter that rocprofv3 does not know would cost the whole pass. */
    if (!name[length] && !is_event)
        return target->stock.names.count == 0;
    return target->collector->release >= ROCM_6_4 &&
           (is_event || target->stock.names.count == 0 || stock_has(&target->stock, name, length));
}

/* Appends the fields that define it; nothing for a counter that rocprofv3 has. */
static void write_fields(const struct counter_target *target, const char *name, struct text *out)
{
    const int length = (int)base_length(name);
    const long channel = name[length] == '[' ? strtol(name + length + 1, NULL, 10) : 0;
    const struct event *event = event_of(target, name);
    if (stock_has(&target->stock, name, strlen(name)))
        return;
    if (name[length] == '[' && amd_gfx_of(target->architecture) >= GFX_FIRST_MI300)
        text_printf(out, "expression: \"select(%.*s,[DIMENSION_XCC=[%ld], DIMENSION_INSTANCE=[%ld]])\"", length, name,
                    channel / L2_CHANNELS_PER_XCD, channel % L2_CHANNELS_PER_XCD);
    else if (name[length] == '[')
        text_printf(out, "expression: \"select(%.*s,[DIMENSION_INSTANCE=[%ld]])\"", length, name, channel);
    else if (name[length])
        text_printf(out, "expression: \"accumulate(%.*s, HIGH_RES)\"", length, name);
    else if (event)
        text_printf(out, "block: SQ, event: %d", event->number);
}

/* Each takes a single line, because the environment variable is limited in size. */
static void write_definition(const struct counter_target *target, const char *name, struct text *out)
{
    const bool is_list = target->collector->release >= ROCM_7_0;
    struct text fields = {0};
    write_fields(target, name, &fields);
    if (fields.length > 0 && is_list && out->length == 0)
        text_add(out, "rocprofiler-sdk:\n  counters-schema-version: 1\n  counters:\n");
    if (fields.length > 0)
        text_printf(out,
                    is_list ? "  - {name: \"%s\", description: gpuscope, properties: [], definitions: [{architectures: "
                              "[%s], %s}]}\n"
                            : "\"%s\": {description: gpuscope, architectures: {%s: {%s}}}\n",
                    name, target->architecture, text_string(&fields));
    out->failed |= fields.failed;
    text_free(&fields);
}

void extra_counters_write(const struct counter_target *target, const struct planned_pass *passes, size_t count,
                          struct text *out)
{
    struct interner names = {0};
    for (const struct planned_pass *pass = passes; pass < passes + count; pass++) {
        for (uint32_t i = 0, id = 0; i < pass->counters.count; i++) {
            const char *name = interner_key(&pass->counters, i);
            out->failed |= !interner_add(&names, name, strlen(name), &id);
        }
    }
    for (uint32_t id = 0; id < names.count; id++)
        write_definition(target, interner_key(&names, id), out);
    interner_free(&names);
}

#include "read/amd/agents.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "format/csv.h"
#include "format/csv_number.h"
#include "read/amd/formats.h"

#define HEADING "Node_Id,Agent_Type"

enum { AGENT_TYPE_GPU = 2 }; /* as the JSON numbers it */

void agent_draft_set(struct agent_draft *draft, const char *field, const char *value)
{
    static const char *const facts[][2] = {
        {"product_name", "gpu_model"},
        {"name", "gpu_arch"},
        {"device_id", "chip_id"},
        {"cu_count", "cu_per_gpu"},
        {"num_xcc", "num_xcd"},
        {"simd_per_cu", "simd_per_cu"},
        {"num_shader_banks", "se_per_gpu"},
        {"max_waves_per_cu", "max_waves_per_cu"},
        {"wave_front_size", "wave_size"},
        {"workgroup_max_size", "workgroup_max_size"},
        {"lds_size_in_kb", "lds_size_in_kb"},
        {"max_engine_clk_fcompute", "max_sclk"},
    };
    static const char *const identifiers[] = {"id.handle", "logical_node_id", "node_id", "gpu_index",
                                              "type",      "agent_type"};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (strcasecmp(field, facts[i][0]) == 0)
            system_set(&draft->facts, facts[i][1], value, FACT_RECORDED);
    }
    const size_t place = string_index(identifiers, COUNT_OF(identifiers), field);
    if (place < COUNT_OF(identifiers))
        system_set(&draft->raw, identifiers[place], value, FACT_RECORDED);
}

static void take_leaf(void *draft, const char *path, const char *value)
{
    agent_draft_set(draft, path, value);
}

void agent_draft_read_json(struct agent_draft *draft, struct json *json)
{
    json_each_leaf(json, take_leaf, draft);
}

static int64_t or_field(int64_t value, const struct agent_draft *draft, const char *field)
{
    int64_t number = NO_VALUE;
    return value == NO_VALUE && number_parse_scaled(system_text(&draft->raw, field), 0, &number) ? number : value;
}

void amd_add_agent(struct amd_run *run, struct agent_draft *draft, int64_t key, int64_t gpu)
{
    const bool is_gpu = gpu != NO_VALUE || strcasecmp(system_text(&draft->raw, "agent_type"), "GPU") == 0 ||
                        system_number(&draft->raw, "type") == AGENT_TYPE_GPU;
    struct amd_agent agent = {
        or_field(or_field(or_field(key, draft, "id.handle"), draft, "logical_node_id"), draft, "node_id"),
        or_field(gpu, draft, "gpu_index"), draft->facts};
    agent.gpu = agent.gpu >= 0 ? agent.gpu : (int64_t)run->agent_count;
    run->counters.failed |= draft->facts.failed || draft->raw.failed ||
                            !array_reserve(&run->agents, &run->agent_capacity, run->agent_count + 1, sizeof agent);
    if (is_gpu && !run->counters.failed)
        run->agents[run->agent_count++] = agent;
    else
        system_free(&draft->facts);
    system_free(&draft->raw);
    *draft = (struct agent_draft){0};
}

const struct amd_agent *amd_find_agent(const struct amd_run *run, const struct amd_launch *launch)
{
    for (size_t i = 0; i < run->agent_count; i++) {
        const struct amd_agent *agent = &run->agents[i];
        if (launch->gpu != NO_VALUE ? agent->gpu == launch->gpu
                                    : launch->agent != NO_VALUE && agent->key == launch->agent)
            return agent;
    }
    return NULL;
}

static void resolve_agent(void *unused, struct amd_run *run, struct amd_launch *launch)
{
    (void)unused;
    const struct amd_agent *agent = amd_find_agent(run, launch);
    launch->gpu = agent ? agent->gpu : launch->gpu;
}

void amd_resolve_agents(struct amd_run *run)
{
    amd_run_revise_launches(run, resolve_agent, NULL);
}

void amd_parse_agent(const char *text, struct amd_launch *launch)
{
    int64_t number = NO_VALUE;
    if (strncasecmp(text, "CPU", strlen("CPU")) == 0 ||
        !number_parse_scaled(text + strcspn(text, "0123456789"), 0, &number))
        return;
    if (strncasecmp(text, "GPU", strlen("GPU")) == 0)
        launch->gpu = number;
    else
        launch->agent = number;
}

static bool probe(const struct input *input)
{
    return csv_has_heading(input->source, HEADING);
}

static bool read_agents(const struct input *input, struct amd_run *run, struct error *err)
{
    struct csv csv = {.source = input->source};
    struct interner columns = {0};
    bool ok = csv_read_heading(&csv, HEADING, err);
    for (size_t i = 0, width = csv_filled_width(&csv); ok && i < width; i++) {
        uint32_t id = 0;
        ok = (interner_add(&columns, csv.fields[i], strlen(csv.fields[i]), &id) || error_no_memory(err)) &&
             (id == i || error_set(err, "it has the column %s twice", csv.fields[i]));
    }
    while (ok && (ok = csv_next_record(&csv, err)) && csv.field_count > 0) {
        if (csv.ending == CSV_INSIDE_QUOTES ||
            (csv.ending == CSV_NO_NEWLINE && csv.field_count < columns.count && !csv_record_is_blank(&csv))) {
            amd_run_note(run, NOTE_WARNING, "left out line %llu, which is incomplete", (unsigned long long)csv.line);
            break;
        }
        struct agent_draft draft = {0};
        struct number_text number;
        for (uint32_t i = 0; i < columns.count; i++)
            agent_draft_set(&draft, interner_key(&columns, i), csv_respell(&csv, csv_field(&csv, i), &number));
        amd_add_agent(run, &draft, NO_VALUE, NO_VALUE);
    }
    interner_free(&columns);
    csv_free(&csv);
    return ok;
}

const struct amd_format amd_agents_format = {probe, read_agents};

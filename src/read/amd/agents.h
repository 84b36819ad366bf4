/* The CPUs and GPUs of a machine, which ROCm numbers together. */
#pragma once

#include "format/json.h"
#include "read/amd/run.h"

/* An agent's fields, as they are read. Start from {0}. */
struct agent_draft {
    struct system_info facts;
    struct system_info raw; /* the fields that identify it */
};

/* `field` is a column of agent_info.csv or a key of the JSON, in any letter case. */
void agent_draft_set(struct agent_draft *draft, const char *field, const char *value);
void agent_draft_read_json(struct agent_draft *draft, struct json *json);
/* Adds the agent if it is a GPU, and empties the draft. If `key` or `gpu` is NO_VALUE, it is taken from the draft's
 * fields. */
void amd_add_agent(struct amd_run *run, struct agent_draft *draft, int64_t key, int64_t gpu);
/* NULL if the run does not describe the launch's GPU. */
const struct amd_agent *amd_find_agent(const struct amd_run *run, const struct amd_launch *launch);
/* Gives each launch the index of its GPU, so that it no longer depends on the run's agents. */
void amd_resolve_agents(struct amd_run *run);
/* Reads `2`, `Agent 2` or `GPU 0` into the launch. */
void amd_parse_agent(const char *text, struct amd_launch *launch);

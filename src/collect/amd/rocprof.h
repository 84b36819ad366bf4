/* How each of AMD's collectors is told what to do: its command, and the files that the command names. */
#pragma once

#include "collect/amd/plan.h"

#define LISTS_FOLDER "perfmon"
#define DEFINITIONS_FILE "counter_defs.yaml"
#define SAMPLES_PREFIX "ps_file"

struct counter_run {
    const char *lists; /* the folder of NAME.txt and DEFINITIONS_FILE */
    const char *name;
    const char *counters;    /* each after a blank; "" for times alone */
    const char *definitions; /* the text of DEFINITIONS_FILE; "" if there is none */
    const char *raw;         /* the folder for the collector's output */
    int64_t gfx;
};

/* The text of NAME.txt. */
void rocprof_write_list(const struct collect_request *request, const char *counters, struct text *out);
/* The counters of the plan that rocprofv3 does not know by itself, in YAML; nothing if there are none. */
void rocprof_write_definitions(const struct plan *plan, const struct system *system, struct text *out);

void rocprof_count(const struct collect_request *request, const struct counter_run *run, struct invocation *out);
/* These two need BY_ROCPROFILER_SDK. */
void rocprof_trace(const struct collect_request *request, const char *folder, struct invocation *out);
void rocprof_sample(const struct collect_request *request, int64_t gfx, const char *folder, struct invocation *out);

/* Whether this GPU can sample as the request asks. */
bool rocprof_check_sampling(const struct collect_request *request, int64_t gfx, struct error *err);

/* How each of AMD's collectors is told what to do: its command, and the files that the command names. */
#pragma once

#include "collect/amd/plan.h"

#define LISTS_FOLDER "perfmon"
#define SAMPLES_PREFIX "ps_file"

struct counter_run {
    const char *lists; /* the folder of NAME.txt and NAME.yaml */
    const char *name;
    const char *counters;     /* each after a blank; "" for times alone */
    const char *definitions;  /* the text of NAME.yaml; "" if there is none */
    const char *raw;          /* the folder for the collector's output */
    const char *metrics_file; /* for -m; may be NULL */
    int64_t gfx;
};

/* The text of NAME.txt. */
void rocprof_write_list(const struct collect_request *request, const char *counters, struct text *out);
/* A new string: the file that rocprof and rocprofv2 must be given on this GPU, or NULL. Warns if it is lacking. */
char *rocprof_find_metrics_file(const struct collect_request *request, int64_t gfx);

void rocprof_count(const struct collect_request *request, const struct counter_run *run, struct invocation *out);
/* These two need a collector in BY_ROCPROFILER_SDK. */
void rocprof_trace(const struct collect_request *request, const char *folder, struct invocation *out);
void rocprof_sample(const struct collect_request *request, int64_t gfx, const char *folder, struct invocation *out);

/* Whether this GPU can sample as the request asks. */
bool rocprof_check_sampling(const struct collect_request *request, int64_t gfx, struct error *err);

/* The files that AMD's profilers write, each read into an amd_run. */
#pragma once

#include "format/json.h"
#include "read/amd/run.h"

struct amd_format {
    bool (*probe)(const struct input *input);
    bool (*read)(const struct input *input, struct amd_run *run, struct error *err);
};

extern const struct amd_format amd_table_format; /* dispatches, with or without counters, wide or long */
extern const struct amd_format amd_copies_format;
extern const struct amd_format amd_stats_format;
extern const struct amd_format amd_agents_format;
extern const struct amd_format amd_samples_format;
extern const struct amd_format rocprofv3_json_format;
extern const struct amd_format rocprof_json_format;
extern const struct amd_format rocprof_database_format;
extern const struct amd_format rocpd_format;
extern const struct amd_format rpd_format;
extern const struct amd_format analysis_database_format;

/* Reads one of a run's files into `run`, which is empty. Errors and warnings start with the file's name. */
bool amd_read_file(const char *path, const struct load_options *options, struct amd_run *run, struct error *err);
/* Call it at the end of a JSON file. Damage after some complete records gives a warning, and before any an error. */
bool amd_report_json(const struct json *json, struct amd_run *run, struct error *err);
/* Hands the run to the builder. The caller still frees it. */
bool amd_run_finish(struct amd_run *run, const struct load_options *options, struct builder *out, struct error *err);

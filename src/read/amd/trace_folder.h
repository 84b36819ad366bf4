/* The folder that rocprofv3 or rocprof writes: files for each process, and a subfolder for each pass. */
#pragma once

#include "base/folder.h"
#include "read/amd/run.h"

bool amd_is_trace_folder(const struct folder *folder);
/* rocprofv3's files of calls on the CPU, and its summaries of anything but kernels. */
bool amd_is_side_file(const char *name);
/* Both runs are empty, and either may stay so. `counted` gets the counters that are not of the traced run itself. */
bool amd_read_trace_folder(const char *path, const struct load_options *options, struct amd_run *traced,
                           struct amd_run *counted, struct error *err);
/* Of a workload: the files of its PC sampling, if any. */
bool amd_read_sampling_files(const struct folder *folder, const struct load_options *options, struct amd_run *run,
                             struct error *err);
/* Sorts a process's run into traces, which are stacked, and passes; and frees it. Start from {0}. */
struct amd_sorter {
    struct amd_run traced;
    struct amd_pass *passes;
    size_t pass_count, pass_capacity;
};
bool amd_sorter_add(struct amd_sorter *sorter, struct amd_run *run, const char *title, struct error *err);
/* Moves the results out, unless `ok` is false, and frees the sorter. */
bool amd_sorter_finish(struct amd_sorter *sorter, bool ok, enum join_type join_type, struct amd_run *traced,
                       struct amd_run *counted, struct error *err);

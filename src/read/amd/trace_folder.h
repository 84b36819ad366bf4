/* The folder that rocprofv3 or rocprof writes: files for each process, and a subfolder for each pass. */
#pragma once

#include "os/folder.h"
#include "read/amd/run.h"

bool amd_is_trace_folder(const struct folder *folder);
/* rocprofv3's files of calls on the CPU, and its summaries of anything but kernels. */
bool amd_is_side_file(const char *name);
/* Both runs must be empty, and either may stay so. `counted` gets the counters that come from another execution. */
bool amd_read_trace_folder(const char *path, const struct load_options *options, struct amd_run *traced,
                           struct amd_run *counted, struct error *err);
/* Of a workload: the files of its PC sampling, if any. */
bool amd_read_sampling_files(const struct folder *folder, const struct load_options *options, struct amd_run *run,
                             struct error *err);

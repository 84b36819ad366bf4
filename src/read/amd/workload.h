/* A workload folder of rocprof-compute or Omniperf, of any release. */
#pragma once

#include "os/folder.h"
#include "read/amd/run.h"

bool amd_is_workload(const struct folder *folder);
/* `run` is empty. */
bool amd_read_workload(const struct folder *folder, const struct load_options *options, struct amd_run *run,
                       struct error *err);

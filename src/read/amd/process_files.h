/* A pass that rocprof-compute wrote as KIND_PASS_PID.csv: counters, dispatch, kernel_symbols and agents for each
 * process. */
#pragma once

#include "os/folder.h"
#include "read/amd/run.h"

#define PROCESS_COUNTERS "counters_"

/* The length of PASS, if the name is PASS_PID and then `ending`; else 0. */
size_t amd_pass_before_pid(const char *name, const char *ending);
/* Whether it is the file of a process's counters. */
bool amd_is_process_counters(const char *name);
/* Reads those counters and the files beside them into `run`, which is empty. The dispatches are in the order of their
 * ids. Errors and warnings start with a file's name. */
bool amd_read_process(const struct folder *folder, const struct folder_entry *counters,
                      const struct load_options *options, struct amd_run *run, struct error *err);

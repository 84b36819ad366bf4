/* The HIP calls and ROCTx ranges in AMD's traces. Each function is a host_reader. */
#pragma once

#include "host/launch_context.h"

/* `path` is a kernel_trace.csv, whose neighbours hold the rest. */
bool rocprofv3_csv_read_host(const char *path, struct progress *progress, struct host_events *events,
                             struct error *err);
bool rocprofv3_json_read_host(const char *path, struct progress *progress, struct host_events *events,
                              struct error *err);
bool rocpd_read_host(const char *path, struct progress *progress, struct host_events *events, struct error *err);
bool rpd_read_host(const char *path, struct progress *progress, struct host_events *events, struct error *err);
bool rocprof_database_read_host(const char *path, struct progress *progress, struct host_events *events,
                                struct error *err);

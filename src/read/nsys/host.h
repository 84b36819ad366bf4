/* The calls, NVTX ranges and synchronisations in an export of Nsight Systems or a database of nvprof. */
#pragma once

#include "format/sqlite.h"
#include "host/host_events.h"
#include "read/nsys/gpu_map.h"

bool nsys_read_host(const struct database *database, const struct gpu_map *gpus, struct host_events *events,
                    struct error *err);
bool nvprof_read_host(const struct database *database, struct host_events *events, struct error *err);

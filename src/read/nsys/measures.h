/* What an export tells of sizes and of the GPU's state, beside the calls and ranges. Each is in a file of its own, and
 * does nothing where the export lacks its tables. */
#pragma once

#include "format/sqlite.h"
#include "host/host_events.h"
#include "profile/recording.h"
#include "read/nsys/gpu_map.h"
#include "read/nsys/payloads.h"

#define NVTX_TABLE "NVTX_EVENTS"
#define ALLOCATION_TABLE "CUDA_GPU_MEMORY_USAGE_EVENTS"
#define SAMPLE_TABLE "GPU_METRICS"

bool nsys_read_schemas(const struct database *database, struct payload_reader *reader, struct error *err);
/* The payload's bytes are a row's whole binaryData, whose head names the schema. */
bool nsys_take_payload(struct payload_reader *reader, struct payload payload, struct error *err);
/* Once the calls are read. */
bool nsys_read_allocations(const struct database *database, const struct gpu_map *gpus, struct host_events *events,
                           struct error *err);
bool nsys_read_gpu_samples(const struct database *database, struct host_events *events, struct error *err);

/* CUPTI's activity tables, which Nsight Systems and nvprof both write with small differences. */
#pragma once

#include "format/sqlite.h"
#include "profile/builder.h"
#include "read/nsys/gpu_map.h"
#include "read/nsys/sm_shares.h"

#define CUPTI_TABLE(kind) "CUPTI_ACTIVITY_KIND_" kind

/* Nsight Systems packs a process id and a thread id of 24 bits each into a globalPid or globalTid. */
enum { GLOBAL_ID_BITS = 24, GLOBAL_ID_MASK = (1 << GLOBAL_ID_BITS) - 1 };

static inline int64_t process_in_global_id(int64_t global_id)
{
    return (global_id >> GLOBAL_ID_BITS) & GLOBAL_ID_MASK;
}

struct cupti_dialect {
    const char *string_table, *string_id; /* where names are kept, and its key */
    const struct gpu_map *gpus;
    size_t machine_gpus; /* how many it has; 0 if unknown */
    struct sm_shares sm_shares;
    int64_t pageable_kind; /* the number of the first memory kind: nvprof keeps 0 for an unknown one */
};

/* Reads the kernels, copies, memsets and graph launches of whichever tables are there. */
bool cupti_read(const struct database *database, const struct cupti_dialect *dialect, struct builder *out,
                bool *has_kernels, struct error *err);
/* Calls `visit` for each of those tables that is there. */
bool cupti_each_table(const struct database *database,
                      bool (*visit)(void *context, const char *table, struct error *err), void *context,
                      struct error *err);

/* CUPTI's records of GPU work on their way to the builder, whether from a database or from a report. */
#pragma once

#include "base/interner.h"
#include "profile/builder.h"
#include "read/nsys/gpu_map.h"
#include "read/nsys/sm_shares.h"

/* Nsight Systems packs a process id and a thread id of 24 bits each into a globalPid or globalTid. */
enum { GLOBAL_ID_BITS = 24, GLOBAL_ID_MASK = (1 << GLOBAL_ID_BITS) - 1 };

static inline int64_t process_in_global_id(int64_t global_id)
{
    return (global_id >> GLOBAL_ID_BITS) & GLOBAL_ID_MASK;
}

enum work { WORK_KERNEL, WORK_COPY, WORK_MEMSET, WORK_GRAPH, WORK_COUNT };

/* What sets a record's group apart, as the file spells it. What the record lacks is NO_VALUE. */
struct activity_key {
    int64_t name; /* a kernel's string id, or a copy's kind */
    int64_t device, global_pid, stream;
    struct extent grid, block;
    /* A copy's memory kinds take the place of what only kernels have, so that the key of a kernel stays short. */
    union {
        int64_t static_shared, source_kind;
    };
    union {
        int64_t dynamic_shared, destination_kind;
    };
    int64_t registers, bytes, green_context;
};

struct activity_row {
    int64_t start, end;
    struct activity_key key;
};

/* What a file says of the machine's GPUs. Start from {0}. */
struct cuda_machine {
    struct gpu_map gpus;
    size_t gpu_count; /* 0 if unknown */
    struct sm_shares sm_shares;
    int64_t pageable_kind; /* the number of the first memory kind: nvprof keeps 0 for an unknown one */
};

void cuda_machine_free(struct cuda_machine *machine);

struct activities;

bool activities_new(struct builder *builder, struct activities **out, struct error *err);
void activities_free(struct activities *activities);

#define NO_GROUP UINT32_MAX

/* The group of a record, from any thread. NO_GROUP if it has lost its times, or memory has run out. */
uint32_t activities_group_of(struct activities *activities, enum work work, size_t worker,
                             const struct activity_row *row);

/* A record with its group in place of its key. */
struct grouped_row {
    int64_t start, end, group;
};

struct activity_batch {
    enum work work;
    const struct activity_row *rows; /* NULL if they are `grouped` */
    size_t count;
    uint64_t sequence; /* as for builder_add_batch */
    size_t worker;     /* one worker's batches never arrive concurrently */
    const struct grouped_row *grouped;
};

/* May be called from several threads. */
bool activities_take(struct activities *activities, const struct activity_batch *batch, struct error *err);

/* Sets `names[i]` to a new string for the i-th of `ids`, whose keys are int64_t, unless the file lacks it. */
typedef bool name_fetcher(const void *context, const struct interner *ids, char **names, struct error *err);

/* Declares the groups, and notes what is doubtful. */
bool activities_finish(struct activities *activities, const struct cuda_machine *machine, name_fetcher *fetch,
                       const void *context, struct error *err);
/* Or graph launches, even if their times were lost. */
bool activities_have_kernels(const struct activities *activities);

/* For a file without kernels: fails if it has no other work either, and warns of `launches` that came to nothing.
 * `diagnosis` is nsys's own word on it, or "". */
bool activities_explain_lack(struct builder *builder, int64_t launches, const char *diagnosis, struct error *err);

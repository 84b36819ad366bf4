/* What both readers of Nsight Compute's output gather, and how that becomes a profile. Start from {0}. */
#pragma once

#include "base/interner.h"
#include "host/host_sources.h"
#include "profile/builder.h"
#include "profile/speedup.h"

struct ncu_launch {
    int64_t id; /* NO_VALUE where the file gives none: then launches are numbered by process, then by place */
    int64_t process, device, stream;
    int64_t invocations; /* of a summary's row; NO_VALUE for a single launch */
    struct extent grid, block;
    uint32_t name;
    uint32_t row;                      /* a summary's lowest and highest values are in the two rows after it */
    uint32_t first_label, label_count; /* of the NVTX ranges around it, in `labels` */
};

struct ncu_launches {
    struct counters counters; /* its `failed` is set for any failure in this struct */
    struct interner names;
    struct ncu_launch *list;
    size_t count, capacity;
    struct host_events host;
    uint32_t *labels; /* ids in its texts */
    size_t label_count, label_capacity;
};

/* Adds a launch of which nothing else is known yet. Valid until the next; NULL when memory runs out. */
struct ncu_launch *ncu_launches_add(struct ncu_launches *launches, const char *name, bool is_summary);

/* Puts the last launch in one more range, inside those that it has. */
void ncu_launches_add_range(struct ncu_launches *launches, const char *label);
/* Keeps a rule's text without its markup. */
void ncu_launches_add_advice(struct ncu_launches *launches, uint32_t row, const char *title, const char *text,
                             struct speedup speedup);

/* Hands everything to the builder. */
bool ncu_launches_finish(struct ncu_launches *launches, struct builder *out, struct error *err);
void ncu_launches_free(struct ncu_launches *launches);

/* The vendors' profilers, and finding one. A set of them is a mask of bits. */
#pragma once

#include "base/error.h"

enum collector_kind {
    COLLECTOR_NSYS,
    COLLECTOR_NCU,
    COLLECTOR_ROCPROFV3,
    COLLECTOR_ROCPROFV2,
    COLLECTOR_ROCPROF,
    COLLECTOR_SDK, /* rocprofv3's library, loaded into the program */
    COLLECTOR_COUNT,
};

enum {
    BY_NSYS = 1 << COLLECTOR_NSYS,
    BY_NCU = 1 << COLLECTOR_NCU,
    BY_ROCPROFILER_SDK = 1 << COLLECTOR_ROCPROFV3 | 1 << COLLECTOR_SDK,
    BY_AMD = BY_ROCPROFILER_SDK | 1 << COLLECTOR_ROCPROFV2 | 1 << COLLECTOR_ROCPROF,
    BY_ANY = BY_NSYS | BY_NCU | BY_AMD,
};

#define ROCM_RELEASE(major, minor) (ROCM_MINORS * (major) + (minor))

/* The ROCm releases that added features to rocprofv3. */
enum {
    ROCM_MINORS = 100,
    ROCM_6_3 = ROCM_RELEASE(6, 3), /* filters on kernels, and Kokkos */
    ROCM_6_4 = ROCM_RELEASE(6, 4), /* extra counters, and sampling by traps */
    ROCM_7_0 = ROCM_RELEASE(7, 0), /* rocpd, stochastic sampling, and definitions as a list */
    ROCM_NEWEST = ROCM_RELEASE(ROCM_MINORS, 0),
};

struct collector {
    enum collector_kind kind;
    char *path;  /* owned */
    int release; /* of ROCm, for BY_ROCPROFILER_SDK */
};

static inline bool collector_is(const struct collector *collector, unsigned kinds)
{
    return kinds >> collector->kind & 1;
}

const char *collector_name(enum collector_kind kind);
/* Takes a collector's name or path. COLLECTOR_COUNT if it is no known collector. */
enum collector_kind collector_kind_of(const char *name);
/* `name` is one that collector_kind_of knows. */
bool collector_find_named(const char *name, struct collector *out, struct error *err);
/* The best of `kinds` that is installed. */
bool collector_find(unsigned kinds, struct collector *out, struct error *err);

/* A new string: the program in PATH, else ROCm's. NULL if there is none. */
char *rocm_find_program(const char *name);

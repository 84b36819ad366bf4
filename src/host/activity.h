/* What each thread that launches work was doing at any instant. */
#pragma once

#include "host/host_index.h"

#define NOTHING_RECORDED UINT32_MAX

/* An instant goes to the first of these that holds. Ranges and Python frames are one layer, where the innermost wins.
 */
enum activity_layer { LAYER_PROFILER, LAYER_LOADING, LAYER_CALLS, LAYER_OS_CALLS, LAYER_CODE, LAYER_COUNT };

/* From `start` until the next mark, the layer has that activity, or NOTHING_RECORDED. Packed: there are millions. */
struct __attribute__((packed, aligned(4))) activity_mark {
    int64_t start;
    uint32_t activity;
};

struct activities {
    const struct host_index *index;
    struct interner names; /* by activity: its kind, a NUL and its name */
    struct activity_mark *marks;
    size_t mark_count, mark_capacity;
    struct extent_in (*layers)[LAYER_COUNT]; /* by thread */
};

extern const struct derivation activity_derivation;

/* "profiler", "loading", "os", "operator", "range", "python", or a call's purpose. */
const char *activity_kind(const struct activities *activities, uint32_t activity);
const char *activity_name(const struct activities *activities, uint32_t activity);

/* NULL if nothing is recorded then. */
const char *activity_at(const struct activities *activities, uint32_t thread, int64_t time);

/* Where the last walk on one thread ended, which makes the next quick. Start from {0}. */
struct activity_hints {
    size_t places[LAYER_COUNT];
};

struct activity_walk {
    const struct activities *activities;
    uint32_t thread;
    struct activity_hints *hints;
    void (*take)(void *context, uint32_t activity, int64_t from, int64_t to);
    void *context;
};

/* Cuts that time into pieces with one activity each, and hands them over in order. */
void activities_walk(const struct activity_walk *walk, int64_t from, int64_t to);

/* Nsight Systems' records of the host on their way to the host's events, whether from an export or from a report. Their
 * ids are the file's, and what a record lacks is NO_VALUE. */
#pragma once

#include <pthread.h>

#include "base/keyed.h"
#include "base/text.h"
#include "host/host_events.h"
#include "read/nsys/gpu_map.h"

/* Values of an NVTX record's eventType. */
enum { PUSH_POP = 59, START_END = 60, IMPORTED_PUSH_POP = 70, IMPORTED_START_END = 71, DOMAIN_CREATION = 75 };

#define LABEL_SIZES ", sizes = [" /* in a label of PyTorch's that has them */
#define NO_CUDA_ID UINT32_MAX     /* of a stream or an event */

struct call_row {
    int64_t start, end, global_tid, correlation, name, event_class;
};

enum interruption_source { FROM_PROFILER, FROM_CUPTI, FROM_OS, INTERRUPTION_SOURCE_COUNT };

struct interruption_row {
    int64_t start, end, global_tid, name;
};

struct link_row {
    int64_t start, end, stream, device, global_pid, correlation;
};

struct range_row {
    int64_t start, end, global_tid;
    int64_t domain; /* 0 for none */
    const char *label;
    size_t length;
    bool crosses_threads;
};

/* Appends the file's string of that id, or nothing. */
typedef bool string_finder(const void *file, int64_t id, struct text *out, struct error *err);

enum { RECENT_NAME_COUNT = 64 };

/* Start from RECORDER. */
struct recorder {
    struct host_events *events;
    const struct gpu_map *gpus;
    string_finder *find_string;
    const void *file;

    pthread_mutex_t lock;
    int64_t latest; /* of any range's times */
    bool has_open_range;
    struct keyed texts; /* of strings, and of domains with their process */
    struct recent_name {
        int64_t id;
        uint32_t text;                 /* plus one */
    } recent_names[RECENT_NAME_COUNT]; /* of those, by the low bits of the id */
    int64_t last_global_tid;
    uint32_t last_thread;
    struct text label;
};

#define RECORDER(events, gpus, find_string, file)                                       \
    {                                                                                   \
        events, gpus, find_string, file, PTHREAD_MUTEX_INITIALIZER, .latest = INT64_MIN \
    }

/* These three may be called from several threads. */
bool recorder_take_calls(struct recorder *recorder, const struct call_row *rows, size_t count, struct error *err);
bool recorder_take_interruptions(struct recorder *recorder, enum interruption_source source,
                                 const struct interruption_row *rows, size_t count, struct error *err);
void recorder_take_links(struct recorder *recorder, const struct link_row *rows, size_t count);

void recorder_take_wait(struct recorder *recorder, int64_t global_pid, int64_t stream, int64_t time);
void recorder_name_thread(struct recorder *recorder, int64_t global_tid, const char *name);
/* The row's label is the domain's name. A domain is named before its ranges are taken. */
bool recorder_name_domain(struct recorder *recorder, const struct range_row *row, struct error *err);
/* The name of the row's domain, until the next text is added; NULL if it has none. */
const char *recorder_domain_of(const struct recorder *recorder, const struct range_row *row);
bool recorder_take_range(struct recorder *recorder, const struct range_row *row, struct error *err);
/* Ends the ranges that never ended, at the latest time of any. */
void recorder_close_ranges(struct recorder *recorder);
void recorder_free(struct recorder *recorder);

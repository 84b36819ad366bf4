/* The benchmark. Each part times gpuscope beside a baseline in the same run, and checks the answers that it times. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "support/pty_session.h"

enum { MAX_REPEATS = 99 };

struct bench {
    int64_t dispatches;
    int repeats;
    bool scales;
    const char *only;       /* one part of the generated inputs, or NULL */
    char *small;            /* the file that a second open is held against, or NULL for a generated one */
    const char *nsys, *ncu; /* peers to time as well, or NULL */
};

enum workload_shape {
    SHAPE_LIGHT, /* compute on one stream per GPU, and copies that seldom overlap it */
    SHAPE_HEAVY, /* communication runs over half of the compute */
};

/* Writes an Nsight Systems export: 2 GPUs, 500 kernel names, a few of them frequent. */
bool generate_export(const char *path, enum workload_shape shape, int64_t dispatches, struct error *err);
bool generate_export_with_names(const char *path, enum workload_shape shape, int64_t dispatches, int names,
                                struct error *err);

/* Writes an Nsight Compute report with 200 counters a launch. */
bool generate_report(const char *path, int64_t launches, struct error *err);

bool bench_first_screen(const struct bench *bench, const char *path, struct error *err);
bool bench_blocks(const struct bench *bench, const char *path, struct error *err);
/* Generates a report with counts by instruction, and times it. */
bool bench_source(const struct bench *bench, struct error *err);
bool bench_nsys_report(const struct bench *bench, const char *path, struct error *err);
/* Generates two, of which one is ten times the other. */
bool bench_nsys_reports(const struct bench *bench, struct error *err);
/* Generates an AMD workload, and times it. */
bool bench_workload(const struct bench *bench, int64_t dispatches, struct error *err);
/* These two generate their input if `path` is NULL. `dispatches` then scales it. */
bool bench_torch(const struct bench *bench, const char *path, struct error *err);
bool bench_ranges(const struct bench *bench, const char *path, struct error *err);

bool bench_host_views(const struct bench *bench, const char *path, struct error *err);
bool bench_attribution(const struct bench *bench, struct error *err);
bool bench_timeline(const struct bench *bench, const char *path, struct error *err);
bool bench_keystrokes(const struct bench *bench, const char *path, struct error *err);
/* Generates two inputs if `path` is NULL: one with the usual names, and one with very many. */
bool bench_every_key(const struct bench *bench, const char *path, struct error *err);
bool bench_loading(const struct bench *bench, const char *path, struct error *err);

bool bench_ranks(const struct bench *bench, struct error *err);

struct runtimes {
    int64_t times[MAX_REPEATS];
    int64_t peak_bytes;
};

/* Unless `output` is NULL, it gets what the command prints the first time, and later runs must print the same. */
bool time_process(const char *const *words, struct runtimes *timing, int repeat, struct text *output,
                  struct error *err);
void empty_cache(void);

/* In milliseconds. Sorts the times. */
double median_ms(int64_t *times_ns, int count);

/* Resident, mapped pages included. */
int64_t peak_bytes_of(pid_t child);
/* Until the explorer has no job running, and has stopped writing. */
void await_rest(struct pty_session *session);
bool await_first_screen(struct pty_session *session, struct error *err);

/* What `gpuscope profile` is to collect, and how it went. */
#pragma once

#include <stdint.h>

#include "collect/collector.h"
#include "os/invocation.h"
#include "read/reader.h"

/* A range of launches, counted from 0. `end` is excluded. */
struct launch_range {
    int64_t first, end;
};

enum sampling_method { SAMPLING_DEFAULT, SAMPLING_STOCHASTIC, SAMPLING_HOST_TRAP };

/* Strings are borrowed, and are NULL where nothing was asked for. */
struct collect_request {
    struct collector collector;
    char *const *program; /* its words, ending in NULL */
    char *const *collector_options;
    const char *name, *path;
    bool has_folder_per_node, overwrites, is_dry_run;

    unsigned blocks;
    const char *metric_ids; /* separated by commas; "" for none */
    const struct metric_bundle *bundle;
    char *const *kernels; /* patterns, ending in NULL */
    const struct launch_range *launches;
    size_t launch_count;
    int64_t device; /* or NO_VALUE */

    const char *delay, *duration; /* in seconds */

    enum join_type join_type;
    const char *raw_format; /* rocprofv3's: csv, json or rocpd */
    bool retains_rocpd, skips_roofs, traces_hip, traces_kokkos, samples_pc;
    enum sampling_method sampling_method;
    int64_t sampling_interval; /* or NO_VALUE */
    struct {
        int64_t node, node_count, gpus_per_node; /* without multiplexing, all are 0 */
    } multiplexing;

    void (*say)(const char *format, ...) PRINTF_LIKE(1, 2); /* progress and warnings */
    void (*show)(const char *command);                      /* in a dry run, in place of running it */
};

/* Start from {0}. */
struct collect_result {
    int status;                /* of the collector's last run; 128 plus the signal that interrupted it */
    struct invocation opening; /* the arguments with which gpuscope opens what was collected; none if nothing was */
};

/* Runs the command, or in a dry run shows it, and frees it. False only if it could not start. */
bool collect_run(const struct collect_request *request, struct invocation *command, struct invocation_ending *ending,
                 struct error *err);
/* Appends the kernel patterns. */
void collect_join_kernels(const struct collect_request *request, char separator, struct text *out);
/* Appends the program and its arguments, as a shell would take them. */
void collect_spell_program(const struct collect_request *request, struct text *out);

/* A status that is 0 only if the command succeeded and nobody asked us to stop. */
int collect_status(struct invocation_ending ending);

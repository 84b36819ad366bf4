/* The command line of `gpuscope profile`. */
#pragma once

#include "cli/arguments.h"
#include "collect/request.h"

#define BANDWIDTH_ANALYSIS_ID "30"

enum profile_option {
    PROFILE_NAME,
    PROFILE_PATH,
    PROFILE_OUTPUT_DIRECTORY,
    PROFILE_SUBPATH,
    PROFILE_OVERWRITE,
    PROFILE_OPEN,
    PROFILE_BACKEND,
    PROFILE_EXTRA,
    PROFILE_DRY_RUN,
    PROFILE_QUIET,
    PROFILE_HELP,
    PROFILE_DELAY,
    PROFILE_DURATION,
    PROFILE_BLOCK,
    PROFILE_KERNEL,
    PROFILE_DISPATCH,
    PROFILE_DEVICE,
    PROFILE_ROOF_ONLY,
    PROFILE_SORT,
    PROFILE_LEVEL,
    PROFILE_DATA_TYPE,
    PROFILE_KERNEL_NAMES,
    PROFILE_SET,
    PROFILE_LIST_SETS,
    PROFILE_LIST_METRICS,
    PROFILE_LIST_BLOCKS,
    PROFILE_CONFIG_DIR,
    PROFILE_SPECS,
    PROFILE_JOIN,
    PROFILE_NO_ROOF,
    PROFILE_HIP,
    PROFILE_KOKKOS,
    PROFILE_FORMAT,
    PROFILE_RETAIN,
    PROFILE_ITERATIONS,
    PROFILE_SAMPLING,
    PROFILE_SAMPLING_METHOD,
    PROFILE_SAMPLING_INTERVAL,
    PROFILE_MULTIPLEXING,
    PROFILE_SDK_LIBRARY,
    PROFILE_SDK_TOOL,
    PROFILE_MEMBW,
    PROFILE_EXPERIMENTAL,
    PROFILE_NO_NATIVE_TOOL,
    PROFILE_ATTACH,
    PROFILE_ATTACH_DURATION,
    PROFILE_ITERATION_MULTIPLEXING,
    PROFILE_BENCH_ONLY,
    PROFILE_TORCH_TRACE,
    PROFILE_TRITON_TRACE,
    PROFILE_ML_TRACE,
    PROFILE_TARGET,
    PROFILE_OPTION_COUNT,
};

extern const struct option_spec profile_options[PROFILE_OPTION_COUNT];

/* The request, and the storage that its strings point into. */
struct profile_settings {
    struct collect_request request; /* without its collector */
    const char *backend;            /* a name or a path; NULL to search */
    unsigned collectors;            /* those that can do what was asked */

    const char *architecture; /* whose blocks to list, or NULL */

    char *sdk_library, *folder;
    struct text metric_ids;
    struct invocation kernels, collector_options;
    struct launch_range *launches;
};

/* Every error is a usage error. Free the settings even on failure. */
bool profile_settings_read(const struct arguments *arguments, struct profile_settings *out, struct error *err);
/* Checks the settings that depend on which collector was found. */
bool profile_settings_check(const struct profile_settings *settings, struct error *err);
/* Settles the request's folder, which may depend on the GPU. `gpu_model` is "" unless it is one of AMD's. */
bool profile_settings_choose_folder(const struct arguments *arguments, const char *gpu_model,
                                    struct profile_settings *settings, struct error *err);
void profile_settings_free(struct profile_settings *settings);

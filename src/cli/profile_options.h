/* The command line of `gpuscope profile`. */
#pragma once

#include "cli/arguments.h"
#include "collect/request.h"

enum profile_option {
    PROFILE_NAME,
    PROFILE_PATH,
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
    PROFILE_CONFIG_DIR,
    PROFILE_SPECS,
    PROFILE_JOIN,
    PROFILE_NO_ROOF,
    PROFILE_HIP,
    PROFILE_KOKKOS,
    PROFILE_FORMAT,
    PROFILE_RETAIN,
    PROFILE_SAMPLING_METHOD,
    PROFILE_SAMPLING_INTERVAL,
    PROFILE_MULTIPLEXING,
    PROFILE_SDK_LIBRARY,
    PROFILE_OPTION_COUNT,
};

extern const struct option_spec profile_options[PROFILE_OPTION_COUNT];

/* The request, and the storage that its strings point into. */
struct profile_settings {
    struct collect_request request; /* without its collector */
    const char *backend;            /* a name or a path; NULL to search */
    unsigned collectors;            /* those that can do what was asked */

    struct text metric_ids;
    struct invocation kernels, collector_options;
    struct launch_range *launches;
};

/* Every error is a usage error. Free the settings even on failure. */
bool profile_settings_read(const struct arguments *arguments, struct profile_settings *out, struct error *err);
/* Checks the settings that depend on which collector was found. */
bool profile_settings_check(const struct profile_settings *settings, struct error *err);
void profile_settings_free(struct profile_settings *settings);

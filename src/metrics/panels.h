/* rocprof-compute's panel files, in YAML, turned into the INI text of definitions. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "profile/system_info.h"

/* Stands for the installed ROCm's folder, unless a folder has this name. */
#define INSTALLED_PANELS "rocm"

struct panel_request {
    const char *folder;
    const struct system_info *system;
    const char *workload; /* the folder whose CSV files panels may show; may be NULL */
};

/* Start from {0}, and free both texts. */
struct panels {
    struct text ini;
    struct text warnings; /* a line each */
};

/* Errors name the file and the line. */
bool panels_load(const struct panel_request *request, struct panels *out, struct error *err);
/* A new string: where $ROCM_PATH or /opt/rocm has panels. NULL if nowhere. */
char *panels_find_installed(void);

#include "collect/amd/roofs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/number.h"
#include "collect/files.h"
#include "os/paths.h"
#include "os/programs.h"
#include "profile/amd_specs.h"

/* ROCm has a build for each family of distributions: roofline-ubuntu22_04, roofline-rhel8-rocm6. */
static const char *distribution_family(void)
{
    return access("/etc/debian_version", F_OK) == 0   ? "ubuntu"
           : access("/etc/redhat-release", F_OK) == 0 ? "rhel"
                                                      : "sles";
}

static char *find_benchmark(const struct system_info *system, struct error *err)
{
    const char *chosen = getenv("ROOFLINE_BIN");
    if (chosen && *chosen) {
        error_write(err, "ROOFLINE_BIN names %s, which is no program", chosen);
        return program_find(chosen);
    }
    char release[32];
    snprintf(release, sizeof release, "-rocm%ld", strtol(system_text(system, "rocm_version"), NULL, 10));
    const char *const parts[][2] = {{distribution_family(), release}, {distribution_family(), ""}, {"", ""}};
    char *path = NULL;
    for (size_t i = 0; !path && i < COUNT_OF(parts); i++) {
        char *pattern = string_printf("%s/bin/roofline-%s*%s", path_of_rocm(), parts[i][0], parts[i][1]);
        path = pattern ? program_find_newest(pattern) : NULL;
        free(pattern);
    }
    error_write(err, "ROCm's roofline benchmark is not in %s/bin, and ROOFLINE_BIN does not name it", path_of_rocm());
    return path;
}

int amd_measure_roofs(const struct collect_request *request, const struct system_info *system, const char *folder)
{
    struct error why = {.message = "ROCm's roofline benchmark does not run on gfx908 or RDNA"};
    struct invocation_ending ending = {0};
    char *benchmark = amd_system_gfx(system) == GFX_MI100 || amd_system_gfx(system) >= GFX_FIRST_RDNA
                          ? NULL
                          : find_benchmark(system, &why);
    char *output = string_printf("%s/" ROOFS_FILE, folder);
    bool ok = benchmark && (output || error_no_memory(&why));
    if (ok) {
        struct invocation command = {0};
        invocation_add(&command, "%s", benchmark);
        invocation_add(&command, "-o");
        invocation_add(&command, "%s", output);
        invocation_add(&command, "-d");
        invocation_add(&command, "%" PRId64, request->device == NO_VALUE ? 0 : request->device);
        if (!request->is_dry_run)
            request->say("measuring the roofs");
        ok = collect_run(request, &command, &ending, &why) &&
             (collect_status(ending) == 0 ||
              error_set(&why, "%s ended with status %d", benchmark, collect_status(ending))) &&
             (request->is_dry_run || file_has_content(output) || error_set(&why, "%s wrote nothing", benchmark));
        if (!ok)
            unlink(output);
    }
    if (!ok)
        request->say("the roofs will be nominal: %s", why.message);
    free(benchmark);
    free(output);
    return ending.interruption;
}

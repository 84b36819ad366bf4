/* The facts of sysinfo.csv, from ROCm's own tools. */
#pragma once

#include "collect/request.h"
#include "profile/system_info.h"

/* Describes the request's GPU. `corrections` may be NULL; if they name the architecture, no GPU need be there. */
bool amd_describe_machine(const struct collect_request *request, const char *corrections, struct system_info *system,
                          struct error *err);
/* Warns of facts that the metrics need and `system` lacks. */
void amd_warn_of_gaps(const struct collect_request *request, const struct system_info *system);
/* Fills the empty `out` with a copy of `system` that has the XCD count reported by a collector, and the facts that
 * follow from it. The user's corrections are kept. */
void amd_recount_xcds(const struct system_info *system, int64_t xcds, struct system_info *out);
bool amd_write_sysinfo(const struct collect_request *request, const struct system_info *system, const char *folder,
                       struct error *err);

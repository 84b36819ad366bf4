/* The facts of sysinfo.csv, from ROCm's own tools. */
#pragma once

#include "collect/request.h"
#include "profile/system_info.h"

/* Describes the request's GPU. `corrections` may be NULL; if they name the architecture, no GPU need be there. */
bool amd_describe_machine(const struct collect_request *request, const char *corrections, struct system_info *system,
                          struct error *err);
/* Warns of the facts that metrics need and the system lacks. */
void amd_warn_of_gaps(const struct collect_request *request, const struct system_info *system);
/* Makes `out`, which is empty, the same machine with the XCDs that a collector found, and with what follows from them.
 * The user's corrections stay. */
void amd_recount_xcds(const struct system_info *system, int64_t xcds, struct system_info *out);
bool amd_write_sysinfo(const struct collect_request *request, const struct system_info *system, const char *folder,
                       struct error *err);

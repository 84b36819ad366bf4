/* The ROCm installation that a collector belongs to, and what its rocprofv3 can do. */
#pragma once

#include "collect/request.h"

/* A new string: the path of a file below the collector's installation, or else below ROCm's folder. NULL if neither
 * has it. */
char *rocm_find_file(const struct collector *collector, const char *relative);

/* ROCM_NEWEST if the release cannot be determined. */
int rocm_release_of(const struct collector *collector);

/* Fails if the request needs a feature that the collector's release lacks. */
bool rocm_check_request(const struct collect_request *request, struct error *err);

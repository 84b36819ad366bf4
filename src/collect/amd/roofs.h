/* ROCm's benchmark of a GPU's peaks. */
#pragma once

#include "collect/request.h"
#include "profile/system_info.h"

#define ROOFS_FILE "roofline.csv"

/* Writes ROOFS_FILE into `folder`, or says why the roofs will be nominal. Returns the signal that interrupted it, or 0.
 */
int amd_measure_roofs(const struct collect_request *request, const struct system_info *system, const char *folder);

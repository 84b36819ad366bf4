/* The two files in which rocprof-compute describes a machine. An error starts with the file's name. */
#pragma once

#include "base/error.h"
#include "profile/system_info.h"

/* sysinfo.csv */
bool amd_read_sysinfo(const char *path, struct system_info *system, struct error *err);
/* roofline.csv */
bool amd_read_measured_peaks(const char *path, struct system_info *system, struct error *err);

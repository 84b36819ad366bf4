/* The NVTX table of an export: its ranges, the names of their domains, and their payloads, all in one scan. */
#pragma once

#include "format/sqlite.h"
#include "read/nsys/recorder.h"

/* Once the calls are matched. */
bool nsys_read_ranges(const struct database *database, struct recorder *recorder, struct error *err);

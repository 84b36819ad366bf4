/* Counters that gpuscope has to define for rocprofv3: single channels, accumulators and a few events. */
#pragma once

#include "collect/amd/plan.h"
#include "collect/amd/stock.h"

/* The definitions are passed in one environment variable, which Linux limits to 128 KiB including its name. */
enum { MOST_DEFINITION_BYTES = 131072 - sizeof "ROCPROF_EXTRA_COUNTERS_CONTENTS=" };

struct counter_target {
    const struct collector *collector;
    const char *architecture;
    struct stock stock;
};

/* False if the counter needs a definition that cannot be written. Such a counter must be left out, because one
 * definition that names an unknown counter makes all the others fail. */
bool extra_counter_is_possible(const struct counter_target *target, const char *name);
/* Appends the YAML definitions that the passes need, if any. */
void extra_counters_write(const struct counter_target *target, const struct planned_pass *passes, size_t count,
                          struct text *out);

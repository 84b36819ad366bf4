/* The counters that rocprofv3 knows only from definitions of ours: channels, accumulators and a few events. */
#pragma once

#include "collect/amd/plan.h"
#include "collect/amd/stock.h"

/* They travel in one variable, which Linux limits to this with its name. */
enum { MOST_DEFINITION_BYTES = 131072 - sizeof "ROCPROF_EXTRA_COUNTERS_CONTENTS=" };

struct counter_target {
    const struct collector *collector;
    const char *architecture;
    struct stock stock;
};

/* False for one that would need a definition and cannot have one. A definition that names an unknown counter makes all
 * others fail too. */
bool extra_counter_is_possible(const struct counter_target *target, const char *name);
/* Appends the YAML for those of the passes; nothing if they need none. */
void extra_counters_write(const struct counter_target *target, const struct planned_pass *passes, size_t count,
                          struct text *out);

/* Facts about the machine that was profiled, by the names of AMD's sysinfo.csv. Start from {0}.
 * Running out of memory sets `failed`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Ends the name of a fact that a roofline benchmark measured: "HBMBw_empirical_peak". */
#define MEASURED_PEAK "_empirical_peak"

enum fact_origin { FACT_RECORDED, FACT_ASSUMED, FACT_CORRECTED };

struct system_info {
    struct fact {
        char *name, *value;
        enum fact_origin origin;
    } * facts; /* as they were added */
    size_t count, capacity;
    char *metric_definitions; /* for a file that stores results: INI text that stands in for the built-in metrics */
    bool failed;
};

/* Adds or replaces. An empty value does neither. */
void system_set(struct system_info *system, const char *name, const char *value, enum fact_origin origin);
/* Each adds only what is lacking. */
void system_assume(struct system_info *system, const char *name, double value);
void system_supply_all(struct system_info *system, const struct system_info *other);
/* NULL if it is not known. Valid until the next change. */
const struct fact *system_find(const struct system_info *system, const char *name);
/* "" and NaN for what is not known. */
const char *system_text(const struct system_info *system, const char *name);
double system_number(const struct system_info *system, const char *name);
void system_free(struct system_info *system);

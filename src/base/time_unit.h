#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In the order that the explorer cycles through them. */
enum time_unit { TIME_AUTO, TIME_S, TIME_MS, TIME_US, TIME_NS, TIME_UNIT_COUNT };

const char *time_unit_name(enum time_unit unit);

/* One unit is 10^scale nanoseconds. TIME_AUTO counts as nanoseconds. */
int time_unit_scale(enum time_unit unit);

/* Takes the spellings of the profilers too: "nsec", "usecond", "µs". */
bool time_unit_parse(const char *text, enum time_unit *unit);

/* The largest unit in which `ns` is at least 1. */
enum time_unit time_unit_fitting(int64_t ns);

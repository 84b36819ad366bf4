#include "profile/amd_levels.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "profile/counter_names.h"

struct integral_name {
    char text[128];
};

static struct integral_name integral_of(const char *level)
{
    struct integral_name name;
    snprintf(name.text, sizeof name.text, "%s_ACCUM", level);
    return name;
}

static bool is_level_counter(const char *name)
{
    return string_starts_with(name, "SQ") && strstr(name, "LEVEL") && !strstr(name, "ACCUM") && !strchr(name, '.');
}

bool amd_has_integral(const struct counters *counters, const char *level)
{
    return counters_find(counters, integral_of(level).text) != NO_COUNTER;
}

void amd_name_integrals(struct counters *counters)
{
    for (uint32_t column = 1, count = counters->names.count; !counters->failed && column < count; column++) {
        const char *level = counters_name(counters, column - 1);
        if (!string_starts_with(counters_name(counters, column), AMD_ACCUMULATOR) || !is_level_counter(level) ||
            amd_has_integral(counters, level))
            continue;
        const uint32_t integral = counters_column(counters, integral_of(level).text);
        for (uint32_t row = 0; row < counters->columns[column].length; row++)
            counters_set(counters, integral, row, counters_get(counters, column, row));
    }
}

/* What the names in formulas stand for. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "metrics/metric_set.h"
#include "profile/amd_specs.h"

#define SYSTEM_PREFIX "system."

const struct metric *metric_symbol(const struct metric_set *set, const struct metric *user, const char *name)
{
    /* Compares the order of the definitions, not of the set, because a metric that replaces another takes its place
     * there. */
    for (size_t i = set->symbol_count; name[0] == '$' && i-- > 0;) {
        const struct metric *symbol = &set->list[set->symbols[i]];
        if ((!user || symbol->definition < user->definition) && strcmp(symbol->name, name + 1) == 0)
            return symbol;
    }
    return NULL;
}

static uint32_t find_spelled(const struct counters *counters, const char *format, ...) PRINTF_LIKE(2, 3);

static uint32_t find_spelled(const struct counters *counters, const char *format, ...)
{
    char name[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return counters_find(counters, name);
}

/* GPUs and releases differ on TCC_EA_ and TCC_EA0_, and rocprofv3 adds up instances whether or not _sum is asked for.
 */
static uint32_t find_amd_counter(const struct counters *counters, const char *name)
{
    uint32_t column = counters_find(counters, name);
    if (column == NO_COUNTER && string_starts_with(name, "TCC_EA0_"))
        column = find_spelled(counters, "TCC_EA_%s", name + strlen("TCC_EA0_"));
    if (column == NO_COUNTER && string_starts_with(name, "TCC_EA_"))
        column = find_spelled(counters, "TCC_EA0_%s", name + strlen("TCC_EA_"));
    if (column == NO_COUNTER && string_ends_with(name, "_sum"))
        column = find_spelled(counters, "%.*s", (int)(strlen(name) - strlen("_sum")), name);
    return column;
}

/* Compute capability 12.0 has dram__bytes_op_read for dram__bytes_read, and so on. */
static uint32_t find_nvidia_counter(const struct counters *counters, const char *name)
{
    static const char *const stems[] = {"dram__bytes_", "dram__sectors_"};
    uint32_t column = counters_find(counters, name);
    for (size_t i = 0; column == NO_COUNTER && i < COUNT_OF(stems); i++) {
        if (string_starts_with(name, stems[i]))
            column = find_spelled(counters, "%sop_%s", stems[i], name + strlen(stems[i]));
    }
    return column;
}

/* If there is a level file, all counters come from it. The long form has no level files, and names each integral
 * instead. */
static uint32_t find_at_level(const struct counters *counters, const char *level, const char *name)
{
    const bool is_integral = strcmp(name, AMD_ACCUMULATOR) == 0;
    const uint32_t plain = is_integral ? find_spelled(counters, "%s_ACCUM", level) : find_amd_counter(counters, name);
    const bool is_launch_data = !is_integral && plain != NO_COUNTER && counters->columns[plain].is_internal;
    return is_launch_data || find_spelled(counters, "%s." AMD_ACCUMULATOR, level) == NO_COUNTER
               ? plain
               : find_spelled(counters, "%s.%s", level, name);
}

static struct series fact(const struct metric_set *set, const char *name)
{
    const struct system_info *system = set->context.system;
    if (system && strcmp(name, "gfx") == 0)
        return (struct series){.rest = (double)amd_system_gfx(system)};
    return system ? (struct series){.rest = system_number(system, name)} : NO_SERIES;
}

struct series metric_input(const struct metric_set *set, const struct metric *metric, const char *name)
{
    if (name[0] == '$') {
        const struct metric *symbol = metric_symbol(set, metric, name);
        return symbol ? series_borrow(&symbol->values) : fact(set, name + 1);
    }
    if (string_starts_with(name, SYSTEM_PREFIX))
        return fact(set, name + strlen(SYSTEM_PREFIX));
    if (strcmp(name, "option.normal_unit") == 0)
        return (struct series){.rest = set->context.normal_unit};
    if (!set->context.profile)
        return NO_SERIES;
    const struct counters *counters = &set->context.profile->counters;
    const char *level = metric ? metric->definition->texts[KEY_LEVEL] : NULL;
    if (set->context.vendor != VENDOR_AMD)
        return series_of_counter(counters, find_nvidia_counter(counters, name));
    if (level && strcmp(level, "pmc_perf") != 0)
        return series_of_counter(counters, find_at_level(counters, level, name));
    /* A joined file keeps only one of several accumulators, and does not say which. */
    const uint32_t column = find_amd_counter(counters, name);
    const bool is_stray =
        column != NO_COUNTER && counters->columns[column].is_internal && strcmp(name, AMD_ACCUMULATOR) == 0;
    return is_stray ? NO_SERIES : series_of_counter(counters, column);
}

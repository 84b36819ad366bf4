#include "base/time_unit.h"

#include <stddef.h>
#include <strings.h>

#include "base/number.h"

static const struct {
    int scale;
    const char *spellings[9]; /* the first is ours */
} units[TIME_UNIT_COUNT] = {
    [TIME_AUTO] = {0, {"auto"}},
    [TIME_S] = {9, {"s", "sec", "second", "seconds"}},
    [TIME_MS] = {6, {"ms", "msec", "msecond", "milliseconds"}},
    [TIME_US] = {3, {"us", "usec", "usecond", "microseconds", "\u00b5s", "\u03bcs", "\xb5s"}},
    [TIME_NS] = {0, {"ns", "nsec", "nsecond", "nanoseconds"}},
};

const char *time_unit_name(enum time_unit unit)
{
    return units[unit].spellings[0];
}

int time_unit_scale(enum time_unit unit)
{
    return units[unit].scale;
}

bool time_unit_parse(const char *text, enum time_unit *unit)
{
    for (enum time_unit candidate = TIME_AUTO; candidate < TIME_UNIT_COUNT; candidate++) {
        for (const char *const *spelling = units[candidate].spellings; *spelling; spelling++) {
            if (strcasecmp(text, *spelling) == 0) {
                *unit = candidate;
                return true;
            }
        }
    }
    return false;
}

enum time_unit time_unit_fitting(int64_t ns)
{
    enum time_unit unit = TIME_S;
    while (unit < TIME_NS && ns / power_of_ten(units[unit].scale) == 0)
        unit++;
    return unit;
}

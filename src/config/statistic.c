#include "config/statistic.h"

#include <strings.h>

#include "base/array.h"
#include "base/text.h"

static const char *const summary_keys[STATISTIC_COUNT] = {"summary",        "summary_min", "summary_max",
                                                          "summary_peak",   "summary_pct", "summary_q1",
                                                          "summary_median", "summary_q3",  "summary_std_dev"};

const char *summary_key(enum statistic statistic)
{
    return summary_keys[statistic];
}

enum statistic statistic_of_key(const char *key)
{
    return (enum statistic)string_index(summary_keys, STATISTIC_COUNT, key);
}

enum statistic statistic_of_title(const char *title)
{
    static const char *const titles[STATISTIC_COUNT][4] = {
        {"Avg", "Value", "Average", "Mean"},
        {"Min", "Minimum"},
        {"Max", "Maximum"},
        {"Peak", "Peak (Empirical)"},
        {"Pct of Peak", "Percent of Peak", "PoP"},
        {"Q1"},
        {"Median"},
        {"Q3"},
        {"Std Dev"},
    };
    for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
        for (size_t i = 0; i < COUNT_OF(titles[0]) && titles[statistic][i]; i++) {
            if (strcasecmp(title, titles[statistic][i]) == 0)
                return statistic;
        }
    }
    return STATISTIC_COUNT;
}

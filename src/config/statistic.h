/* The figures that a metric can have, and what they are called in definition files and in AMD's tables. */
#pragma once

enum statistic {
    STATISTIC_VALUE,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_PEAK,
    STATISTIC_PCT,
    STATISTIC_Q1,
    STATISTIC_MEDIAN,
    STATISTIC_Q3,
    STATISTIC_STD_DEV,
    STATISTIC_COUNT
};

/* The key of a summary in the files: "summary_min". */
const char *summary_key(enum statistic statistic);
/* The statistic that AMD's tables head with `title`; STATISTIC_COUNT if none. */
enum statistic statistic_of_title(const char *title);
/* The statistic whose summary has that key; STATISTIC_COUNT if none. */
enum statistic statistic_of_key(const char *key);

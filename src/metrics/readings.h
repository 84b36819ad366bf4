/* Metrics and raw counters over several dispatches. Each is combined by its own rule: a sum, a weighted mean or a
 * range. */
#pragma once

#include "metrics/metric_set.h"
#include "metrics/sample.h"
#include "metrics/sampled.h"
#include "metrics/shapes/estimates.h"

/* A number is NaN where there is none. */
struct reading {
    uint32_t source; /* the metric's place in the set, or the counter's column, after which come the sampled metrics */
    double value;    /* NaN for a setting on which the launches differ */
    double lowest, highest;
    double peak;
    const char *text; /* in place of the numbers */
    int64_t calls;    /* how many dispatches had it */
    int64_t samples;  /* of a sampled metric; else 0 */
    double pct;       /* percent of peak, if it has its own formula; else derived from the value */
    double q1, median, q3, std_dev;
    double scale;     /* in a comparison: a change of this size is a large one */
    bool has_clamped; /* a difference of counters from two passes was well below 0, and counted as 0 */
};

struct readings {
    struct reading *list; /* only what some dispatch had, in the order to show */
    size_t count;
    int64_t calls, total, measured_total; /* as in the sample */
    int64_t estimated_total;              /* the time of the dispatches that the readings from shapes are of */
    struct sampled_basis sampled;
};

struct reading_request {
    const struct selection *selection;
    struct scope scope;
    enum average average;
    const struct progress *progress;
    const struct estimates *estimates; /* may be NULL, as may the next */
    const struct gpu_samples *samples;
    bool per_launch; /* amounts are means of a launch, whatever the average */
};

/* It has no numbers yet. */
struct reading blank_reading(uint32_t source, int64_t calls);

struct metric_choice {
    unsigned blocks;     /* a bit for each */
    const char *ids;     /* also the metrics with these ids: see metric_is_among */
    bool keeps_empty;    /* lists AMD's numbered metrics even where no dispatch had them */
    bool lists_channels; /* else only those of the tables that `ids` names */
};

/* On all cores. Free the readings whatever these return. */
bool read_metrics(const struct reading_request *request, const struct metric_set *set,
                  const struct metric_choice *choice, struct readings *out, struct error *err);

bool read_some(const struct reading_request *request, const struct metric_set *set,
               bool (*is_wanted)(const struct metric *metric), struct readings *out, struct error *err);

/* Reads one metric over a sample of the request's scope. */
bool read_one(const struct reading_request *request, const struct metric_set *set, uint32_t place,
              const struct sample *sample, struct reading *out, struct error *err);

/* Reads the counters whose name matches `search`, or all if that is NULL, sorted by name. */
bool read_counters(const struct reading_request *request, const char *search, struct readings *out, struct error *err);
void readings_free(struct readings *readings);

/* Appends the ncu sections needed by the block's tables that have no reading, separated by blanks. Returns true if some
 * other table has a reading. */
bool find_missing_sections(const struct readings *readings, const struct metric_set *set, enum metric_block block,
                           struct text *sections);

/* The causes that the counters of a launch can show, with the formulas of rules/findings worked out for every row. */
#pragma once

#include "findings/survey.h"

struct counter_cause {
    const char *id;   /* its section, borrowed from the rules */
    const char *test; /* the form of it that applies to this GPU; NULL if there is none */
    struct series applies, saves;
    bool takes_advice, needs_estimate;
    bool has_saving; /* its test has a formula for that */
};

/* Start from {0}. */
struct counter_tests {
    struct counter_cause *list; /* in the order in which they take Nsight Compute's advice */
    size_t count;
    double *durations; /* by row: the mean of its launches */
};

/* Free the tests whatever this returns. */
bool counter_tests_run(const struct survey *survey, struct counter_tests *out, struct error *err);
void counter_tests_free(struct counter_tests *tests);
/* Appends a test's evidence, with the figures of one row. */
bool counter_test_explain(const struct survey *survey, const struct counter_tests *tests,
                          const struct counter_cause *cause, uint32_t row, struct text *out, struct error *err);

/* A workload's tables: one for each pass, made from whatever the collector wrote, and their join. */
#pragma once

#include "collect/request.h"

/* Start from {0}. */
struct pass_findings {
    bool is_doubtful; /* the conversion may have lost some of the collector's data */
    int64_t xcds;     /* of the request's GPU, as those files tell; else 0 */
};

/* Converts the files of all processes under `raw` into the table `output`. Fails if no dispatch has counters, unless
 * `is_timing` is set. */
bool amd_convert_pass(const struct collect_request *request, const char *raw, bool is_timing, const char *output,
                      struct pass_findings *findings, struct error *err);
/* Joins the tables NAME.csv of `folder` into `output`. A level pass has the name of its counter. */
bool amd_join_tables(const struct collect_request *request, const char *folder, const char *const *names, size_t count,
                     const char *output, struct error *err);

/* Appends a CSV field, in quotes if it needs them. */
void add_csv_text(struct text *out, const char *text);

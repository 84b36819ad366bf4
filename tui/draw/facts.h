/* Phrases about what is under the cursor, shared by the panes and pages. */
#pragma once

#include "state/app.h"

/* Appends `default.ini:52 matched "nvjet"`, or that no rule did. */
void describe_verdict(const struct run *run, uint32_t kernel, struct text *out);

/* NULL while it is being worked out. */
const struct distribution *known_distribution(const struct model *model, uint32_t kernel);

enum { FIGURE_CALLS, FIGURE_MEAN, FIGURE_MEDIAN, FIGURE_P99, FIGURE_MIN, FIGURE_MAX, KERNEL_FIGURE_COUNT };

struct figure {
    const char *label;
    struct number_text value;
};

void kernel_figures(const struct app *app, uint32_t kernel, struct figure figures[KERNEL_FIGURE_COUNT]);

/* A metric's text, its value, or the range of a setting that varies. With `is_brief`, units that are words are left
 * out. */
struct number_text spell_reading(const struct table *table, const struct reading *reading, bool is_brief,
                                 const struct format *format);

/* "12 to 80%", or "" when all launches agree. */
struct number_text spell_range(const struct table *table, const struct reading *reading, const struct format *format);

/* Appends "fp32, dram". */
void describe_point_kind(const struct model *model, const struct roof_point *point, bool is_brief, struct text *out);
/* Appends ", against gemm" if the view is judged by a baseline. */
void describe_baseline(const struct view *view, const struct model *model, struct text *out);
/* "+12%", "3.5x", or for a percentage "-4.2 pt"; "" if there is none to tell. `table` is that of `now`. */
struct number_text spell_change(const struct table *table, const struct reading *before, const struct reading *now);

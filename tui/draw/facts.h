/* Phrases about the kernel under the cursor, shared by its pane and its page. */
#pragma once

#include "state/app.h"

/* Appends `default.ini:52 matched "nvjet"`, or that no rule did. */
void describe_verdict(const struct model *model, uint32_t kernel, struct text *out);

/* NULL while it is being worked out. */
const struct distribution *known_distribution(const struct model *model, uint32_t kernel);

enum { FIGURE_CALLS, FIGURE_MEAN, FIGURE_MEDIAN, FIGURE_P99, FIGURE_MIN, FIGURE_MAX, KERNEL_FIGURE_COUNT };

struct figure {
    const char *label;
    struct number_text value;
};

void kernel_figures(const struct app *app, uint32_t kernel, struct figure figures[KERNEL_FIGURE_COUNT]);

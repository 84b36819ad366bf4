/* The columns of a view when several runs stand side by side. */
#pragma once

#include "table/view.h"

enum compared_role { COMPARED_LABEL, COMPARED_FIGURE, COMPARED_DELTA, COMPARED_DELTA_PCT, COMPARED_STATUS };

/* The view's own columns, then for each later run its figures, their change, and whether the row is new or gone. */
struct compared_layout {
    struct view_layout layout;
    struct column columns[MAX_COLUMNS];
    struct compared_column {
        enum compared_role role;
        size_t run_index, column;
        char id[32], title[32];
    } sources[MAX_COLUMNS];
};

void compared_layout_init(struct compared_layout *layout, const struct view_type *type, size_t run_count);

/* The view's own layout for one run. That of several is made in `room`. */
const struct view_layout *layout_for_runs(struct compared_layout *room, const struct view_type *type, size_t run_count);

/* As view_default_sort, for any number of runs. */
size_t compared_default_sort(const struct view_type *type, const struct profile *first, size_t run_count);
/* Makes the change that of the view's second figure, if it has one. */
void compared_layout_judge_second_figure(struct compared_layout *layout, const struct view_type *type);
/* Calls the first of two runs the baseline. */
void compared_layout_title_baseline(struct compared_layout *layout, const struct view_type *type);

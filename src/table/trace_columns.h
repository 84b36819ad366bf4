/* The columns of the views of a trace. */
#pragma once

#include "table/columns.h"

extern const struct view_layout ranges_layout, operators_layout, steps_layout, timeline_layout, gaps_layout,
    ranks_layout, collectives_layout;

/* For a row whose index is a dispatch. They are absent unless the table has origins. */
cell_getter dispatch_operator_cell, dispatch_shapes_cell, dispatch_range_cell, dispatch_step_cell;

/* The columns of the categories, kernels, dispatches and GPUs. */
#pragma once

#include "table/columns.h"

extern const struct view_layout categories_layout, kernels_layout, dispatches_layout, gpus_layout;

/* Other views have these too. They go by the row's kernel, GPU and sums, or by the dispatch that is its index. */
cell_getter kernel_cell, gpu_cell, gpu_model_cell, rank_cell, calls_cell, total_cell, mean_cell, elapsed_cell,
    elapsed_share_cell, span_cell, idle_cell, start_cell, offset_cell, dispatch_id_cell;

/* The columns of the views of counters. */
#pragma once

#include "table/columns.h"

extern const struct view_layout metrics_layout, counters_layout, roofline_layout;

/* The occupancy curves that a table of the view `curves` lists. */
#pragma once

#include "profile/occupancy.h"
#include "table/table.h"

/* By resource. A curve without steps is unknown. NULL for any other table, and for a comparison. */
const struct occupancy_curve *table_curves(const struct table *table);
/* "registers", or AMD's word. */
const char *curve_resource_name(const struct table *table, enum occupancy_resource resource);

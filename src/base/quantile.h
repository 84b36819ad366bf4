/* Order statistics without sorting. Both functions reorder the values, which must not include NaN. */
#pragma once

#include <stddef.h>

/* Moves the value of that rank to its place, with none larger before it and none smaller after it. */
double select_rank(double *values, size_t count, size_t rank);
/* Interpolates at share * (count - 1). NaN without values. */
double quantile_of(double *values, size_t count, double share);

/* The host's records mostly come in long runs, each in order but for neighbours. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/progress.h"

/* Does what radix_sort does, in a pass or two over such keys. False when memory runs out or on cancellation. */
bool near_sort(uint64_t *keys, uint32_t *items, size_t count, const struct progress *progress);
/* After that, orders the items that have one key. `compare` is as for qsort_r. */
void sort_ties(const uint64_t *keys, uint32_t *items, size_t count, int (*compare)(const void *, const void *, void *),
               void *context);

/* Fills a large array on all cores. Most of the cost of fresh memory is in its first use, which this shares out. */
#pragma once

#include <stddef.h>

/* Makes the items from `first` to `end` - 1 copies of `item`. */
void fill_items(void *array, size_t first, size_t end, const void *item, size_t item_size);

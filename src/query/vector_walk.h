/* The walk of one block on one clock, eight dispatches at a time. The plain walk is in overlapped_time.c. */
#pragma once

#include "query/selection.h"

#define NOT_SELECTED UINT32_MAX

struct vector_walk {
    const uint32_t *launch_categories;         /* or NOT_SELECTED */
    int64_t *launch_covered, *category_shared; /* these are added to */
};

/* Whether this processor can walk that block, which must be selected whole. */
bool vector_walk_suits(const struct index_block *block, uint32_t category_count);
void vector_walk(const struct vector_walk *walk, const struct index_block *block, struct frontier frontier);

/* Fits a name into a column so that it keeps the words that tell it from the other names there. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

enum { MOST_NEIGHBOURS = 320 };

/* The names of one column. Start with a `count` of 0. */
struct neighbours {
    const char *names[MOST_NEIGHBOURS]; /* borrowed */
    size_t shared[MOST_NEIGHBOURS];     /* the first bytes that each has in common with the one before it */
    size_t count;
};

/* Names beyond MOST_NEIGHBOURS are left out. */
void neighbours_add(struct neighbours *neighbours, const char *name);
/* Call it after the last name. */
void neighbours_sort(struct neighbours *neighbours);

/* Appends at most `width` columns of `name`, with an ellipsis for each part that is left out. False, and appends
 * nothing, if the name fits, is not among the neighbours, or differs from them all in its first two thirds of `width`.
 */
bool elide_among(const struct neighbours *neighbours, const char *name, int width, bool ascii, struct text *out);

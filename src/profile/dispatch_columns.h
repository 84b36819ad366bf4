/* The arrays of a profile that have one value for each dispatch. Building, combining, storing and freeing a profile all
 * go through this list. */
#pragma once

#include <stddef.h>

#include "profile/profile.h"

struct dispatch_column {
    size_t offset;    /* of the array's pointer in struct profile */
    size_t size;      /* of one value: 1, 4 or 8 bytes */
    const char *name; /* in the library's format; NULL if the column is worked out from the others, and not stored */

    /* NULL for a column that every profile has. An optional column has no array unless the file gave one. Where only
     * some ranks of a run have it, the dispatches of the others get this value. */
    const void *missing;
    bool is_per_file; /* its values have no meaning across files, so a run of several files does without it */
};

/* The rows of the list. `member` is the pointer in struct profile. */
#define DISPATCH_VALUE_TYPE(member) __typeof__(*((struct profile *)0)->member)
#define DISPATCH_COLUMN(stored_name, member) \
    .offset = offsetof(struct profile, member), .size = sizeof(DISPATCH_VALUE_TYPE(member)), .name = (stored_name)
#define OPTIONAL_DISPATCH_COLUMN(stored_name, member, value) \
    DISPATCH_COLUMN(stored_name, member), .missing = ((const DISPATCH_VALUE_TYPE(member)[]){value})

/* It ends with a row whose size is 0. */
extern const struct dispatch_column dispatch_columns[];

void *dispatch_column_values(const struct dispatch_column *column, const struct profile *profile);
/* Frees the array that the profile had, and gives it `values`, which may be NULL. */
void dispatch_column_replace(const struct dispatch_column *column, struct profile *profile, void *values);

/* Replaces the profile's array with one whose row r has the old value at tags[r]. False when memory runs out. */
bool dispatch_column_reorder(const struct dispatch_column *column, struct profile *profile, const uint32_t *tags);
/* Writes the profile's values of an optional column, or missing ones, to `out` from `first_row` on. */
void dispatch_column_copy(const struct dispatch_column *column, const struct profile *profile, void *out,
                          size_t first_row);

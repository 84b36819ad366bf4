#include "profile/dispatch_columns.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* A new column must be optional, since the workloads that are already stored lack it. */
const struct dispatch_column dispatch_columns[] = {
    {DISPATCH_COLUMN("dispatches.start", starts)},
    {DISPATCH_COLUMN("dispatches.duration", durations)},
    {DISPATCH_COLUMN("dispatches.launch", dispatch_configs)},
    {DISPATCH_COLUMN(NULL, dispatch_groups)},
    {OPTIONAL_DISPATCH_COLUMN("dispatches.id", dispatch_ids, NO_VALUE), .is_per_file = true},
    {0},
};

void *dispatch_column_values(const struct dispatch_column *column, const struct profile *profile)
{
    void *values = NULL;
    memcpy(&values, (const char *)profile + column->offset, sizeof values);
    return values;
}

void dispatch_column_replace(const struct dispatch_column *column, struct profile *profile, void *values)
{
    free(dispatch_column_values(column, profile));
    memcpy((char *)profile + column->offset, &values, sizeof values);
}

bool dispatch_column_reorder(const struct dispatch_column *column, struct profile *profile, const uint32_t *tags)
{
    const size_t size = column->size;
    const char *by_tag = dispatch_column_values(column, profile);
    char *by_row = array_new_bulk(profile->dispatch_count, size);
    if (!by_row)
        return false;
    for (size_t row = 0; row < profile->dispatch_count; row++)
        memcpy(by_row + row * size, by_tag + tags[row] * size, size);
    dispatch_column_replace(column, profile, by_row);
    return true;
}

void dispatch_column_copy(const struct dispatch_column *column, const struct profile *profile, void *out,
                          size_t first_row)
{
    const void *values = dispatch_column_values(column, profile);
    char *first = (char *)out + first_row * column->size;
    if (values)
        memcpy(first, values, profile->dispatch_count * column->size);
    for (size_t row = 0; !values && row < profile->dispatch_count; row++)
        memcpy(first + row * column->size, column->missing, column->size);
}

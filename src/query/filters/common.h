/* What the filters share. */
#pragma once

#include "host/launch_context.h"
#include "query/filter_type.h"

#define ID_CHARACTERS "0123456789-,<>= "
#define PATTERN_HINT "Enter keeps, Esc restores"

bool check_pattern(const char *value, struct error *err);
bool check_id_list(const char *value, struct error *err);

static inline bool id_range_holds(struct id_range range, int64_t id)
{
    return id >= range.first && id <= range.last;
}

typedef bool id_finder(struct id_range range, const struct filter_check *check);

/* Fails with "this run has no stream 7" at the first range in which `finds` finds nothing. */
bool check_ids(const struct id_set *ids, const struct filter_check *check, id_finder *finds, struct error *err);
/* The same for a value that is a plain list of ids. */
bool check_listed_ids(const struct filter_check *check, id_finder *finds, struct error *err);

/* Keeps the dispatches whose frame and whose step are marked. Either array may be NULL, for any. */
bool keep_rows_by_context(const struct selection *selection, const uint8_t *by_frame, const uint8_t *by_step,
                          const struct progress *progress, struct error *err);

typedef bool row_test(const void *context, uint32_t row);

/* Keeps the dispatches that pass. `passes` is called on all cores. */
bool keep_rows_where(const struct selection *selection, row_test *passes, const void *context,
                     const struct progress *progress, struct error *err);

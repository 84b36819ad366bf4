/* From the device number that a CUDA process uses to the GPU of the machine. Start from {0}. */
#pragma once

#include <sqlite3.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "profile/shape.h"

struct database;

struct gpu_mapping {
    int64_t process; /* NO_VALUE for any */
    int64_t ordinal;
    int64_t number;
    char *model; /* may be NULL */
    struct gpu_limits limits;
};

struct gpu_map {
    struct gpu_mapping *mappings;
    size_t count, capacity;
};

/* `model` is copied. */
bool gpu_map_add(struct gpu_map *map, int64_t process, int64_t ordinal, int64_t number, const char *model,
                 struct error *err);

/* A row_handler for rows of process, ordinal, number, model, and the fields of struct gpu_limits. */
bool gpu_map_take_row(void *map, sqlite3_stmt *row, struct error *err);

/* A new string: the columns of `table` that hold those limits, named l0 to l6, with NULL for each that it lacks. */
char *gpu_map_limit_columns(const struct database *database, const char *table);

/* The first mapping that applies, or NULL. */
const struct gpu_mapping *gpu_map_find(const struct gpu_map *map, int64_t process, int64_t ordinal);
void gpu_map_free(struct gpu_map *map);

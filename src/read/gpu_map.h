/* From the device number that a CUDA process uses to the GPU of the machine. Start from {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct gpu_mapping {
    int64_t process; /* NO_VALUE for any */
    int64_t ordinal;
    int64_t number;
    char *model; /* may be NULL */
};

struct gpu_map {
    struct gpu_mapping *mappings;
    size_t count, capacity;
};

/* `model` is copied. */
bool gpu_map_add(struct gpu_map *map, int64_t process, int64_t ordinal, int64_t number, const char *model,
                 struct error *err);

/* The first mapping that applies, or NULL. */
const struct gpu_mapping *gpu_map_find(const struct gpu_map *map, int64_t process, int64_t ordinal);
void gpu_map_free(struct gpu_map *map);

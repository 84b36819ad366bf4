#include "read/gpu_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"

bool gpu_map_add(struct gpu_map *map, int64_t process, int64_t ordinal, int64_t number, const char *model,
                 struct error *err)
{
    if (!array_reserve(&map->mappings, &map->capacity, map->count + 1, sizeof *map->mappings))
        return error_no_memory(err);
    char *copy = model ? strdup(model) : NULL;
    map->mappings[map->count++] = (struct gpu_mapping){process, ordinal, number, copy};
    return copy || !model || error_no_memory(err);
}

const struct gpu_mapping *gpu_map_find(const struct gpu_map *map, int64_t process, int64_t ordinal)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct gpu_mapping *mapping = &map->mappings[i];
        if (mapping->ordinal == ordinal && (mapping->process == process || mapping->process == NO_VALUE))
            return mapping;
    }
    return NULL;
}

void gpu_map_free(struct gpu_map *map)
{
    for (size_t i = 0; i < map->count; i++)
        free(map->mappings[i].model);
    free(map->mappings);
    *map = (struct gpu_map){0};
}

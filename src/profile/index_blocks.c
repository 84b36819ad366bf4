#include "profile/index_blocks.h"

/* NULL if there is nothing to point into, or no such column. */
static void *next_column(void *bytes, size_t *used, size_t count, size_t item_size)
{
    void *column = bytes && count > 0 ? (char *)bytes + *used : NULL;
    *used += count * item_size;
    return column;
}

size_t block_lay_out(struct index_block *block, void *bytes)
{
    struct block_rows *rows = &block->rows;
    const size_t count = block->count;
    size_t used = 0;
    rows->launch_tallies = next_column(bytes, &used, block->launch_count, sizeof *rows->launch_tallies);
    rows->starts.low = next_column(bytes, &used, count, sizeof(uint32_t));
    rows->starts.high = next_column(bytes, &used, block->has_far_starts ? count : 0, sizeof(uint32_t));
    rows->durations.low = next_column(bytes, &used, count, sizeof(uint32_t));
    rows->durations.high = next_column(bytes, &used, block->has_long_durations ? count : 0, sizeof(uint32_t));
    rows->launches = next_column(bytes, &used, count, sizeof(uint16_t));
    rows->launch_highs = next_column(bytes, &used, block->has_many_launches ? count : 0, sizeof(uint16_t));
    rows->members = next_column(bytes, &used, count, sizeof(uint16_t));
    rows->bytes = bytes;
    rows->byte_count = used;
    return used;
}

uint32_t block_find_member(const struct index_block *block, uint32_t launch)
{
    uint32_t place = 0;
    BISECT(place, block->count, block_launch_at(block, block->rows.members[place]) < launch);
    return place;
}

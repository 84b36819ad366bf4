#include "analysis/tracks.h"

#include "base/array.h"
#include "host/range_labels.h"

static struct block whole_block(const struct track *track, uint32_t place)
{
    const struct host_index *index = track->index;
    switch (track->kind) {
    case TRACK_RANGES:
        return (struct block){index->ranges[place].start, index->ranges[place].end, place};
    case TRACK_CALLS:
        return (struct block){index->calls[place].start, index->calls[place].end, place};
    case TRACK_STEPS:
        break;
    }
    return (struct block){index->contexts->steps[place].first_start, index->contexts->steps[place].last_end, place};
}

struct track track_of_ranges(const struct host_index *index, uint32_t thread, uint32_t level)
{
    const struct extent_in extent = index->levels[index->threads[thread].first_level + level];
    return (struct track){TRACK_RANGES, index, index->ranges_by_level + extent.first, extent.end - extent.first};
}

static uint32_t *list_outermost(struct extent_in all, struct track *track)
{
    uint32_t *places = array_new_bulk(all.end - all.first, sizeof *places);
    int64_t latest_end = INT64_MIN;
    track->places = places;
    for (uint32_t place = all.first; places && place < all.end; place++) {
        const struct block block = whole_block(track, place);
        if (block.end >= block.start && (block.end > latest_end || block.start == latest_end)) {
            places[track->count++] = place;
            latest_end = block.end;
        }
    }
    return places;
}

uint32_t *track_of_calls(const struct host_index *index, uint32_t thread, struct track *out)
{
    *out = (struct track){.kind = TRACK_CALLS, .index = index};
    return list_outermost(index->threads[thread].calls, out);
}

uint32_t *track_of_steps(const struct host_index *index, struct track *out)
{
    *out = (struct track){.kind = TRACK_STEPS, .index = index};
    return list_outermost((struct extent_in){0, index->contexts->step_count}, out);
}

struct block track_block(const struct track *track, size_t position)
{
    struct block block = whole_block(track, track->places[position]);
    if (position > 0)
        block.start = MAX(block.start, whole_block(track, track->places[position - 1]).end);
    return block;
}

size_t track_seek(const struct track *track, int64_t time)
{
    size_t position = 0;
    BISECT(position, track->count, whole_block(track, track->places[position]).end <= time);
    return position;
}

bool track_find(const struct track *track, int64_t from, int64_t time, int64_t to, struct block *out)
{
    size_t position = track_seek(track, time);
    if (position == track->count || track_block(track, position).start > time)
        position = track_seek(track, from);
    if (position < track->count)
        *out = track_block(track, position);
    return position < track->count && out->start < to;
}

void track_label(const struct track *track, struct block block, struct text *out)
{
    const struct host_index *index = track->index;
    if (track->kind == TRACK_STEPS)
        text_printf(out, "step %lld", (long long)index->contexts->steps[block.place].number);
    else if (track->kind == TRACK_CALLS)
        text_add(out, index_text(index, index->calls[block.place].name));
    else
        text_add(out, label_brief(index_text(index, index->nodes[index->ranges[block.place].node].name)));
}

/* A range that fills half of a gap is open at its middle, or ends there. */
const char *range_during_gap(const struct host_index *index, uint32_t dispatch, int64_t from, int64_t to)
{
    const struct launch_context *launch = &index->contexts->of_dispatch[dispatch];
    const int64_t middle = from + (to - from) / 2;
    for (uint32_t level = launch->launched == NO_VALUE ? 0 : index->threads[launch->thread].level_count; level-- > 0;) {
        const struct track track = track_of_ranges(index, launch->thread, level);
        const size_t first = track_seek(&track, middle - 1);
        for (size_t position = first; position < MIN(first + 2, track.count); position++) {
            const struct block block = track_block(&track, position);
            if (MIN(MIN(block.end, to), launch->launched) - MAX(block.start, from) >= MAX(to - middle, 1))
                return index_text(index, index->nodes[index->ranges[block.place].node].name);
        }
    }
    return NULL;
}

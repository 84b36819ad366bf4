#include "analysis/timeline.h"

#include <stdlib.h>

#include "base/array.h"
#include "profile/streams.h"

/* Lanes are numbered with the GPUs first, then the streams, and put in order at the end. */
struct lane_builder {
    const struct selection *selection;
    struct streams streams;
    struct lane *lanes;
    size_t count;
    int64_t *latest_ends;
};

static void count_calls(const struct lane_builder *builder)
{
    const struct selection *selection = builder->selection;
    const struct profile *profile = selection->profile;
    for (uint32_t gpu = 0; gpu < profile->gpu_count; gpu++)
        builder->lanes[gpu] = (struct lane){gpu, gpu, LANE_GPU, NO_VALUE, .calls = selection->gpus[gpu].tally.calls};
    struct lane *streams = builder->lanes + profile->gpu_count;
    for (uint32_t i = 0; i < builder->streams.count; i++)
        streams[i] = (struct lane){profile->gpu_count + i, builder->streams.list[i].gpu, LANE_STREAM,
                                   builder->streams.list[i].number, .is_inside = true};
    for (const struct index_block *block = profile->blocks;
         builder->streams.count > 0 && block < profile->blocks + profile->block_count; block++) {
        for (struct stretch stretch = {0}; selection_next_stretch(selection, block, &stretch);) {
            for (uint32_t row = stretch.first; row < stretch.end; row++) {
                const uint32_t group = selection_row(selection, block, row).group;
                streams[builder->streams.of_group[group]].calls += selection->group_selected[group];
            }
        }
    }
}

static inline void add_piece(const struct lane_builder *builder, uint32_t number, uint32_t row, struct selected_row own)
{
    struct lane *lane = &builder->lanes[number];
    const int64_t start = MAX(own.start, builder->latest_ends[number]);
    const int64_t end = own.end;
    if (end <= start)
        return;
    builder->latest_ends[number] = end;
    lane->rows[lane->count] = row;
    lane->busy[lane->count + 1] = lane->busy[lane->count] + (end - start);
    lane->count++;
}

static void add_block(const struct lane_builder *builder, const struct index_block *block)
{
    const struct selection *selection = builder->selection;
    const struct profile *profile = selection->profile;
    for (struct stretch stretch = {0}; selection_next_stretch(selection, block, &stretch);) {
        for (uint32_t row = stretch.first; row < stretch.end; row++) {
            const struct selected_row own = selection_row(selection, block, row);
            if (!selection->group_selected[own.group])
                continue;
            add_piece(builder, profile->groups[own.group].gpu, row, own);
            if (builder->streams.count > 0)
                add_piece(builder, profile->gpu_count + builder->streams.of_group[own.group], row, own);
        }
    }
}

static bool make_room(const struct lane_builder *builder)
{
    for (size_t i = 0; i < builder->count; i++) {
        struct lane *lane = &builder->lanes[i];
        lane->rows = array_new_bulk((size_t)lane->calls, sizeof *lane->rows);
        lane->busy = array_new_bulk((size_t)lane->calls + 1, sizeof *lane->busy);
        if (!lane->rows || !lane->busy)
            return false;
        lane->busy[0] = 0;
        builder->latest_ends[i] = INT64_MIN;
    }
    return true;
}

/* Those without work go last. */
static int compare_lanes(const void *first, const void *second)
{
    const struct lane *a = first;
    const struct lane *b = second;
    if ((a->calls == 0) != (b->calls == 0))
        return a->calls == 0 ? 1 : -1;
    return a->gpu != b->gpu ? COMPARE(a->gpu, b->gpu) : COMPARE(a->id, b->id);
}

static void free_lanes_from(struct timeline *timeline, size_t first)
{
    while (timeline->count > first) {
        const struct lane *lane = &timeline->lanes[--timeline->count];
        free(lane->rows);
        free(lane->busy);
    }
}

bool timeline_build(const struct selection *selection, bool with_streams, const struct progress *progress,
                    struct timeline *out, struct error *err)
{
    const struct profile *profile = selection->profile;
    struct lane_builder builder = {.selection = selection};
    out->selection = selection;
    if (!profile->has_starts)
        return true;
    bool ok = !with_streams || streams_list(profile, &builder.streams);
    builder.count = (size_t)profile->gpu_count + builder.streams.count;
    out->lanes = builder.lanes = array_new(builder.count, sizeof *builder.lanes);
    builder.latest_ends = array_new(builder.count, sizeof *builder.latest_ends);
    ok = ok && builder.lanes && builder.latest_ends;
    if (ok) {
        out->count = builder.count;
        count_calls(&builder);
    }
    ok = (ok && make_room(&builder)) || error_no_memory(err);
    for (const struct index_block *block = profile->blocks; ok && block < profile->blocks + profile->block_count;
         block++) {
        add_block(&builder, block);
        ok = !progress_cancelled(progress) || error_cancelled(err);
    }
    if (ok)
        qsort(out->lanes, out->count, sizeof *out->lanes, compare_lanes);
    while (ok && out->count > 0 && out->lanes[out->count - 1].calls == 0)
        free_lanes_from(out, out->count - 1);
    streams_free(&builder.streams);
    free(builder.latest_ends);
    return ok;
}

void timeline_free(struct timeline *timeline)
{
    free_lanes_from(timeline, 0);
    free(timeline->lanes);
    *timeline = (struct timeline){0};
}

struct piece lane_piece(const struct timeline *timeline, const struct lane *lane, size_t place)
{
    const int64_t end = selection_end(timeline->selection, lane->rows[place]);
    return (struct piece){end - (lane->busy[place + 1] - lane->busy[place]), end, lane->rows[place]};
}

size_t lane_seek(const struct timeline *timeline, const struct lane *lane, int64_t time)
{
    size_t place = 0;
    BISECT(place, lane->count, selection_end(timeline->selection, lane->rows[place]) <= time);
    return place;
}

/* `place` is from lane_seek. */
static int64_t busy_until(const struct timeline *timeline, const struct lane *lane, size_t place, int64_t time)
{
    const int64_t start = place < lane->count ? lane_piece(timeline, lane, place).start : time;
    return lane->busy[place] + (time > start ? time - start : 0);
}

/* The piece, from `first` to `last`, in which the lane's busy time passes `busy`. */
static size_t piece_at_busy(const struct lane *lane, size_t first, size_t last, int64_t busy)
{
    size_t place = first;
    BISECT(place, last, lane->busy[place + 1] <= busy);
    return place;
}

struct slice lane_slice(const struct timeline *timeline, const struct lane *lane, int64_t from, int64_t to)
{
    const struct selection *selection = timeline->selection;
    const size_t first = lane_seek(timeline, lane, from);
    const size_t after = lane_seek(timeline, lane, to);
    const int64_t before = busy_until(timeline, lane, first, from);
    struct slice slice = {busy_until(timeline, lane, after, to) - before, 0, 0};
    if (slice.busy <= 0)
        return slice;
    const size_t last = MIN(after, lane->count - 1);
    const bool is_sampled = last - first >= SLICE_SAMPLES;
    struct vote {
        uint32_t category, row;
        int64_t weight, longest;
    } votes[SLICE_SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < (is_sampled ? SLICE_SAMPLES : last - first + 1); i++) {
        const size_t place =
            is_sampled ? piece_at_busy(lane, first, last,
                                       before + (int64_t)((double)slice.busy * ((double)i + 0.5) / SLICE_SAMPLES))
                       : first + i;
        const struct piece piece = lane_piece(timeline, lane, place);
        const int64_t length = MAX(MIN(piece.end, to) - MAX(piece.start, from), 0);
        const uint32_t category = selection_category_of(selection, piece.row);
        size_t vote = 0;
        while (vote < count && votes[vote].category != category)
            vote++;
        if (vote == count)
            votes[count++] = (struct vote){category, piece.row, 0, length};
        votes[vote].weight += is_sampled ? 1 : length;
        votes[vote].row = length > votes[vote].longest ? piece.row : votes[vote].row;
        votes[vote].longest = MAX(votes[vote].longest, length);
    }
    int64_t heaviest = -1;
    for (const struct vote *vote = votes; vote < votes + count; vote++) {
        if (vote->weight > heaviest) {
            heaviest = vote->weight;
            slice.category = vote->category;
            slice.row = vote->row;
        }
    }
    return slice;
}

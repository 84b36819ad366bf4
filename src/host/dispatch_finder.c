#include "host/dispatch_finder.h"

#include <stdlib.h>

#include "base/array.h"

static bool list_by_rank(struct dispatch_finder *finder)
{
    const struct profile *profile = finder->profile;
    uint32_t *first_gpus = array_new(profile->gpu_count, sizeof *first_gpus); /* of each GPU's rank */
    uint32_t *places = finder->rank_places = array_new((size_t)profile->gpu_count + 1, sizeof *places);
    finder->rows_by_rank = array_new_bulk(profile->dispatch_count, sizeof *finder->rows_by_rank);
    const bool ok = first_gpus && places && finder->rows_by_rank;
    for (uint32_t gpu = 1; ok && gpu < profile->gpu_count; gpu++)
        first_gpus[gpu] = profile->gpus[gpu].rank == profile->gpus[gpu - 1].rank ? first_gpus[gpu - 1] : gpu;
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++)
        places[first_gpus[profile_group_of(profile, row)->gpu]]++;
    for (uint32_t gpu = 0; ok && gpu < profile->gpu_count; gpu++)
        places[gpu + 1] += places[gpu];
    for (uint32_t row = profile->dispatch_count; ok && row-- > 0;)
        finder->rows_by_rank[--places[first_gpus[profile_group_of(profile, row)->gpu]]] = row;
    free(first_gpus);
    return ok;
}

bool dispatch_finder_begin(struct dispatch_finder *finder, const struct host_source *source)
{
    const struct profile *profile = finder->profile;
    const struct gpu_span gpus = host_source_gpus(profile, source);
    const bool has_all = gpus.end - gpus.first == profile->gpu_count;
    if (!has_all && !finder->rows_by_rank && !list_by_rank(finder))
        return false;
    finder->rows = has_all ? NULL : finder->rows_by_rank;
    finder->near = finder->first = has_all ? 0 : finder->rank_places[gpus.first];
    finder->end = has_all ? profile->dispatch_count : finder->rank_places[gpus.end];
    finder->shift = source->shift;
    return true;
}

static uint32_t row_at(const struct dispatch_finder *finder, uint32_t place)
{
    return finder->rows ? finder->rows[place] : place;
}

static int64_t start_at(const struct dispatch_finder *finder, uint32_t place)
{
    return dispatch_start(finder->profile, row_at(finder, place));
}

/* Files list their work nearly in order, so the search starts where the last one ended. */
static uint32_t first_starting_from(const struct dispatch_finder *finder, int64_t start)
{
    enum { NEARBY = 32 };
    const uint32_t near = finder->near;
    const bool is_near =
        finder->end - near > NEARBY && start_at(finder, near) < start && start_at(finder, near + NEARBY) >= start;
    uint32_t place = is_near ? near : finder->first;
    BISECT(place, is_near ? near + NEARBY : finder->end, start_at(finder, place) < start);
    return place;
}

uint32_t dispatch_finder_find(struct dispatch_finder *finder, const struct launch_contexts *contexts,
                              const struct host_link *link)
{
    const struct profile *profile = finder->profile;
    int64_t start = 0;
    if (__builtin_add_overflow(link->start, finder->shift, &start))
        return NO_DISPATCH;
    uint32_t best = NO_DISPATCH;
    int best_score = -1;
    for (uint32_t place = first_starting_from(finder, start); place < finder->end && start_at(finder, place) == start;
         place++) {
        const uint32_t row = row_at(finder, place);
        if (dispatch_duration(profile, row) != link->duration || contexts->of_dispatch[row].frame != UNATTRIBUTED)
            continue;
        const struct group *group = profile_group_of(profile, row);
        const bool has_twin = best != NO_DISPATCH || (place + 1 < finder->end && start_at(finder, place + 1) == start);
        /* The GPU says the most, then the stream. Hashing the name costs, so that is done only among twins. */
        const bool has_same_name =
            has_twin && link->name_hash != 0 && link_name_hash(profile->kernels[group->kernel].name) == link->name_hash;
        const int score =
            4 * (profile->gpus[group->gpu].number == link->gpu) + 2 * (group->stream == link->stream) + has_same_name;
        best = score > best_score ? row : best;
        best_score = MAX(best_score, score);
        finder->near = place;
    }
    return best;
}

void dispatch_finder_free(struct dispatch_finder *finder)
{
    free(finder->rows_by_rank);
    free(finder->rank_places);
}

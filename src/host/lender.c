#include "host/lender.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/radix.h"
#include "names/copy_names.h"

/* In a graph, the runtimes run some copies and memsets as kernels of their own. */
static bool is_of_program(const char *name)
{
    static const char *const stand_ins[] = {"[", "__amd_rocclr_", "memcpy32", "memcpy128", "memset32"};
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
        if (string_starts_with(name, stand_ins[i]))
            return false;
    }
    return !name_is_of_copy_or_memset(name);
}

struct signature *signatures_of(const struct profile *profile)
{
    struct signature *signatures = array_new(profile->config_count, sizeof *signatures);
    uint64_t name = 0;
    for (uint32_t i = 0, kernel = UINT32_MAX; signatures && i < profile->config_count; i++) {
        const struct launch_config *config = &profile->configs[i];
        if (kernel != profile->groups[config->group].kernel) {
            kernel = profile->groups[config->group].kernel;
            const char *text = profile->kernels[kernel].name;
            name = is_of_program(text) ? hash_bytes(text, strlen(text)) | 1 : 0;
        }
        const struct extent extents[] = {config->shape.grid, config->shape.block};
        signatures[i] =
            (struct signature){name, extent_is_known(extents) ? hash_bytes(extents, sizeof extents) | 1 : 0};
    }
    return signatures;
}

static bool list_rows(struct lender *lender)
{
    const struct profile *profile = lender->profile;
    const struct launch_contexts *contexts = lender->contexts;
    struct error ignored;
    uint64_t *keys = array_new_bulk(profile->dispatch_count, sizeof *keys);
    lender->rows = array_new_bulk(profile->dispatch_count, sizeof *lender->rows);
    bool ok = keys && lender->rows;
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        if (contexts->of_dispatch[row].launched == NO_VALUE ||
            lender->signatures[dispatch_launch(profile, row)].name == 0 ||
            (contexts->replays.match_of && contexts->replays.match_of[row] != NOT_REPLAYED))
            continue;
        keys[lender->count] = radix_key_of(contexts->of_dispatch[row].launched);
        lender->rows[lender->count++] = row;
    }
    ok = ok && radix_sort(keys, lender->rows, lender->count, NULL, &ignored);
    for (uint32_t place = 0; ok && place < lender->count; place++)
        keys[place] = profile->recording.is_of_captures ? dispatch_group(profile, lender->rows[place])
                                                        : profile_group_of(profile, lender->rows[place])->gpu;
    ok = ok && radix_sort(keys, lender->rows, lender->count, NULL, &ignored);
    free(keys);
    return ok;
}

static void widen(struct places *places, struct places part)
{
    if (part.end > 0)
        *places = places->end > 0 ? (struct places){MIN(places->first, part.first), MAX(places->end, part.end)} : part;
}

static bool span_frames(struct lender *lender)
{
    const struct launch_contexts *contexts = lender->contexts;
    struct places *places = lender->frame_places = array_new(contexts->frame_count, sizeof *places);
    for (uint32_t place = 0; places && place < lender->count; place++)
        widen(&places[contexts_innermost_site(contexts, lender->rows[place])], (struct places){place, place + 1});
    for (size_t frame = contexts->frame_count; places && frame-- > 0;) {
        if (contexts->frames[frame].parent != NO_PARENT)
            widen(&places[contexts->frames[frame].parent], places[frame]);
    }
    return places != NULL;
}

static bool make_index(struct lender *lender, enum lender_key kind)
{
    struct error ignored;
    struct lender_index *index = &lender->indexes[kind];
    *index = (struct lender_index){array_new(lender->count, sizeof *index->keys),
                                   array_new(lender->count, sizeof *index->places)};
    if (!index->keys || !index->places)
        return false;
    for (uint32_t place = 0, first = 0; place < lender->count; place++) {
        index->places[place] = place;
        first =
            dispatch_group(lender->profile, lender->rows[place]) == dispatch_group(lender->profile, lender->rows[first])
                ? first
                : place;
        if (kind == BY_CAPTURE_LENGTH)
            index->keys[first]++;
        else
            index->keys[place] =
                kind == BY_NAME ? lender_signature(lender, place).name : signature_key(lender_signature(lender, place));
    }
    return radix_sort(index->keys, index->places, lender->count, NULL, &ignored);
}

bool lender_open(const struct profile *profile, const struct launch_contexts *contexts, struct lender *out)
{
    *out = (struct lender){profile, contexts, signatures_of(profile), .count = 0};
    return out->signatures && list_rows(out) && span_frames(out) &&
           (profile->recording.is_of_captures ? make_index(out, BY_CAPTURE_LENGTH)
                                              : make_index(out, BY_NAME) && make_index(out, BY_SIGNATURE));
}

void lender_free(struct lender *lender)
{
    free(lender->signatures);
    free(lender->rows);
    free(lender->frame_places);
    for (size_t kind = 0; kind < LENDER_KEY_COUNT; kind++) {
        free(lender->indexes[kind].keys);
        free(lender->indexes[kind].places);
    }
}

struct occurrences lender_find(const struct lender *lender, enum lender_key kind, uint64_t key)
{
    const struct lender_index *index = &lender->indexes[kind];
    const uint32_t count = index->keys ? lender->count : 0;
    uint32_t first = 0;
    BISECT(first, count, index->keys[first] < key);
    uint32_t end = first;
    BISECT(end, count, index->keys[end] == key);
    return (struct occurrences){index->places + first, end - first};
}

uint32_t lender_next_frame(const struct lender *lender, uint32_t frame, struct places window)
{
    for (; frame != NO_PARENT; frame = lender->contexts->frames[frame].parent) {
        const struct range_frame *own = &lender->contexts->frames[frame];
        if (lender->frame_places[frame].first < window.first || lender->frame_places[frame].end > window.end)
            break;
        if (own->operator_frame == frame || own->shapes != NO_TEXT)
            return frame;
    }
    return NO_PARENT;
}
